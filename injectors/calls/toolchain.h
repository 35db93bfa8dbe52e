// How C is built for the system under test, and what it needs to run there.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "injectors/calls/other_system.h"

namespace robust {

struct Toolchain {
  std::vector<std::string> compiler{"cc"};
  std::vector<std::string> cflags;
  std::vector<std::string> ldflags;
  std::filesystem::path preload;         // Absolute, or empty.
  std::vector<std::string> environment;  // NAME=VALUE
  std::optional<OtherSystem> system;     // Nothing for the one that the compiler targets.
};

inline void append(std::vector<std::string>& words, const std::vector<std::string>& more) {
  words.insert(words.end(), more.begin(), more.end());
}

// Splits at blanks, as a shell does, with its quotes and backslashes but none of its expansions.
std::vector<std::string> split_words(const std::string& text);

// The linker's words for a suite's library, which is a name or an absolute path.
std::vector<std::string> link_words(const std::string& library);

// These were part of the C library itself, or are now.
inline const std::vector<std::string> usual_libraries{"m", "pthread", "rt", "dl"};

}  // namespace robust
