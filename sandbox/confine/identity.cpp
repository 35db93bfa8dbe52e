#include "sandbox/confine/identity.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/capability.h>
#include <sched.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <sstream>
#include <stdexcept>

#include "sandbox/confine/notice.h"
#include "sandbox/files.h"

namespace robust::confine {
namespace {

// The start of a range that neither distributions nor systemd hand out, wide enough for any process id.
constexpr unsigned first_spare_id = 0x70000000;
constexpr unsigned nobody = 65534;

// What `id` is in the user namespace above ours, if it exists here at all.
std::optional<std::uint64_t> outer_id(std::uint64_t id) {
  static const std::string map = read_file("/proc/self/uid_map");
  std::istringstream ranges(map);
  for (std::uint64_t first = 0, outer = 0, count = 0; ranges >> first >> outer >> count;) {
    if (id >= first && id - first < count) return outer + id - first;
  }
  return std::nullopt;
}

void write_maps(pid_t process, uid_t inner_user, uid_t user, gid_t inner_group, gid_t group) {
  const auto set = [&](const char* file, const std::string& text) {
    checked(write_setting(fmt::format("/proc/{}/{}", process, file).c_str(), text),
            fmt::format("cannot write the sandbox's {}", file));
  };
  if (!lends_host_user()) set("setgroups", "deny");
  set("uid_map", fmt::format("{} {} 1", inner_user, user));
  set("gid_map", fmt::format("{} {} 1", inner_group, group));
}

Descriptor user_namespace_of(pid_t process) {
  return Descriptor(open(fmt::format("/proc/{}/ns/user", process).c_str(), O_RDONLY | O_CLOEXEC));
}

// A namespace that shows the owner's files as those of `id`. A process that has ended, but has not been
// waited for, is enough to hold it while it is set up.
Descriptor make_mapping(const struct stat& owner, unsigned id) {
  alignas(16) std::array<char, 16384> stack;
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &before);
  const pid_t holder = clone([](void*) { return 0; }, stack.data() + stack.size(),
                             CLONE_NEWUSER | CLONE_VM | CLONE_VFORK | CLONE_FILES, nullptr);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  if (holder < 0) return {};
  Descriptor mapping;
  try {
    write_maps(holder, owner.st_uid, id, owner.st_gid, id);
    mapping = user_namespace_of(holder);
  } catch (const std::system_error&) {
    mapping.close();  // The files keep their owner, and are copied if they are private.
  }
  waitpid(holder, nullptr, __WALL);
  return mapping;
}

Descriptor open_apart(const std::string& path) {
  Descriptor tree(open_tree(AT_FDCWD, path.c_str(), OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | AT_RECURSIVE));
  // A copy of a shared mount would pass on to the host whatever is mounted on it.
  mount_attr apart{.attr_set = MOUNT_ATTR_RDONLY, .propagation = MS_PRIVATE};
  if (mount_setattr(tree.get(), "", AT_EMPTY_PATH | AT_RECURSIVE, &apart, sizeof apart) != 0) tree.close();
  return tree;
}

// Shows the files of the tree's owner as those of `id`. `roots` may be a namespace that does so for root.
bool lend_files(const Descriptor& tree, unsigned id, const Descriptor& roots) {
  struct stat owner{};
  if (fstat(tree.get(), &owner) != 0) return false;
  const bool is_roots = roots && owner.st_uid == 0 && owner.st_gid == 0;
  const Descriptor own = is_roots ? Descriptor() : make_mapping(owner, id);
  mount_attr mapped{.attr_set = MOUNT_ATTR_IDMAP,
                    .userns_fd = static_cast<unsigned>((is_roots ? roots : own).get())};
  return mount_setattr(tree.get(), "", AT_EMPTY_PATH, &mapped, sizeof mapped) == 0;
}

}  // namespace

bool lends_host_user() {
  // The root of a namespace with no other user, as under `unshare -r`, is an ordinary user of the host.
  return geteuid() == 0 && (outer_id(0) == 0U || outer_id(nobody));
}

uid_t lent_id(pid_t first_process) {
  for (const unsigned id : {first_spare_id + static_cast<unsigned>(first_process), nobody}) {
    if (outer_id(id)) return id;
  }
  throw std::runtime_error("cannot start the sandbox: this container has no user but root to run it as");
}

bool can_lend_files(const std::string& path) { return lend_files(open_apart(path), lent_id(0), {}); }

void open_named_trees(std::span<Entry> layout) {
  for (Entry& entry : layout) {
    if (entry.kind == Entry::Kind::named) entry.tree = open_apart(entry.source);
  }
}

void give_identity(pid_t first_process, std::span<Entry> layout) {
  if (!lends_host_user()) return write_maps(first_process, 0, geteuid(), 0, getegid());
  const unsigned id = lent_id(first_process);
  write_maps(first_process, 0, id, 0, id);
  const Descriptor roots = user_namespace_of(first_process);
  for (const Entry& entry : layout) {
    if (entry.tree) lend_files(entry.tree, id, roots);
  }
}

// The C library's own wrappers would wait for threads that the clone left behind.
void assume_identity(bool is_lent, uid_t id) {
  if (is_lent) must(syscall(SYS_setgroups, 0, nullptr), "leave root's groups");
  must(syscall(SYS_setresgid, id, id, id), "change the group");
  must(syscall(SYS_setresuid, id, id, id), "change the user");
  // A change of user takes /proc/self away. The inner namespace, or Landlock, keeps the program out.
  must(prctl(PR_SET_DUMPABLE, 1), "take back /proc/self");
}

void become_ordinary_user() {
  static_assert(sandbox_user == 1000);
  must(unshare(CLONE_NEWUSER), "create the inner user namespace");
  must(write_setting("/proc/self/setgroups", "deny"), "write the program's setgroups");
  must(write_setting("/proc/self/uid_map", "1000 0 1"), "write the program's uid_map");
  must(write_setting("/proc/self/gid_map", "1000 0 1"), "write the program's gid_map");
}

void drop_capabilities() {
  for (int capability = 0; prctl(PR_CAPBSET_DROP, capability) == 0;) ++capability;
  __user_cap_header_struct header{_LINUX_CAPABILITY_VERSION_3, 0};
  std::array<__user_cap_data_struct, 2> none{};
  must(syscall(SYS_capset, &header, none.data()), "drop capabilities");
}

}  // namespace robust::confine
