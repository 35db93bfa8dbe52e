#include "injectors/fuzz/fixtures.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <stdexcept>

#include "sandbox/files.h"

namespace robust {

namespace fs = std::filesystem;

std::vector<Fixture> read_fixtures(const fs::path& folder) {
  constexpr size_t most_entries = 1000;
  constexpr std::uintmax_t most_bytes = 32 << 20;
  if (!fs::is_directory(folder)) throw std::runtime_error("--dir: " + folder.string() + " is not a folder");
  std::vector<Fixture> fixtures;
  std::uintmax_t bytes = 0;
  for (auto entry = fs::recursive_directory_iterator(folder); entry != end(entry); ++entry) {
    const fs::file_status status = entry->symlink_status();
    bytes += fs::is_regular_file(status) ? entry->file_size() : 0;
    if (bytes > most_bytes || fixtures.size() == most_entries) {
      throw std::runtime_error(
          fmt::format("--dir: {} has more than {} files or {} MiB, and each run gets a copy; show large "
                      "files with --read",
                      folder.string(), most_entries, most_bytes >> 20));
    }
    const std::string name = entry->path().lexically_relative(folder);
    const unsigned mode = static_cast<unsigned>(status.permissions()) | 0600;
    if (fs::is_directory(status)) fixtures.push_back({name, S_IFDIR});
    if (fs::is_symlink(status)) fixtures.push_back({name, S_IFLNK, fs::read_symlink(*entry)});
    if (fs::is_regular_file(status)) fixtures.push_back({name, S_IFREG | mode, read_file(*entry)});
  }
  return fixtures;
}

}  // namespace robust
