// The inputs that a user gives a search to start from.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace robust {

struct Seed {
  std::string name;
  std::string bytes;
};
// A file, or all those below a folder. Throws if there is none, or one is larger than `largest`.
std::vector<Seed> read_seeds(const std::filesystem::path& path, size_t largest);

}  // namespace robust
