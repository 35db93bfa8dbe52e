// Writes the suite for a library's declarations.
#pragma once

#include <filesystem>

#include "targets/import/declarations.h"

namespace robust::import {

// The top of the suite, in the words of its own keys.
struct Sources {
  std::vector<std::string> headers;
  std::vector<std::string> include_folders;
  std::vector<std::string> libraries;
};

struct ImportedSuite {
  std::string toml;
  std::string summary;  // Lines for the user.
};

ImportedSuite write_suite(const Declarations& declarations, const Sources& sources,
                          const std::filesystem::path& data);

}  // namespace robust::import
