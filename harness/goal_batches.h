// The batches whose cases are found on the system under test: derived from a contract's conditions, or
// searched for.
#pragma once

#include <chrono>
#include <cstdint>

#include "harness/call_worker.h"
#include "typevalues/search/searcher.h"

namespace robust {

// The cases that meet the contract's goals, and those found ones of the baseline that were defects.
CaseList derived_cases(const Contract& contract, std::uint64_t seed, Runner& runner, const CallRun& run);

struct SearchSlice {
  std::uint64_t number = 0;  // Of its batch.
  std::uint64_t pass = 0;    // Later ones are longer.
  Algorithm algorithm = best_algorithm;
  std::uint64_t seed = 0;
  std::chrono::steady_clock::time_point deadline;
};

// Most of its cases are only counted.
Batch searched_batch(const Contract& contract, const SearchSlice& slice, Runner& runner, const CallRun& run);

}  // namespace robust
