// An existing target for libFuzzer: a built program, or a library or source that defines its function.
#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "injectors/fuzz/delivery.h"
#include "injectors/fuzz/libfuzzer.h"

namespace robust {

struct FuzzTarget {
  std::string name;
  std::filesystem::path given;       // What the user named.
  std::vector<std::string> command;  // It runs the target on the one input @@, and lets it crash.
  std::vector<std::string> flags;    // The user's, for libFuzzer.
  std::vector<std::string> build;    // The compiler's command for a source, without its output.
  std::vector<std::filesystem::path> reads;
  bool guides_libfuzzer = true;  // Without instrumentation, it is fuzzed as any other program.
};

// Nothing if the words are an ordinary command. A library or a source is built, with the further words for
// the compiler; those after a program are flags of libFuzzer.
std::optional<FuzzTarget> fuzz_target_in(const std::vector<std::string>& words, const std::string& compiler,
                                         const std::filesystem::path& data);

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
