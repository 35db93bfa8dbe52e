// An existing target for libFuzzer: a built program, or a library or source that defines its function.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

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

}  // namespace robust
