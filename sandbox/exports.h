// The functions that a shared library offers to others. Nothing is run.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace robust {

struct ExportedFunction {
  std::string name;
  std::string version;     // Empty if it has none.
  bool is_default = true;  // Whether a program that is linked now gets this version.
  std::uint64_t address = 0;
};

// None if the file is no shared library.
std::vector<ExportedFunction> exported_functions(const std::filesystem::path& library);

}  // namespace robust
