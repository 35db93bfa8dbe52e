#include "sandbox/confine/mounts.h"

#include <fcntl.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "sandbox/confine/folder_walk.h"
#include "sandbox/confine/notice.h"

namespace robust::confine {
namespace {

using Kind = Entry::Kind;

constexpr unsigned long inert = MS_NOSUID | MS_NODEV;

// Without mount_setattr (Linux 5.12), only one mount at a time can be made read-only.
bool can_protect_trees() { return mount_setattr(-1, "", 0, nullptr, 0) == 0 || errno != ENOSYS; }

void make_read_only(const char* path, bool is_device = false) {
  mount_attr wanted{.attr_set = MOUNT_ATTR_RDONLY | MOUNT_ATTR_NOSUID |
                                (is_device ? 0U : unsigned{MOUNT_ATTR_NODEV})};
  if (mount_setattr(AT_FDCWD, path, AT_RECURSIVE, &wanted, sizeof wanted) == 0) return;
  if (errno != ENOSYS) fail("protect", path);
  struct statvfs present{};
  must(statvfs(path, &present), "protect", path);
  const unsigned long kept = present.f_flag & (ST_NOEXEC | ST_NODEV);
  const unsigned long flags = MS_REMOUNT | MS_BIND | MS_RDONLY | kept | MS_NOSUID | (is_device ? 0UL : inert);
  must(mount(nullptr, path, nullptr, flags, nullptr), "protect", path);
}

void make_folder(const char* path) {
  if (mkdir(path, 0755) != 0 && errno != EEXIST) fail("make room in the sandbox for", path);
}

void make_file(const char* path, std::string_view content, mode_t mode = 0644) {
  const Descriptor file(open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode));
  if (!file && errno == EEXIST) return;
  if (!file || !write_all(file.get(), std::as_bytes(std::span(content)))) {
    fail("make room in the sandbox for", path);
  }
}

// A read-only mount still lets a program connect to a socket, or use a FIFO, and so reach the host. Through
// an overlay they lead nowhere, and nor do locks. An overlay without a writable layer needs a second one.
bool cover_with_overlay(const char* path) {
  const Descriptor layer(must(open(path, O_PATH | O_CLOEXEC), "open", path));
  must(fchdir(layer.get()), "enter", path);  // So that the name needs no quoting.
  const bool is_covered =
      mount("overlay", path, "overlay", MS_RDONLY | inert, "lowerdir=.:/.workshop/empty") == 0;
  must(chdir("/"), "enter the root");
  return is_covered;
}

// The slower way, which misses those that appear later.
void hide_sockets_and_fifos(int parent, const char* name) {
  const Descriptor folder(openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  for_each_name(folder.get(), [&](const char* child, unsigned type) {
    if (type == DT_DIR) hide_sockets_and_fifos(folder.get(), child);
    if (type != DT_SOCK && type != DT_FIFO) return;
    const Descriptor null(
        must(open_tree(AT_FDCWD, "/dev/null", OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC), "hide", child));
    if (move_mount(null.get(), "", folder.get(), child, MOVE_MOUNT_F_EMPTY_PATH) != 0 && errno != ENOENT) {
      fail("hide", child);
    }
  });
}

void attach(Entry& entry) {
  const char* path = entry.inside.c_str();
  entry.is_folder ? make_folder(path) : make_file(path, "");
  // The place may be a link, in a folder that is already there, to something that is hidden.
  const unsigned follow = access(path, F_OK) == 0 ? MOVE_MOUNT_T_SYMLINKS : 0U;
  must(move_mount(entry.tree.get(), "", AT_FDCWD, path, MOVE_MOUNT_F_EMPTY_PATH | follow), "mount", path);
  entry.tree.close();
  make_read_only(path, entry.kind == Kind::device);
  if (entry.kind != Kind::named) return;
  must(access(path, entry.is_folder ? R_OK | X_OK : R_OK), "let the sandbox's user read", entry.source);
  if (entry.is_folder && (entry.holds_mounts || !cover_with_overlay(path))) {
    hide_sockets_and_fifos(AT_FDCWD, path);
  }
}

void mount_file_system(const Entry& entry) {
  const char* path = entry.inside.c_str();
  const char* type = entry.source.c_str();
  make_folder(path);
  const unsigned long flags = entry.source == "devpts" ? inert & ~std::uint64_t{MS_NODEV} : inert;
  if (mount(type, path, type, flags, entry.options.c_str()) == 0) return;
  if (errno != ENODEV || entry.source != "mqueue") fail("mount", path);  // A kernel may lack queues.
}

void create(Entry& entry) {
  const char* path = entry.inside.c_str();
  switch (entry.kind) {
    case Kind::folder: return make_folder(path);
    case Kind::file: return make_file(path, entry.source);
    case Kind::program: return make_file(path, entry.source, 0755);
    case Kind::link:
      if (symlink(entry.source.c_str(), path) != 0 && errno != EEXIST) fail("make the link", path);
      return;
    case Kind::file_system: return mount_file_system(entry);
    case Kind::copy:
      entry.tree = Descriptor(must(open_tree(AT_FDCWD, entry.source.c_str(), OPEN_TREE_CLONE), "copy", path));
      return attach(entry);
    case Kind::system:
    case Kind::named:
    case Kind::device: return attach(entry);
  }
}

}  // namespace

void open_host_trees(std::span<Entry> layout) {
  must(mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr), "mount in a new namespace");
  const unsigned flags = OPEN_TREE_CLONE | OPEN_TREE_CLOEXEC | (can_protect_trees() ? AT_RECURSIVE : 0);
  for (Entry& entry : layout) {
    if (!entry.is_from_host() || entry.tree) continue;
    entry.tree = Descriptor(must(open_tree(AT_FDCWD, entry.source.c_str(), flags), "open", entry.source));
  }
}

void build_root(std::span<Entry> layout) {
  // Any folder that every host has will do as a foothold.
  must(mount("tmpfs", "/dev", "tmpfs", inert, "size=1m,mode=0755"), "mount the root");
  must(chdir("/dev"), "enter the root");
  make_folder("proc");
  // The kernel allows a new /proc only while the old one is in sight. hidepid hides the first process.
  must(mount("proc", "proc", "proc", inert | MS_NOEXEC, "hidepid=2"), "mount /proc");
  must(syscall(SYS_pivot_root, ".", "."), "change the root");
  must(umount2(".", MNT_DETACH), "let go of the host's root");
  must(chdir("/"), "enter the root");
  make_folder(workshop);
  must(mount("tmpfs", workshop, "tmpfs", inert, nullptr), "mount", workshop);
  make_folder("/.workshop/empty");
  for (Entry& entry : layout) create(entry);
  must(umount2(workshop, MNT_DETACH), "remove", workshop);
  must(rmdir(workshop), "remove", workshop);
  must(mount(nullptr, "/", nullptr, MS_REMOUNT | MS_BIND | MS_RDONLY | inert, nullptr), "protect the root");
}

void mount_own_proc() { must(mount("proc", "/proc", "proc", inert | MS_NOEXEC, nullptr), "mount /proc"); }

void protect_kernel_settings() {
  must(mount("/proc/sys", "/proc/sys", nullptr, MS_BIND, nullptr), "protect /proc/sys");
  make_read_only("/proc/sys");
  // It would list the keys of the user who started `robust`.
  if (mount("/dev/null", "/proc/keys", nullptr, MS_BIND, nullptr) != 0 && errno != ENOENT) {
    fail("hide /proc/keys");
  }
}

}  // namespace robust::confine
