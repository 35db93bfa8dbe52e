// One slice of libFuzzer's search of an existing target.
#pragma once

#include <chrono>
#include <cstdint>

#include "injectors/fuzz/delivery.h"
#include "injectors/fuzz/fuzz_target.h"
#include "injectors/fuzz/libfuzzer.h"

namespace robust {

struct TargetSlice {
  std::chrono::milliseconds time{0};
  std::chrono::milliseconds most_time{0};
  std::chrono::milliseconds timeout{0};  // For one input.
  std::uint64_t most_runs = 0;
  std::uint64_t seed = 0;
};

struct TargetHarvest : Harvest {
  std::uint64_t runs = 0;
  std::uint64_t edges = 0;
  std::uint64_t signature = 0;  // Of the stack of its failure, or 0 if it printed none.
};

// It ends early at the first failure.
TargetHarvest run_target(const Stage& stage, const FuzzTarget& target, const CorpusFolder& corpus,
                         const TargetSlice& slice, const std::stop_token& stop);

}  // namespace robust
