// Cuts the work of a run into numbered batches, and hands them to the workers.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "harness/call_worker.h"
#include "typevalues/plan.h"
#include "typevalues/search/searcher.h"

namespace robust {

struct PlanOptions {
  Strength strength;
  std::uint64_t random = 0;
  std::uint64_t seed = 0;
  bool derives = true;
};

// What is done once the plan is.
struct SearchOptions {
  std::chrono::milliseconds time{0};
  Algorithm algorithm = best_algorithm;
  std::uint64_t seed = 0;
};

// Some batches of one contract, which are made only when their turn comes.
struct CaseSource {
  const Contract* contract = nullptr;
  std::uint64_t batches = 0;
  std::uint64_t cases = 0;  // About so many in all, for the progress bar.
  bool is_found = false;    // See Batch::first_found.
  // Makes and runs one batch: `number` is its own in the run, and `part` its place in this source.
  std::function<Batch(std::uint64_t number, std::uint64_t part, Runner& runner, const CallRun& run)> grade;
};

// The sources of a run that is planned from its contracts.
std::vector<CaseSource> planned_sources(std::span<const Contract> contracts, const PlanOptions& options);

class CallSchedule {
 public:
  // Leaves out what is done or another shard's, and tells the progress bar. A function that the system lacks
  // keeps its batch numbers, so that a shard means the same everywhere.
  CallSchedule(std::vector<CaseSource> sources, const SearchOptions& search, const CallRun& run);

  struct Due {
    std::uint64_t number = 0;
    const CaseSource* source = nullptr;
    std::uint64_t part = 0;  // The batch's place in its source, or the pass of the search.
    bool is_search = false;
  };

  // Both are safe from any thread.
  std::optional<Due> next();
  void run(const Due& due, Runner& runner) const;

 private:
  bool is_searchable(const CaseSource& source) const;
  void add_search_pass();
  void announce_from(size_t place) const;

  std::vector<CaseSource> sources_;
  SearchOptions search_;
  const CallRun& run_;
  bool can_search_ = false;
  std::mutex mutex_;
  std::vector<Due> due_;
  size_t taken_ = 0;
  std::uint64_t passes_ = 0;
  std::chrono::steady_clock::time_point deadline_;  // Once there are passes.
};

}  // namespace robust
