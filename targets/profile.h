// An OS profile: the suites that a system adds, and the deviations that it documents.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "typevalues/toml_file.h"

namespace robust {

struct Deviation {
  std::vector<std::string> functions;  // Globs.
  Toml entry;                          // Its condition is parsed for each function in turn.
};

struct Profile {
  std::vector<std::filesystem::path> adds;
  std::vector<Deviation> deviations;
  std::vector<std::filesystem::path> files;  // All that were read.
};

// `name` is that of a file in `built_in`, without its extension, or else a path.
Profile read_profile(const std::string& name, const std::filesystem::path& built_in);

}  // namespace robust
