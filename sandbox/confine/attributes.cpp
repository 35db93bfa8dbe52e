#include "sandbox/confine/attributes.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <climits>

#include "sandbox/process_view.h"

namespace robust::confine {
namespace {

using Sets = AttributeCall::Sets;
using Path = std::array<char, PATH_MAX>;
constexpr std::nullopt_t none = std::nullopt;

constexpr AttributeCall calls[] = {
#ifdef SYS_chmod
    {SYS_chmod, Sets::mode, none, 0, 1},
    {SYS_chown, Sets::owner, none, 0, 1},
    {SYS_lchown, Sets::owner, none, 0, 1, none, AT_SYMLINK_NOFOLLOW},
#endif
    {SYS_fchmod, Sets::mode, 0, none, 1},
    {SYS_fchmodat, Sets::mode, 0, 1, 2},
    {SYS_fchown, Sets::owner, 0, none, 1},
    {SYS_fchownat, Sets::owner, 0, 1, 2, 4},
    {SYS_utimensat, Sets::times, 0, 1, 2, 3},
};

std::array<char, 32> numbered(std::string_view prefix, int number) {
  std::array<char, 32> name{};
  std::to_chars(name.begin() + prefix.copy(name.data(), prefix.size()), name.end(), number);
  return name;
}

Descriptor open_path(int base, const char* path, int flags = 0) {
  return Descriptor(
      openat(base, path, O_PATH | O_CLOEXEC | ((flags & AT_SYMLINK_NOFOLLOW) != 0 ? O_NOFOLLOW : 0)));
}

// The file that the caller means. It is empty, with errno set, if there is none.
Descriptor find_file(const AttributeCall& call, const seccomp_notif& held, const ProcessTree& tree) {
  const auto argument = [&](std::optional<unsigned> index, int absent) {
    return index ? static_cast<int>(held.data.args[*index]) : absent;
  };
  const auto failure = [](int error) {
    errno = error;
    return Descriptor();
  };
  const auto thread = static_cast<pid_t>(held.pid);
  const int flags = argument(call.flags, call.implied_flags);
  const std::uint64_t address = call.path ? held.data.args[*call.path] : 0;
  if (call.path && address == 0 && call.sets != Sets::times) return failure(EFAULT);
  Path path{};
  if (address != 0) {
    const size_t size = read_memory(thread, address, std::as_writable_bytes(std::span(path)));
    if (std::count(path.begin(), path.begin() + size, '\0') == 0)
      return failure(size == path.size() ? ENAMETOOLONG : EFAULT);
  }
  const Descriptor process = tree.folder_of(thread);
  // That is how C libraries reach a file that they hold with O_PATH.
  constexpr std::string_view own = "/proc/self/";
  if (std::string_view(path.data()).starts_with(own))
    return open_path(process.get(), &path[own.size()], flags);
  if (path[0] == '/') return open_path(AT_FDCWD, path.data(), flags);

  const int number = argument(call.descriptor, AT_FDCWD);
  Descriptor base = open_path(process.get(), number == AT_FDCWD ? "cwd" : numbered("fd/", number).data());
  if (!base) return failure(EBADF);
  if (address == 0 || (path[0] == '\0' && (flags & AT_EMPTY_PATH) != 0)) return base;
  return open_path(base.get(), path.data(), flags);
}

}  // namespace

std::span<const AttributeCall> attribute_calls() { return calls; }

int set_attribute(const AttributeCall& call, const seccomp_notif& held, const ProcessTree& tree,
                  const Fence& fence) {
  const Descriptor file = find_file(call, held, tree);
  if (!file) return errno;
  // What is judged is the file that is held open, and Landlock lets none be moved or linked in from outside.
  const auto name = numbered("/proc/self/fd/", file.get());
  Path place{};
  if (readlink(name.data(), place.data(), place.size() - 1) < 0 || !fence.is_scratch(place.data()))
    return sandbox_denial;

  const std::uint64_t value = held.data.args[call.value];
  int result = 0;
  if (call.sets == Sets::mode) {
    result = chmod(name.data(), static_cast<mode_t>(value));
  } else if (call.sets == Sets::owner) {
    result =
        chown(name.data(), static_cast<uid_t>(value), static_cast<gid_t>(held.data.args[call.value + 1]));
  } else {
    std::array<timespec, 2> times{};
    const auto bytes = std::as_writable_bytes(std::span(times));
    if (value != 0 && read_memory(static_cast<pid_t>(held.pid), value, bytes) < bytes.size()) return EFAULT;
    result = utimensat(AT_FDCWD, name.data(), value != 0 ? times.data() : nullptr, 0);
  }
  return result == 0 ? 0 : errno;
}

}  // namespace robust::confine
