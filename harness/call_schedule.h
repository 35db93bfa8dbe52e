// Cuts the work of a run into numbered batches, and hands them to the workers.
#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "harness/call_worker.h"
#include "typevalues/plan.h"

namespace robust {

struct PlanOptions {
  Strength strength;
  std::uint64_t random = 0;
  std::uint64_t seed = 0;
};

// Some batches of one contract, which are made only when their turn comes.
struct CaseSource {
  const Contract* contract = nullptr;
  std::uint64_t batches = 0;
  std::uint64_t cases = 0;  // About so many in all, for the progress bar.
  std::function<CaseList(std::uint64_t batch, Runner& runner, const CallRun& run)> make;
};

// The sources of a run that is planned from its contracts.
std::vector<CaseSource> planned_sources(std::span<const Contract> contracts, const PlanOptions& options);

class CallSchedule {
 public:
  // Leaves out what is done or another shard's, and tells the progress bar. A function that the system lacks
  // keeps its batch numbers, so that a shard means the same everywhere.
  CallSchedule(std::vector<CaseSource> sources, const CallRun& run);

  // Both are safe from any thread.
  std::optional<std::uint64_t> next();
  Batch run(std::uint64_t number, Runner& runner) const;

 private:
  size_t source_of(std::uint64_t number) const;
  std::uint64_t size_of(std::uint64_t number) const;

  std::vector<CaseSource> sources_;
  const CallRun& run_;
  std::vector<std::uint64_t> first_batches_;  // Of each source.
  std::vector<std::uint64_t> due_;
  std::atomic<size_t> taken_ = 0;
};

}  // namespace robust
