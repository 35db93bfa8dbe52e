// The content of --dir.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace robust {

// A file, link or folder that each run finds in its folder.
struct Fixture {
  std::string name;
  unsigned mode = 0;
  std::string content;
};
// Parents come first. Throws past 32 MiB or 1,000 entries.
std::vector<Fixture> read_fixtures(const std::filesystem::path& folder);

}  // namespace robust
