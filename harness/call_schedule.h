// Cuts the plans of a run's contracts into numbered batches, and hands them to the workers.
#pragma once

#include <atomic>
#include <cstdint>
#include <span>
#include <vector>

#include "harness/campaign.h"
#include "injectors/calls/runner_build.h"
#include "targets/contract.h"
#include "typevalues/plan.h"

namespace robust {

struct PlanOptions {
  Strength strength;
  std::uint64_t random = 0;
  std::uint64_t seed = 0;
};

struct PlannedContract {
  const Contract* contract;
  // For each parameter, the numbers of its values: in its type, with the random ones after the type's own.
  std::vector<std::vector<std::uint16_t>> values;
  std::vector<NamedValues> names;
  Plan plan;
  std::uint64_t first_batch = 0;
};

struct CallBatch {
  std::uint64_t number = 0;
  const PlannedContract* planned = nullptr;
  std::uint64_t first_slot = 0;
  std::uint64_t last_slot = 0;
};

class CallSchedule {
 public:
  // A function that the system lacks keeps its batch numbers, so that a shard means the same everywhere.
  CallSchedule(std::span<const Contract> contracts, const BuiltRunner& built, const PlanOptions& options);

  // Leaves out what is done or another shard's, and tells the progress bar. Call it before next().
  void start(Campaign& campaign);
  std::optional<CallBatch> next(Campaign& campaign);  // Safe from any thread.

 private:
  CallBatch batch(std::uint64_t number) const;

  std::vector<PlannedContract> planned_;
  std::vector<std::uint64_t> due_;
  std::atomic<size_t> taken_ = 0;
};

}  // namespace robust
