// Listing a folder without allocating.
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <string_view>

namespace robust::confine {

// Inside. Calls `visit` with the name and the DT_ type of everything in an open folder.
template <typename Visit>
void for_each_name(int folder, Visit visit) {
  alignas(dirent64) std::array<char, 2048> block;
  lseek(folder, 0, SEEK_SET);
  for (ssize_t size = 0; (size = getdents64(folder, block.data(), block.size())) > 0;) {
    for (ssize_t at = 0; at < size;) {
      const auto* entry = reinterpret_cast<const dirent64*>(block.data() + at);
      at += entry->d_reclen;
      const std::string_view name = entry->d_name;
      if (name == "." || name == "..") continue;
      struct stat file{};
      if (entry->d_type == DT_UNKNOWN) fstatat(folder, entry->d_name, &file, AT_SYMLINK_NOFOLLOW);
      visit(entry->d_name, entry->d_type == DT_UNKNOWN ? IFTODT(file.st_mode) : entry->d_type);
    }
  }
}

}  // namespace robust::confine
