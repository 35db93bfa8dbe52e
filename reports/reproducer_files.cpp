#include "reports/reproducer_files.h"

#include <fmt/core.h>

#include "reports/output.h"
#include "sandbox/files.h"

namespace robust {
namespace {

namespace fs = std::filesystem;

void check_place(const fs::path& folder, const std::string& name) {
  const auto refuse = [&] {
    return std::runtime_error(
        fmt::format("the reproducer's file \"{}\" would lie outside {}", name.c_str(), folder.string()));
  };
  if (name.empty() || name.front() == '/' || name.find('\0') != std::string::npos) throw refuse();
  fs::path place = folder;
  std::error_code absent;
  for (const fs::path& part : fs::path(name)) {
    if (part == ".." || fs::is_symlink(place /= part, absent)) throw refuse();
  }
}

}  // namespace

void write_reproducer(const std::map<std::string, std::string>& files, const fs::path& folder,
                      bool overwrite) {
  std::error_code error;
  for (const auto& [name, content] : files) {
    check_place(folder, name);
    if (!overwrite && fs::is_regular_file(folder / name, error) && read_file(folder / name) != content) {
      throw std::runtime_error((folder / name).string() +
                               " exists: name another folder, or give --overwrite");
    }
  }
  for (const auto& [name, content] : files) {
    const fs::path path = folder / name;
    fs::create_directories(path.parent_path(), error);
    if (error) throw std::system_error(error, "cannot create " + path.parent_path().string());
    if (name.ends_with('/')) continue;
    Output file(path);
    file << content;
    file.commit();
    if (name.ends_with(".sh") || content.starts_with("#!") || content.starts_with("\177ELF")) {
      // For whoever may read it.
      const auto readers = static_cast<unsigned>(fs::status(path).permissions()) & 0444;
      fs::permissions(path, static_cast<fs::perms>(readers >> 2), fs::perm_options::add);
    }
  }
}

}  // namespace robust
