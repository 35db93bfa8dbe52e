#include "sandbox/confine/process_tree.h"

#include <sys/wait.h>

#include <algorithm>
#include <csignal>

#include "sandbox/confine/folder_walk.h"
#include "sandbox/confine/notice.h"

namespace robust::confine {

Fields::Fields(int folder, const char* name) {
  const Descriptor file(openat(folder, name, O_RDONLY | O_CLOEXEC));
  size_ = static_cast<size_t>(file ? std::max<ssize_t>(read(file.get(), text_.data(), text_.size()), 0) : 0);
}

std::uint64_t Fields::number(std::string_view name) const {
  const size_t digits = text().find_first_of("0123456789", text().find(name));
  return digits == std::string_view::npos ? 0 : leading_number<std::uint64_t>(text().substr(digits));
}

ProcessTree::ProcessTree() : proc_(must(open("/proc", O_RDONLY | O_CLOEXEC), "open /proc")) {}

Descriptor ProcessTree::folder_of(pid_t task) const {
  std::array<char, 16> name{};
  std::to_chars(name.begin(), name.end(), task);
  Descriptor folder(openat(proc_.get(), name.data(), O_PATH | O_CLOEXEC));
  if (!folder && errno == EMFILE) fail("watch the sandbox");
  return folder;
}

bool ProcessTree::holds(pid_t task) const {
  while (task > 0) {
    task = static_cast<pid_t>(Fields(folder_of(task).get(), "status").number("\nPPid:"));
    if (task == getpid()) return true;
  }
  return false;
}

std::span<const pid_t> ProcessTree::list() const {
  static std::array<pid_t, 1 << 15> found;
  size_t count = 0;
  const auto add = [&](std::string_view number) {
    const auto id = leading_number<pid_t>(number);
    if (id > 1 && count < found.size()) found[count++] = id;
  };
  if (getpid() == 1) {  // The namespace holds nothing else.
    for_each_name(proc_.get(), [&](const char* name, unsigned) { add(name); });
    return {found.data(), count};
  }
  found[count++] = getpid();
  for (size_t next = 0; next < count; ++next) {
    const Descriptor threads(openat(folder_of(found[next]).get(), "task", O_RDONLY | O_CLOEXEC));
    for_each_name(threads.get(), [&](const char* name, unsigned) {
      const Fields children(Descriptor(openat(threads.get(), name, O_PATH | O_CLOEXEC)).get(), "children");
      // Each number ends with a space. One that was cut short would name a stranger.
      std::string_view rest = children.text();
      for (size_t end = 0; (end = rest.find(' ')) != std::string_view::npos; rest.remove_prefix(end + 1))
        add(rest);
    });
  }
  return {found.data() + 1, count - 1};
}

std::uint64_t ProcessTree::count_threads() const {
  std::uint64_t threads = 0;
  for (const pid_t process : list())
    threads += Fields(folder_of(process).get(), "status").number("\nThreads:");
  return threads;
}

void ProcessTree::kill_all() const {
  if (getpid() == 1) {
    kill(-1, SIGKILL);
    while (waitpid(-1, nullptr, __WALL) > 0) continue;
    return;
  }
  while (true) {
    // Their groups lie in sessions of their own. A signal to a group also catches a fork under way.
    for (const pid_t process : list()) {
      const pid_t group = getpgid(process);
      if (group > 1 && group != getpid()) kill(-group, SIGKILL);
      kill(process, SIGKILL);
    }
    pid_t ended = 0;
    while ((ended = waitpid(-1, nullptr, __WALL | WNOHANG)) > 0) continue;
    if (ended < 0) return;
    usleep(200);
  }
}

}  // namespace robust::confine
