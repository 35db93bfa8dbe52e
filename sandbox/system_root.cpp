#include "sandbox/system_root.h"

#include <fcntl.h>
#include <linux/openat2.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <string>

#include "sandbox/descriptor.h"

namespace robust {

bool is_below(const std::filesystem::path& path, const std::filesystem::path& folder) {
  return std::mismatch(folder.begin(), folder.end(), path.begin(), path.end()).first == folder.end();
}

bool is_in_system_folder(const std::filesystem::path& path) {
  return std::ranges::any_of(system_folders, [&](const char* folder) { return is_below(path, folder); });
}

Descriptor open_in_root(int root, const std::filesystem::path& inside, int flags) {
  const open_how how{.flags = static_cast<unsigned>(flags | O_CLOEXEC),
                     .mode = (flags & O_CREAT) != 0 ? 0666U : 0U,
                     .resolve = RESOLVE_IN_ROOT | RESOLVE_NO_MAGICLINKS};
  while (true) {
    const long file = syscall(SYS_openat2, root, inside.c_str(), &how, sizeof how);
    // A rename or a mount anywhere on the machine makes the kernel give up on a path with "..".
    if (file >= 0 || errno != EAGAIN) return Descriptor(static_cast<int>(file));
  }
}

std::optional<std::filesystem::path> resolve_in_root(const std::filesystem::path& root,
                                                     const std::filesystem::path& inside) {
  const Descriptor top(
      checked(open(root.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC), "cannot open " + root.string()));
  const Descriptor file = open_in_root(top.get(), inside, O_PATH);
  if (!file) return std::nullopt;
  return std::filesystem::read_symlink("/proc/self/fd/" + std::to_string(file.get()));
}

}  // namespace robust
