// Whole files and temporary folders on the host. Every failure throws, with the path and the cause.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace robust {

std::string read_file(const std::filesystem::path& path);
void write_file(const std::filesystem::path& path, std::string_view content);

// Where compiled runners and the like are kept between runs: $XDG_CACHE_HOME/robust or ~/.cache/robust.
std::filesystem::path cache_folder();

class TemporaryFolder {
 public:
  explicit TemporaryFolder(const std::filesystem::path& parent = std::filesystem::temp_directory_path());
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;
  ~TemporaryFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::filesystem::path& name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

}  // namespace robust
