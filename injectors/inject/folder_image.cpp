#include "injectors/inject/folder_image.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cstring>

#include "sandbox/memory_file.h"

namespace robust::inject {
namespace {

namespace fs = std::filesystem;

// Reading leaves the user's access times alone, where the kernel allows that.
Descriptor open_quietly(const fs::path& path) {
  constexpr int flags = O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
  Descriptor file(open(path.c_str(), flags | O_NOATIME));
  return file ? std::move(file) : Descriptor(open(path.c_str(), flags));
}

// The database whose journal this may be, or else the path itself.
fs::path database_of(const fs::path& path) {
  const std::string& name = path.native();
  for (const std::string_view ending : {"-wal", "-shm", "-journal"}) {
    if (name.ends_with(ending)) return name.substr(0, name.size() - ending.size());
  }
  return path;
}

// An SQLite database whose application id is that of `robust`.
bool is_results_file(const fs::path& path) {
  std::array<char, 72> header{};
  const std::string_view text(header.data(), header.size());
  return read_all(open_quietly(path).get(), std::as_writable_bytes(std::span(header))) &&
         text.starts_with("SQLite format 3") && text.ends_with("RBST");
}

// All that may be the name of a file, in a plain argument, an option's value or a shell's script.
std::set<std::string> names_in(const std::vector<std::string>& command) {
  std::set<std::string> names;
  for (const std::string& word : command) {
    for (const char* separators : {"/", "/= \t\n'\";<>"}) {
      for (size_t at = 0, end = 0; at < word.size(); at = end + 1) {
        end = std::min(word.find_first_of(separators, at), word.size());
        names.insert(word.substr(at, end - at));
      }
    }
  }
  return names;
}

// A fixed time, so that a scenario's files are the same in every run.
FolderEntry made_up(const std::string& path, std::uint32_t mode) {
  return {path, mode, {1'700'000'000}, {1'700'000'000}};
}

}  // namespace

FolderImage::FolderImage(const fs::path& folder, const std::vector<std::string>& command)
    : root_(folder), named_(names_in(command)), file_(memory_file("folder")) {
  entries_["."] = made_up(".", S_IFDIR | 0755);
  if (folder.empty()) return;
  std::uint64_t bytes = 0;
  list(folder, ".", bytes);
  for (auto& [name, entry] : entries_) {
    const fs::path path = folder / name;
    if (S_ISLNK(entry.mode)) entry.content = add_bytes(fs::read_symlink(path).native());
    if (!S_ISREG(entry.mode)) continue;
    const Descriptor file = open_quietly(path);
    if (!file) entry.mode &= ~0777U;  // The command could not have read it either.
    std::string content(file ? entry.content.size : 0, '\0');
    errno = 0;
    if (!read_all(file.get(), std::as_writable_bytes(std::span(content)))) {
      throw std::runtime_error(fmt::format("cannot copy {}: {}", path.string(),
                                           errno == 0 ? "it shrank meanwhile" : std::strerror(errno)));
    }
    entry.content = add_bytes(content);
  }
}

bool FolderImage::is_left_out(const fs::path& path, bool is_file) const {
  const fs::path whole = database_of(path);
  if (path == root_ || named_.contains(whole.filename())) return false;
  return path.filename() == ".git" || path.filename() == "robust-results" ||
         (is_file && is_results_file(whole));
}

void FolderImage::list(const fs::path& path, const std::string& name, std::uint64_t& bytes) {
  struct stat status{};
  if (lstat(path.c_str(), &status) != 0) return;
  const bool is_file = S_ISREG(status.st_mode);
  if (!(is_file || S_ISDIR(status.st_mode) || S_ISLNK(status.st_mode)) || is_left_out(path, is_file)) return;
  // The sandbox's user owns the copy, and may do with it what the real user may do with the original.
  mode_t mode = status.st_mode | (S_ISDIR(status.st_mode) ? S_IRWXU : S_IRUSR);
  if (is_file && (mode & S_IWUSR) == 0 && access(path.c_str(), W_OK) == 0) mode |= S_IWUSR;
  entries_[name] = {name,
                    mode,
                    status.st_atim,
                    status.st_mtim,
                    {0, is_file ? static_cast<std::uint64_t>(status.st_size) : 0}};
  bytes += entries_[name].content.size;
  if (bytes > most_bytes || entries_.size() > most_entries) {
    throw std::runtime_error(fmt::format(
        "{} is too large to copy (more than {}); give --dir a folder with just the command's files",
        root_.string(),
        bytes > most_bytes ? fmt::format("{} MiB", most_bytes >> 20)
                           : fmt::format("{} files", most_entries)));
  }
  if (!S_ISDIR(status.st_mode)) return;
  for (const auto& child : fs::directory_iterator(path, fs::directory_options::skip_permission_denied)) {
    const std::string leaf = child.path().filename();
    list(child.path(), name == "." ? leaf : name + '/' + leaf, bytes);
  }
}

Extent FolderImage::add_bytes(std::string_view bytes) {
  if (!write_all(file_.get(), std::as_bytes(std::span(bytes))))
    throw_errno("cannot keep the folder in memory");
  return {std::exchange(size_, size_ + bytes.size()), bytes.size()};
}

void FolderImage::add_file(const std::string& path, std::string_view content) {
  for (fs::path above = fs::path(path).parent_path(); !above.empty(); above = above.parent_path()) {
    const FolderEntry& folder = entries_.try_emplace(above, made_up(above, S_IFDIR | 0755)).first->second;
    if (!S_ISDIR(folder.mode))
      throw std::runtime_error(fmt::format("cannot make {}: {} is no folder", path, above.string()));
  }
  (entries_[path] = made_up(path, S_IFREG | 0644)).content = add_bytes(content);
}

const FolderEntry* FolderImage::find(const std::string& path) const {
  const auto found = entries_.find(path);
  return found == entries_.end() ? nullptr : &found->second;
}

std::vector<FolderEntry> FolderImage::entries() const {
  std::vector<FolderEntry> all;
  all.reserve(entries_.size());
  for (const auto& [name, entry] : entries_) all.push_back(entry);
  return all;
}

std::string FolderImage::content(const Extent& extent) const {
  std::string bytes(extent.size, '\0');
  checked(pread(file_.get(), bytes.data(), bytes.size(), static_cast<off_t>(extent.offset)),
          "cannot read the folder's image");
  return bytes;
}

}  // namespace robust::inject
