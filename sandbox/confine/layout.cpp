#include "sandbox/confine/layout.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <mntent.h>

#include <algorithm>
#include <array>
#include <set>
#include <stdexcept>

#include "sandbox/c/root_content.h"
#include "sandbox/confine/identity.h"
#include "sandbox/files.h"
#include "sandbox/system_root.h"

namespace robust::confine {
namespace {

namespace fs = std::filesystem;
using Kind = Entry::Kind;

void add_system(std::vector<Entry>& entries, const fs::path& root) {
  const auto share = [&](const fs::path& inside) {
    const auto host = resolve_in_root(root, inside);
    if (host) entries.push_back({Kind::system, inside, *host, "", fs::is_directory(*host)});
    return host.has_value();
  };
  for (const fs::path name : system_folders) {
    std::error_code is_no_link;
    const fs::path target = fs::read_symlink(root / name.relative_path(), is_no_link);
    if (!is_no_link) {
      entries.push_back({Kind::link, name, target});
    } else if (!share(name) && resolve_in_root(root, "/usr" / name.relative_path())) {
      // Unpacked packages of a merged-/usr release come without these links.
      entries.push_back({Kind::link, name, "usr" / name.relative_path()});
    }
  }
  if (entries.empty())
    throw std::runtime_error(root.string() + " is not the root of a system: it has no /usr");
  for (const char* name : shared_settings) share(name);
}

void add_fixtures(std::vector<Entry>& entries) {
  for (const auto& [path, content] : made_up_files) entries.push_back({Kind::file, path, content});
  for (const auto& [path, target] : made_up_links) entries.push_back({Kind::link, path, target});
  for (const char* path : shared_devices) entries.push_back({Kind::device, path, path});
  entries.push_back({Kind::file_system, "/dev/pts", "devpts", "newinstance,ptmxmode=0666,mode=0620,max=64"});
  entries.push_back({Kind::file_system, "/dev/mqueue", "mqueue"});
}

fs::path place_of(const fs::path& inside) {
  fs::path place = inside.lexically_normal();
  if (!place.has_filename()) place = place.parent_path();
  if (!place.is_absolute() || place == "/" || is_below(place, "/proc")) {
    throw std::runtime_error(fmt::format("cannot place anything at \"{}\" in the sandbox", inside.string()));
  }
  return place;
}

bool holds_mounts(const fs::path& folder) {
  const std::unique_ptr<FILE, int (*)(FILE*)> table(setmntent("/proc/self/mounts", "re"), endmntent);
  mntent mount{};
  std::vector<char> line(1 << 16);
  while (table && getmntent_r(table.get(), &mount, line.data(), static_cast<int>(line.size())) != nullptr) {
    if (folder != mount.mnt_dir && is_below(mount.mnt_dir, folder)) return true;
  }
  return false;
}

void add_copy(std::vector<Entry>& entries, const fs::path& host, const fs::path& copy) {
  for_each_to_copy(host, [&](const fs::path& file, fs::file_status status) {
    const std::string place = copy.native() + file.native().substr(host.native().size());
    const bool runs = (status.permissions() & fs::perms::owner_exec) != fs::perms::none;
    if (fs::is_directory(status)) entries.push_back({Kind::folder, place});
    if (fs::is_symlink(status)) entries.push_back({Kind::link, place, fs::read_symlink(file)});
    if (fs::is_regular_file(status))
      entries.push_back({runs ? Kind::program : Kind::file, place, read_file(file)});
  });
}

bool is_private(fs::file_status status) {
  const fs::perms needed =
      fs::perms::others_read | (fs::is_directory(status) ? fs::perms::others_exec : fs::perms::none);
  return (fs::is_directory(status) || fs::is_regular_file(status)) &&
         (status.permissions() & needed) != needed;
}

void copy_what_is_private(std::vector<Entry>& entries, const fs::path& host, const fs::path& place) {
  const fs::file_status status = fs::symlink_status(host);
  if (is_private(status)) {
    const fs::path copy = fs::path(workshop) / std::to_string(entries.size());
    add_copy(entries, host, copy);
    entries.push_back({Kind::copy, place, copy, "", fs::is_directory(status)});
  } else if (fs::is_directory(status)) {
    for (const fs::directory_entry& child : fs::directory_iterator(host)) {
      copy_what_is_private(entries, child, place / child.path().filename());
    }
  }
}

void add_named(std::vector<Entry>& entries, const Policy& policy) {
  std::set<fs::path> placed;
  for (const Scratch& scratch : policy.scratch) placed.insert(place_of(scratch.inside));
  for (const Visible& visible : policy.visible) {
    std::error_code error;
    const fs::path host = fs::canonical(visible.host, error);
    if (error) throw std::system_error(error, "cannot show " + visible.host.string() + " in the sandbox");
    const fs::path inside = place_of(visible.inside.empty() ? fs::absolute(visible.host) : visible.inside);
    const fs::file_status status = fs::status(host);
    // A read-only mount would not keep a program from writing to a socket, a FIFO or a device.
    if (!fs::is_directory(status) && !fs::is_regular_file(status)) {
      throw std::runtime_error("cannot show " + host.string() + " in the sandbox: it is no file or folder");
    }
    if (inside == "/tmp" || inside == "/dev") {
      throw std::runtime_error("the sandbox has a " + inside.string() +
                               " of its own: name what is needed in it");
    }
    // A link stays a link, as a program finds its libraries from where its file really is.
    const bool is_link = fs::is_regular_file(status) && inside != host && inside == visible.host;
    if (is_link && placed.insert(inside).second && !is_in_system_folder(inside)) {
      entries.push_back({Kind::link, inside, host});
    }
    const fs::path& place = is_link ? host : inside;
    const bool is_there = policy.system_root == "/" && host == place && is_in_system_folder(host);
    if (is_there || !placed.insert(place).second) continue;
    const bool is_folder = fs::is_directory(status);
    const bool needs_copies = (is_folder || is_private(status)) && lends_host_user() && !can_lend_files(host);
    if (!needs_copies || !is_private(status)) {
      entries.push_back({Kind::named, place, host, "", is_folder, is_folder && holds_mounts(host)});
    }
    if (needs_copies) copy_what_is_private(entries, host, place);
  }
}

}  // namespace

void for_each_to_copy(const fs::path& top,
                      const std::function<void(const fs::path&, fs::file_status)>& copy) {
  std::uint64_t size = 0;
  const auto take = [&](const fs::directory_entry& entry) {
    size += 4096 + (fs::is_regular_file(entry.symlink_status()) ? entry.file_size() : 0);
    if (size > 256 << 20) {
      throw std::runtime_error(top.string() +
                               " is private, and too large to copy into the sandbox: let anybody read it");
    }
    copy(entry.path(), entry.symlink_status());
  };
  take(fs::directory_entry(top));
  if (!fs::is_directory(top)) return;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(top)) take(entry);
}

std::vector<Entry> plan_layout(const Policy& policy) {
  std::vector<Entry> wanted;
  add_system(wanted, policy.system_root);
  add_fixtures(wanted);
  for (const Scratch& scratch : policy.scratch) {
    // To tmpfs, 0 means no limit.
    wanted.push_back({Kind::file_system, place_of(scratch.inside), "tmpfs",
                      fmt::format("size={},nr_inodes={},mode=0755", std::max<std::uint64_t>(scratch.bytes, 1),
                                  std::max<std::uint64_t>(scratch.files, 1))});
  }
  add_named(wanted, policy);
  // Shallow places first, but before all what serves to make others: /dev/null hides things.
  std::ranges::stable_sort(wanted, {}, [](const Entry& entry) {
    return entry.kind == Kind::device || is_below(entry.inside, workshop)
               ? 0
               : std::ranges::count(entry.inside, '/');
  });

  std::vector<Entry> entries;
  std::set<fs::path> made{"/"};
  for (Entry& entry : wanted) {
    fs::path folder;
    for (const fs::path& part : fs::path(entry.inside).parent_path()) {
      folder /= part;
      if (made.insert(folder).second) entries.push_back({Kind::folder, folder});
    }
    made.insert(entry.inside);
    entries.push_back(std::move(entry));
  }
  return entries;
}

}  // namespace robust::confine
