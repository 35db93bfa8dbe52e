#include "sandbox/confine/fence.h"

#include <linux/landlock.h>
#include <sys/eventfd.h>
#include <sys/syscall.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <stdexcept>

#include "sandbox/confine/folder_walk.h"
#include "sandbox/confine/identity.h"
#include "sandbox/confine/layout.h"
#include "sandbox/confine/notice.h"
#include "sandbox/features.h"
#include "sandbox/system_root.h"

namespace robust::confine {
namespace {

namespace fs = std::filesystem;

// Nothing newer than Landlock's third version is used, so that every kernel gives the same answers.
constexpr std::uint64_t truncating = 1 << 14;  // LANDLOCK_ACCESS_FS_TRUNCATE, which older headers lack.
constexpr std::uint64_t reading = LANDLOCK_ACCESS_FS_READ_FILE | LANDLOCK_ACCESS_FS_EXECUTE;
constexpr std::uint64_t writing = LANDLOCK_ACCESS_FS_WRITE_FILE | truncating;
// Listing is left free: a right holds for all below, and programs expect to open "/".
constexpr std::uint64_t everything = (truncating * 2 - 1) & ~std::uint64_t{LANDLOCK_ACCESS_FS_READ_DIR};

constexpr int folder_flags = O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC;
constexpr int deepest = 200;

bool anybody_can_read(fs::path path) {
  const auto allows = [&](fs::perms right) { return (fs::status(path).permissions() & right) == right; };
  if (!allows(fs::perms::others_read)) return false;
  while (path != "/") {
    path = path.parent_path();
    if (!allows(fs::perms::others_exec)) return false;
  }
  return true;
}

void copy_for_stranger(const fs::path& host, const fs::path& copy) {
  for_each_to_copy(host, [&](const fs::path& file, fs::file_status status) {
    const fs::path place = copy.native() + file.native().substr(host.native().size());
    if (fs::is_directory(status)) fs::create_directory(place);
    if (fs::is_symlink(status)) fs::copy_symlink(file, place);
    if (fs::is_regular_file(status)) fs::copy_file(file, place);
  });
}

// The length of the longest of `places` that holds `path`, or 0.
size_t nearest_above(const fs::path& path, const std::vector<fs::path>& places) {
  size_t longest = 0;
  for (const fs::path& place : places) {
    if (is_below(path, place)) longest = std::max(longest, place.native().size());
  }
  return longest;
}

// Takes what a folder holds from `left`, and returns false once that is used up.
bool fits(int parent, const char* name, Scratch& left, int depth = 0) {
  const Descriptor folder(openat(parent, name, folder_flags));
  bool does_fit = depth < deepest;
  for_each_name(folder.get(), [&](const char* child, unsigned type) {
    struct stat file{};
    if (!does_fit || fstatat(folder.get(), child, &file, AT_SYMLINK_NOFOLLOW) != 0) return;
    const auto bytes = static_cast<std::uint64_t>(file.st_blocks) * 512;
    does_fit = bytes <= left.bytes && left.files > 0;
    left.bytes -= bytes;
    --left.files;
    if (does_fit && type == DT_DIR) does_fit = fits(folder.get(), child, left, depth + 1);
  });
  return does_fit;
}

// What lies too deep for the stack is moved up to `top`. Returns whether anything changed.
bool empty_folder(int folder, int top, int depth = 0) {
  bool has_changed = false;
  for_each_name(folder, [&](const char* name, unsigned type) {
    if (type == DT_DIR) fchmodat(folder, name, 0700, 0);
    if (type == DT_DIR && depth == deepest) {
      static unsigned moved = 0;
      std::array<char, 16> spare{};
      std::to_chars(spare.begin(), spare.end(), ++moved);
      has_changed |= renameat(folder, name, top, spare.data()) == 0;
      return;
    }
    if (type == DT_DIR)
      has_changed |= empty_folder(Descriptor(openat(folder, name, folder_flags)).get(), top, depth + 1);
    has_changed |= unlinkat(folder, name, type == DT_DIR ? AT_REMOVEDIR : 0) == 0;
  });
  return has_changed;
}

}  // namespace

Fence::Fence(const Policy& policy)
    : folder_(lends_host_user() ? "/tmp" : fs::canonical(fs::temp_directory_path())),
      known_rights_(landlock_version() >= 3 ? everything : everything & ~truncating),
      denials_(checked(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK), "cannot make a counter")) {
  if (policy.system_root != "/") throw std::runtime_error("another system's root needs namespaces");
  if (landlock_version() < 2) throw std::runtime_error("there is no Landlock of Linux 5.19 or later");
  checked(access("/proc/thread-self/children", R_OK), "cannot list a process's children");
  const landlock_ruleset_attr handled{known_rights_};
  rules_ = Descriptor(static_cast<int>(
      checked(syscall(SYS_landlock_create_ruleset, &handled, sizeof handled, 0), "cannot use Landlock")));

  for (const Entry& entry : plan_layout({.scratch = {}})) {
    if (entry.kind == Entry::Kind::system) allow(entry.source, reading);
    // The host's own stands in for a made-up file. Its nsswitch.conf may name daemons that are out of reach.
    if (entry.kind == Entry::Kind::file && entry.inside != "/etc/nsswitch.conf") allow(entry.inside, reading);
    if (entry.kind == Entry::Kind::device) allow(entry.source, reading | writing);
  }
  allow("/proc", reading);
  for (Scratch scratch : policy.scratch) {
    mirrored_.push_back(scratch.inside);
    scratch.inside = folder_ / scratch.inside.lexically_normal().relative_path();
    fs::create_directories(scratch.inside);
    allow(scratch.inside,
          everything & ~std::uint64_t{LANDLOCK_ACCESS_FS_MAKE_CHAR | LANDLOCK_ACCESS_FS_MAKE_BLOCK});
    scratch_.push_back(scratch);
  }
  for (const Visible& visible : policy.visible) show(visible);
}

void Fence::allow(const fs::path& path, std::uint64_t rights) const {
  const Descriptor file(open(path.c_str(), O_PATH | O_CLOEXEC));
  if (!file) return;
  const landlock_path_beneath_attr rule{rights & known_rights_, file.get()};
  checked(syscall(SYS_landlock_add_rule, rules_.get(), LANDLOCK_RULE_PATH_BENEATH, &rule, 0),
          "cannot let the sandbox use " + path.string());
}

void Fence::show(const Visible& visible) {
  checked(access(visible.host.c_str(), F_OK), "cannot show " + visible.host.string() + " in the sandbox");
  const fs::path host = fs::canonical(visible.host);
  // A file is known to the program by where it really is, so a link will not do for one that is moved.
  const bool is_moved = visible.inside != visible.host && fs::is_regular_file(host);
  const bool needs_copy = is_moved || (lends_host_user() && !anybody_can_read(host));
  if (!needs_copy) allow(host, reading);
  if (!needs_copy && visible.inside == visible.host) return in_place_.push_back(visible.inside);

  const fs::path inside = visible.inside.lexically_normal();
  const fs::path mirror = folder_ / inside.relative_path();
  // Below another mirror, which may be a link, creating anything would change the host's files.
  const auto holds_it = [&](const fs::path& place) { return is_below(inside, place); };
  if (std::any_of(mirrored_.begin() + std::ssize(scratch_), mirrored_.end(), holds_it) || fs::exists(mirror))
    return;
  mirrored_.push_back(inside);
  fs::create_directories(mirror.parent_path());
  needs_copy ? copy_for_stranger(host, mirror) : fs::create_symlink(host, mirror);
  allow(mirror, reading);
}

// Paths are known by where they stand: at the start, or after '=' or ':'.
std::string Fence::translate_paths(const std::string& text) const {
  std::string result;
  for (size_t at = 0; at < text.size();) {
    const size_t end = std::min(text.find_first_of("=:", at), text.size());
    const fs::path part = text.substr(at, end - at);
    const size_t in_mirror = nearest_above(part, mirrored_);
    if (in_mirror > 0 && in_mirror >= nearest_above(part, in_place_)) result += folder().native();
    result += text.substr(at, end + 1 - at);
    at = end + 1;
  }
  return result;
}

Command Fence::translate(Command command) const {
  for (std::string& argument : command.arguments) argument = translate_paths(argument);
  for (std::string& setting : command.environment) setting = translate_paths(setting);
  command.folder = translate_paths(command.folder);
  return command;
}

void Fence::hand_over(uid_t user) const {
  for (const auto& entry : fs::recursive_directory_iterator(folder())) {
    checked(lchown(entry.path().c_str(), user, user), "cannot hand over " + entry.path().string());
  }
  checked(lchown(folder().c_str(), user, user), "cannot hand over " + folder().string());
}

void Fence::enclose() const { must(syscall(SYS_landlock_restrict_self, rules_.get(), 0), "apply Landlock"); }

bool Fence::is_scratch(std::string_view host_path) const {
  return std::ranges::any_of(scratch_, [&](const Scratch& scratch) {
    const std::string& top = scratch.inside.native();
    return host_path.starts_with(top) && (host_path.size() == top.size() || host_path[top.size()] == '/');
  });
}

void Fence::note_denial() const { eventfd_write(denials_.get(), 1); }

bool Fence::take_denials() const {
  eventfd_t count = 0;
  return eventfd_read(denials_.get(), &count) == 0;
}

bool Fence::is_overfull() const {
  return std::ranges::any_of(scratch_, [](const Scratch& scratch) {
    Scratch left{{}, scratch.bytes, scratch.files};
    return !fits(AT_FDCWD, scratch.inside.c_str(), left);
  });
}

void Fence::remove() const {
  const Descriptor top(open(folder().c_str(), folder_flags));
  while (empty_folder(top.get(), top.get())) continue;
  rmdir(folder().c_str());
}

}  // namespace robust::confine
