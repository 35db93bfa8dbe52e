// A release's root or a C library's build folder, as the system under test. reproducer/system.sh holds what
// there is to know about each.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace robust {

struct OtherSystem {
  std::filesystem::path folder;  // As the user named it, but canonical.
  std::filesystem::path stage;   // Holds `flags` for the compiler, and `lib`.
  std::filesystem::path root;
  std::vector<std::filesystem::path> visible;
  std::vector<std::string> environment;
};

// `kind` is "sysroot" or "libc-build". Throws if `folder` is no such thing.
OtherSystem stage_system(const std::string& kind, const std::filesystem::path& folder,
                         const std::vector<std::string>& compiler, const std::filesystem::path& data);

}  // namespace robust
