#include "injectors/fuzz/seeds.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "sandbox/files.h"

namespace robust {

namespace fs = std::filesystem;

std::vector<Seed> read_seeds(const fs::path& path, size_t largest) {
  constexpr std::uintmax_t most_bytes = 1 << 30;
  std::vector<fs::path> files;
  if (fs::is_directory(path)) {
    for (const auto& entry : fs::recursive_directory_iterator(path)) {
      if (entry.is_regular_file()) files.push_back(entry);
    }
    if (files.empty()) throw std::runtime_error("--seeds: there is no file in " + path.string());
    std::ranges::sort(files);
  } else if (fs::is_regular_file(path)) {
    files.push_back(path);
  } else {
    throw std::runtime_error("--seeds: " + path.string() +
                             (fs::exists(path) ? " is no file or folder" : " does not exist"));
  }
  std::vector<Seed> seeds;
  std::uintmax_t bytes = 0;
  for (const fs::path& file : files) {
    if (fs::file_size(file) > largest || (bytes += fs::file_size(file)) > most_bytes) {
      throw std::runtime_error(
          fmt::format("--seeds: {} is past the limit of {} bytes for one input, or 1 GiB for all",
                      file.string(), largest));
    }
    const fs::path name = file == path ? path.filename() : file.lexically_relative(path);
    seeds.push_back({name, read_file(file)});
  }
  return seeds;
}

}  // namespace robust
