// Paths in the root of a system, which may be this machine's or an unpacked release.
#pragma once

#include <filesystem>
#include <optional>

#include "sandbox/c/root_content.h"
#include "sandbox/descriptor.h"

namespace robust {

// These two compare names only. A folder is below itself.
bool is_below(const std::filesystem::path& path, const std::filesystem::path& folder);
bool is_in_system_folder(const std::filesystem::path& path);

// Opens `inside` as if the folder `root` were /. The result is empty, with errno set, if that fails.
Descriptor open_in_root(int root, const std::filesystem::path& inside, int flags);

// The host's path of `inside`, with every link followed as if `root` were /. Nothing if it does not exist.
std::optional<std::filesystem::path> resolve_in_root(const std::filesystem::path& root,
                                                     const std::filesystem::path& inside);

}  // namespace robust
