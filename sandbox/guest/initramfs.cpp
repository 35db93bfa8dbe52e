#include "sandbox/guest/initramfs.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <set>
#include <sstream>
#include <stdexcept>

#include "sandbox/elf_file.h"
#include "sandbox/files.h"
#include "sandbox/system_root.h"

namespace robust::guest {
namespace {

namespace fs = std::filesystem;

constexpr std::uint64_t most_bytes = 512 << 20;

// The "newc" format of the kernel's Documentation/driver-api/early-userspace/buffer-format.rst.
class Archive {
 public:
  // False if there is something of that name already.
  bool add(const fs::path& path, mode_t mode, std::string_view content = {}) {
    if (path == "/" || !names_.insert(path).second) return false;
    add(path.parent_path(), S_IFDIR | 0755);
    append(path.relative_path(), mode, content);
    return true;
  }

  // Links below `host` stay links. Returns the files that are new.
  std::vector<fs::path> copy(const fs::path& host, const fs::path& place) {
    std::vector<fs::path> files;
    const auto take = [&](const fs::directory_entry& entry) {
      const fs::path own = place.native() + entry.path().native().substr(host.native().size());
      const fs::file_status status = entry.symlink_status();
      if (fs::is_symlink(status)) add(own, S_IFLNK | 0777, fs::read_symlink(entry).native());
      if (fs::is_directory(status)) add(own, S_IFDIR | 0755);
      if (!fs::is_regular_file(status) || names_.contains(own)) return;
      if (bytes_.size() + entry.file_size() > most_bytes) {
        throw std::runtime_error(fmt::format("with {}, the guest's files pass the limit of {} MB",
                                             host.string(), most_bytes >> 20));
      }
      const bool runs = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
      add(own, S_IFREG | (runs ? 0755 : 0644), read_file(entry));
      files.push_back(entry);
    };
    take(fs::directory_entry(host));
    if (fs::is_directory(host)) {
      for (const fs::directory_entry& entry : fs::recursive_directory_iterator(host)) take(entry);
    }
    return files;
  }

  std::string close() {
    append("TRAILER!!!", 0, {});
    return std::move(bytes_);
  }

 private:
  void append(const std::string& name, mode_t mode, std::string_view content) {
    bytes_ += "070701";
    for (const size_t field : {names_.size(), size_t{mode}, 0UL, 0UL, 1UL, 0UL, content.size(), 0UL, 0UL, 0UL,
                               0UL, name.size() + 1, 0UL}) {
      bytes_ += fmt::format("{:08x}", field);
    }
    for (const std::string_view part : {std::string_view(name.c_str(), name.size() + 1), content}) {
      bytes_ += part;
      bytes_.append(-bytes_.size() % 4, '\0');
    }
  }

  std::set<fs::path> names_;
  std::string bytes_;
};

// Copies parts of a system's root to `place` in the archive, each with the links that lead to it.
class SystemCopy {
 public:
  SystemCopy(Archive& archive, fs::path root, std::string place, const std::string& processor)
      : archive_(archive), root_(std::move(root)), place_(std::move(place)) {
    for (const std::string folder : {"/lib", "/usr/lib", "/usr/local/lib"}) {
      for (const std::string& tail : {"/" + processor + "-linux-gnu", "/" + processor + "-linux-musl",
                                      std::string("64"), std::string()}) {
        library_folders_.emplace_back(folder + tail);
      }
    }
  }

  void add(const fs::path& path) {
    if (!seen_.insert(path).second) return;
    if (path.is_absolute()) return add_path(path, 0);
    for (const fs::path& folder : library_folders_) add(folder / path);
  }

  void add_needs_of(const fs::path& host) {
    const std::optional<ElfFile> elf = read_elf(host);
    if (!elf) return;
    if (is_in_system_folder(elf->interpreter)) add(elf->interpreter);
    for (const std::string& name : elf->needed) {
      if (!name.starts_with('/') || is_in_system_folder(name)) add(name);
      std::istringstream folders(elf->rpath + ":" + elf->runpath);
      for (std::string folder; std::getline(folders, folder, ':');) {
        if (is_in_system_folder(folder)) add(fs::path(folder) / name);
      }
    }
  }

 private:
  void add_path(const fs::path& path, int links) {
    if (!resolve_in_root(root_, path)) {
      // Unpacked packages of a merged-/usr release come without /bin and /lib, which the sandbox adds.
      if (links == 0 && resolve_in_root(root_, "/usr" + path.native())) add("/usr" + path.native());
      return;
    }
    fs::path reached = "/";
    for (auto part = std::next(path.begin()); part != path.end(); ++part) {
      reached = *part == ".." ? reached.parent_path() : *part == "." ? reached : reached / *part;
      if (!fs::is_symlink(root_ / reached.relative_path())) continue;
      const fs::path target = fs::read_symlink(root_ / reached.relative_path());
      archive_.add(place_ + reached.native(), S_IFLNK | 0777, target.native());
      fs::path rest = reached.parent_path() / target;
      while (++part != path.end()) rest /= *part;
      return add_path(rest, links + 1);
    }
    for (const fs::path& file : archive_.copy(root_ / reached.relative_path(), place_ + reached.native()))
      add_needs_of(file);
  }

  Archive& archive_;
  fs::path root_;
  std::string place_;
  std::vector<fs::path> library_folders_;
  std::set<fs::path> seen_;
};

}  // namespace

std::string make_initramfs(const fs::path& init, Job job, std::span<const fs::path> wanted,
                           const std::string& processor) {
  Archive archive;
  archive.add("/init", S_IFREG | 0755, read_file(init));
  archive.add("/usr", S_IFDIR | 0755);  // The sandbox tries itself out on /.
  SystemCopy(archive, "/", "", processor).add_needs_of(init);

  const std::string system_place = "/system";
  SystemCopy system(archive, job.policy.system_root, system_place, processor);
  job.policy.system_root = system_place;
  for (const fs::path& path : wanted) system.add(path);
  std::vector<Visible> shown;
  for (const Visible& visible : job.policy.visible) {
    const bool is_system = is_in_system_folder(visible.inside);
    const fs::path place =
        is_system ? system_place + visible.inside.native() : "/shown/" + std::to_string(shown.size());
    for (const fs::path& file : archive.copy(fs::canonical(visible.host), place)) system.add_needs_of(file);
    if (!is_system) shown.push_back({place, visible.inside});
  }
  job.policy.visible = std::move(shown);
  archive.add(job_file, S_IFREG | 0644, text_of(std::move(job)));
  return archive.close();
}

}  // namespace robust::guest
