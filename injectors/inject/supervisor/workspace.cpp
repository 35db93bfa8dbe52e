#include "injectors/inject/supervisor/workspace.h"

#include <dirent.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <sys/inotify.h>
#include <sys/vfs.h>
#include <unistd.h>
#include <xxhash.h>

#include <array>
#include <filesystem>
#include <memory>

namespace robust::inject {
namespace {

using Kind = FileContent::Kind;

// Closing an inotify descriptor takes milliseconds, which scanning a few files does not.
constexpr size_t most_to_scan = 100;

bool operator==(const timespec& one, const timespec& other) {
  return one.tv_sec == other.tv_sec && one.tv_nsec == other.tv_nsec;
}

bool is_within(const std::string& path, const std::string& folder) {
  return path.starts_with(folder) && (path.size() == folder.size() || path[folder.size()] == '/');
}

std::string parent_of(const std::string& path) { return path.substr(0, path.rfind('/')); }

std::optional<struct stat> status_of(const std::string& path) {
  struct stat status{};
  return lstat(path.c_str(), &status) == 0 ? std::optional(status) : std::nullopt;
}

bool is_in_memory(const std::string& path) {
  struct statfs file_system{};
  return statfs(path.c_str(), &file_system) == 0 && file_system.f_type == TMPFS_MAGIC;
}

bool is_same_file(const std::optional<struct stat>& now, const struct stat& then) {
  return now && now->st_ino == then.st_ino && (now->st_mode & S_IFMT) == (then.st_mode & S_IFMT);
}

// The run may have taken its own permissions away.
Descriptor open_own(const std::string& path, int flags) {
  flags |= O_CLOEXEC | O_NOFOLLOW | O_NOATIME;
  Descriptor file(open(path.c_str(), flags, 0600));
  if (!file && errno == EACCES && chmod(path.c_str(), 0700) == 0)
    file = Descriptor(open(path.c_str(), flags, 0600));
  return file;
}

std::set<std::string> paths_in(const std::string& folder) {
  std::set<std::string> paths;
  const std::unique_ptr<DIR, int (*)(DIR*)> listing(
      fdopendir(open_own(folder, O_RDONLY | O_DIRECTORY).release()), closedir);
  while (const dirent* entry = listing ? readdir(listing.get()) : nullptr) {
    const std::string_view name = static_cast<const char*>(entry->d_name);
    if (name != "." && name != "..") paths.insert(folder + '/' + std::string(name));
  }
  return paths;
}

void open_up(const std::string& folder, const struct stat& status) {
  if ((status.st_mode & S_IRWXU) != S_IRWXU) chmod(folder.c_str(), status.st_mode | S_IRWXU);
}

void remove_tree(const std::string& path) {
  const auto status = status_of(path);
  if (!status) return;
  if (S_ISDIR(status->st_mode)) {
    open_up(path, *status);
    for (const std::string& child : paths_in(path)) remove_tree(child);
  }
  checked(std::remove(path.c_str()), "cannot remove " + path);
}

FileContent content_of(Kind kind, std::string_view bytes) {
  return {kind, bytes.size(), XXH3_64bits(bytes.data(), bytes.size())};
}

FileContent content_at(const std::string& path, const struct stat& status) {
  if (S_ISDIR(status.st_mode)) return {Kind::folder};
  if (S_ISLNK(status.st_mode)) return content_of(Kind::link, std::filesystem::read_symlink(path).native());
  return S_ISREG(status.st_mode) ? inject::content_of(open_own(path, O_RDONLY).get())
                                 : FileContent{Kind::special};
}

}  // namespace

FileContent content_of(int file) {
  const std::unique_ptr<XXH3_state_t, decltype(&XXH3_freeState)> state(XXH3_createState(), XXH3_freeState);
  XXH3_64bits_reset(state.get());
  FileContent content{Kind::file};
  std::array<char, 1 << 16> piece;
  for (ssize_t got = 0;
       (got = pread(file, piece.data(), piece.size(), static_cast<off_t>(content.size))) > 0;) {
    XXH3_64bits_update(state.get(), piece.data(), static_cast<size_t>(got));
    content.size += static_cast<size_t>(got);
  }
  content.digest = XXH3_64bits_digest(state.get());
  return content;
}

Workspace::Workspace(const Setup& setup, std::string_view image)
    : root_(setup.root),
      folder_(setup.folder),
      temporary_(root_ + temporary_path),
      in_memory_(is_in_memory(folder_)),
      image_(image) {
  for (const std::string& top : {folder_, temporary_, root_ + home_path, root_ + "/dev/shm"}) {
    if (const auto status = status_of(top)) adopt_existing(top, status->st_dev);
  }
  if (in_memory_ && setup.entries.size() > most_to_scan)
    events_ = Descriptor(inotify_init1(IN_CLOEXEC | IN_NONBLOCK));
  for (const FolderEntry& entry : setup.entries) {
    const std::string path = path_of(entry.path);
    // What the user has made visible with --read stays as it is.
    if (path != folder_ &&
        (!folders_.contains(parent_of(path)) || (nodes_.contains(path) && !folders_.contains(path))))
      continue;
    nodes_[path].entry = &entry;
    if (path != folder_) nodes_[parent_of(path)].children.insert(path);
    if (S_ISDIR(entry.mode)) folders_.insert(path);
  }
  create(folder_);
  for (const std::string& path : folders_) watch(path);
}

void Workspace::adopt_existing(const std::string& path, dev_t device) {
  Node& node = nodes_[path];
  node.stamp = status_of(path).value_or(node.stamp);
  if (!S_ISDIR(node.stamp.st_mode) || node.stamp.st_dev != device) return;
  folders_.insert(path);
  node.children = paths_in(path);
  for (const std::string& child : node.children) adopt_existing(child, device);
}

std::string Workspace::path_of(const std::string& name) const {
  return name.starts_with('/') ? root_ + name : name == "." ? folder_ : folder_ + '/' + name;
}

std::optional<std::string> Workspace::name_of(const std::string& path) const {
  if (is_within(path, folder_)) return path == folder_ ? "." : path.substr(folder_.size() + 1);
  if (is_within(path, temporary_) && !nodes_.contains(path)) return inside(path);
  return std::nullopt;
}

std::string Workspace::inside(const std::string& path) const {
  return is_within(path, root_) ? path.substr(root_.size()) : path;
}

// Landlock shows that a file is there, and refuses to open it.
bool Workspace::is_out_of_reach(const std::string& path) const {
  if (access(path.c_str(), F_OK) != 0) return true;
  return !is_within(path, root_) &&
         !Descriptor(open(path.c_str(), O_RDONLY | O_NONBLOCK | O_NOCTTY | O_CLOEXEC));
}

void Workspace::fill(const std::string& path, const FolderEntry& entry) const {
  const Descriptor file = open_own(path, O_WRONLY | O_CREAT | O_TRUNC);
  const auto content = image_.substr(entry.content.offset, entry.content.size);
  if (!file || !write_all(file.get(), std::as_bytes(std::span(content)))) throw_errno("cannot copy " + path);
}

void Workspace::create(const std::string& path) {
  const Node& node = nodes_.at(path);
  if (node.entry == nullptr) return;
  if (S_ISDIR(node.entry->mode)) {
    if (mkdir(path.c_str(), 0700) != 0 && errno != EEXIST) throw_errno("cannot copy " + path);
    for (const std::string& child : node.children) create(child);
    watch(path);
  } else if (S_ISLNK(node.entry->mode)) {
    const std::string target(image_.substr(node.entry->content.offset, node.entry->content.size));
    checked(symlink(target.c_str(), path.c_str()), "cannot copy " + path);
  } else {
    fill(path, *node.entry);
  }
  stamp(path);
}

void Workspace::stamp(const std::string& path) {
  Node& node = nodes_.at(path);
  const mode_t mode = node.entry != nullptr ? node.entry->mode : node.stamp.st_mode;
  if (!S_ISLNK(mode)) chmod(path.c_str(), mode & 07777);
  if (node.entry != nullptr) {
    const std::array times{node.entry->accessed, node.entry->modified};
    utimensat(AT_FDCWD, path.c_str(), times.data(), AT_SYMLINK_NOFOLLOW);
  }
  checked(lstat(path.c_str(), &node.stamp), "cannot copy " + path);
}

void Workspace::watch(const std::string& path) {
  if (!events_) return;
  const int number =
      inotify_add_watch(events_.get(), path.c_str(),
                        IN_ACCESS | IN_MODIFY | IN_ATTRIB | IN_CLOSE_WRITE | IN_CREATE | IN_DELETE | IN_MOVE);
  if (number < 0) events_.close();  // The user's quota is used up.
  watches_[number] = path;
}

std::set<std::string> Workspace::stirred_folders() {
  if (!events_) return folders_;
  std::set<std::string> stirred;
  alignas(inotify_event) std::array<char, 1 << 14> buffer;
  for (ssize_t got = 0; (got = read(events_.get(), buffer.data(), buffer.size())) > 0;) {
    for (size_t at = 0; at < static_cast<size_t>(got);) {
      const auto& event = *reinterpret_cast<const inotify_event*>(&buffer[at]);
      at += sizeof event + event.len;
      if ((event.mask & IN_Q_OVERFLOW) != 0) stirred = folders_;
      const auto watched = watches_.find(event.wd);
      if (watched == watches_.end()) continue;
      stirred.insert(watched->second);
      if ((event.mask & IN_IGNORED) != 0) watches_.erase(watched);
    }
  }
  return stirred;
}

void Workspace::scan(const FileUse& use) {
  // Parents come first, so a folder that is gone or replaced is known to be dirty by the time of its turn.
  for (const std::string& folder : stirred_folders()) {
    std::string above = folder;
    while (!above.empty() && !dirty_.contains(above)) above = parent_of(above);
    if (above.empty()) scan_folder(folder, use);
  }
}

void Workspace::scan_folder(const std::string& path, const FileUse& use) {
  const Node& folder = nodes_.at(path);
  const auto own = status_of(path);
  if (!own) return;
  open_up(path, *own);
  const bool same_times = own->st_ctim == folder.stamp.st_ctim && own->st_mtim == folder.stamp.st_mtim &&
                          own->st_atim == folder.stamp.st_atim;
  if (!same_times) retimed_.insert(path);
  // Times may be too coarse to show a change, but in tmpfs a folder's size counts its names.
  bool may_have_new_names =
      !same_times || own->st_size != folder.stamp.st_size || own->st_size == 0 || !in_memory_;
  for (const std::string& child : folder.children) {
    const Node& node = nodes_.at(child);
    const auto now = status_of(child);
    const struct stat& then = node.stamp;
    if (node.entry == nullptr) {
      if (!is_same_file(now, then)) throw std::runtime_error("the run removed " + child);
    } else if (!is_same_file(now, then)) {
      dirty_.insert(child);
      may_have_new_names = true;
    } else if (!S_ISDIR(then.st_mode)) {
      const bool same = now->st_ctim == then.st_ctim && now->st_mtim == then.st_mtim &&
                        now->st_size == then.st_size && now->st_mode == then.st_mode;
      if (!same || use.writable.contains(node.entry->path)) dirty_.insert(child);
      if (!(now->st_atim == then.st_atim)) retimed_.insert(child);
    }
  }
  if (!may_have_new_names) return;
  for (const std::string& child : paths_in(path)) {
    if (!folder.children.contains(child)) dirty_.insert(child);
  }
}

FileContent Workspace::original(const Node& node) const {
  if (S_ISDIR(node.entry->mode)) return {Kind::folder};
  return content_of(S_ISLNK(node.entry->mode) ? Kind::link : Kind::file,
                    image_.substr(node.entry->content.offset, node.entry->content.size));
}

void Workspace::compare(const std::string& path, const FileUse& use, FileChanges& changes) const {
  const auto name = name_of(path);
  if (!name) return;
  const auto status = status_of(path);
  const auto known = nodes_.find(path);
  FileChange change{.was_read = use.read.contains(*name)};
  change.exposed = !use.replaced_before_fault.contains(*name) && (use.faulted_write || use.faulted == *name);
  std::set<std::string> children;
  if (status) {
    change.after = content_at(path, *status);
    if (S_ISDIR(status->st_mode)) {
      open_up(path, *status);
      children = paths_in(path);
    }
  }
  if (known != nodes_.end() && known->second.entry != nullptr) {
    change.before = original(known->second);
    change.in_place = is_same_file(status, known->second.stamp) && !use.replaced.contains(*name);
    children.insert(known->second.children.begin(), known->second.children.end());
  }
  if (change.after != change.before) changes[*name] = change;
  for (const std::string& child : children) compare(child, use, changes);
}

FileChanges Workspace::changes(const FileUse& use) {
  scan(use);
  FileChanges found;
  for (const std::string& path : dirty_) compare(path, use, found);
  return found;
}

bool Workspace::is_untouched(const FileUse& use) {
  scan(use);
  return dirty_.empty();
}

// tmpfs lists a folder in the order in which its names were made, and some programs' output follows that.
void Workspace::put_in_order(const std::string& folder) {
  const std::string aside = folder + "/.robust-aside";
  for (const std::string& child : nodes_.at(folder).children) {
    if (nodes_.at(child).entry == nullptr || rename(child.c_str(), aside.c_str()) != 0) continue;
    checked(rename(aside.c_str(), child.c_str()), "cannot restore " + child);
    retimed_.insert(child);
  }
}

void Workspace::restore(const FileUse& use) {
  keeps_order_ |= use.listed && in_memory_;
  std::set<std::string> reordered;
  for (const std::string& path : std::exchange(dirty_, {})) {
    const auto known = nodes_.find(path);
    const auto status = known == nodes_.end() ? std::nullopt : status_of(path);
    if (status && S_ISREG(status->st_mode) && is_same_file(status, known->second.stamp)) {
      fill(path, *known->second.entry);
      retimed_.insert(path);
      continue;
    }
    remove_tree(path);
    retimed_.insert(parent_of(path));
    if (known == nodes_.end()) continue;
    create(path);
    if (keeps_order_) reordered.insert(parent_of(path));
  }
  for (const std::string& folder : reordered) put_in_order(folder);
  for (const std::string& path : std::exchange(retimed_, {})) stamp(path);
  if (events_) stirred_folders();  // Those events were of this work.
}

}  // namespace robust::inject
