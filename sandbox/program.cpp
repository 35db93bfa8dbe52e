#include "sandbox/program.h"

#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <set>
#include <stdexcept>

#include "sandbox/files.h"
#include "sandbox/system_root.h"
#include "sandbox/tool.h"

namespace robust {
namespace {

namespace fs = std::filesystem;
using Folders = std::vector<fs::path>;

constexpr std::string_view system_path = "/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin";

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const size_t end = std::min(text.find_first_of(separators), text.size());
    if (end > 0) parts.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return parts;
}

std::string setting(const std::vector<std::string>& environment, const std::string& name) {
  for (const std::string& each : environment) {
    if (each.starts_with(name + "=")) return each.substr(name.size() + 1);
  }
  return "";
}

Folders library_folders(std::string list, const fs::path& origin) {
  for (const std::string_view token : {"$ORIGIN", "${ORIGIN}"}) {
    for (size_t at = 0; (at = list.find(token, at)) != std::string::npos; at += origin.native().size()) {
      list.replace(at, token.size(), origin.native());
    }
  }
  const std::vector<std::string> parts = split(list, ":");
  return {parts.begin(), parts.end()};
}

std::string beginning_of(const fs::path& file) {
  std::string text(1 << 16, '\0');
  text.resize(static_cast<size_t>(std::ifstream(file).read(text.data(), std::ssize(text)).gcount()));
  return text;
}

fs::file_status status_of(const fs::path& path) {
  std::error_code ignored;
  return fs::status(path, ignored);
}

// A folder that holds more than one program's files, and so is never shown unasked.
bool is_common_ground(const fs::path& folder) {
  const char* home = std::getenv("HOME");
  std::error_code ignored;
  const bool is_shared = (status_of(folder).permissions() & fs::perms::sticky_bit) != fs::perms::none;
  return is_shared || std::distance(folder.begin(), folder.end()) <= 2 || folder.parent_path() == "/home" ||
         (home != nullptr && is_below(fs::weakly_canonical(home, ignored), folder));
}

class Search {
 public:
  Search(fs::path system_root, const std::vector<std::string>& environment)
      : root_(std::move(system_root)),
        library_path_(library_folders(setting(environment, "LD_LIBRARY_PATH"), "")) {
    for (const std::string& name : split(setting(environment, "LD_PRELOAD"), ": ")) add_library(name, {}, {});
  }

  std::vector<Visible> visible;
  std::string search_path{system_path};

  std::optional<fs::path> on_host(const fs::path& inside) const {
    if (!inside.is_absolute()) return std::nullopt;
    return resolve_in_root(is_in_system_folder(inside) ? root_ : "/", inside);
  }

  fs::path find(const std::string& name) const {
    if (root_ == "/" || (name.find('/') != std::string::npos && !is_in_system_folder(name))) {
      const fs::path path = find_program(name);
      // Only the kernel knows what ".." means after a link.
      const bool climbs = std::find(path.begin(), path.end(), "..") != path.end();
      return climbs ? fs::canonical(path.parent_path()) / path.filename() : path.lexically_normal();
    }
    for (const fs::path folder : split(system_path, ":")) {
      if (const auto file = on_host(folder / name); file && is_program(*file)) return folder / name;
    }
    throw std::runtime_error("cannot find the program \"" + name + "\" in " + root_.string());
  }

  // Returns the ELF file that the kernel ends up running.
  fs::path add_program(const fs::path& path, int depth = 0) {
    auto file = on_host(path);
    if (!file) file = on_host("/usr" / path.relative_path());  // An unpacked release may lack /bin.
    if (!file) throw std::runtime_error("cannot find " + path.string());
    const std::string text = beginning_of(*file);
    if (!is_system_file(*file)) add_installation(file->parent_path(), file->filename());
    if (!is_in_system_folder(path)) add_installation(path.parent_path(), path.filename());
    if (!text.starts_with("#!")) {
      add_object(path, {});
      return *file;
    }
    if (depth > 4) throw std::runtime_error(path.string() + ": its #! lines lead in a circle");
    const bool is_new = show(path);
    fs::path executable = add_interpreter(path, text.substr(2, text.find('\n') - 2), depth);
    if (is_new && !is_system_file(*file)) add_mentioned(*file, text);
    return executable;
  }

  void add_object(const fs::path& path, Folders inherited) {
    const auto file = on_host(path);
    if (!file || !show(path)) return;
    const auto elf = read_elf(*file);
    if (!elf) return;
    if (!elf->interpreter.empty()) show(elf->interpreter);
    // The loader's order: RPATH unless there is a RUNPATH, LD_LIBRARY_PATH, RUNPATH, its cache.
    const fs::path origin = file->parent_path();
    const Folders own = library_folders(elf->rpath, origin);
    inherited.insert(inherited.begin(), own.begin(), own.end());
    const Folders runpath = library_folders(elf->runpath, origin);
    for (const std::string& name : elf->needed) add_library(name, inherited, runpath);
  }

 private:
  bool is_system_file(const fs::path& file) const {
    return is_in_system_folder(file) || (root_ != "/" && is_below(file, fs::canonical(root_)));
  }

  // Shows `path`, and each link on the way to its file. Returns false if that was done before.
  bool show(const fs::path& path) {
    std::error_code error;
    fs::path step = path.lexically_normal();
    if (!seen_.insert(step).second) return false;
    if (root_ != "/" && is_in_system_folder(step)) return true;
    for (int links = 0; links < 40 && fs::exists(status_of(step)); ++links) {
      if (!is_in_system_folder(step)) visible.push_back({step, step});
      const fs::path target = fs::read_symlink(step, error);
      if (error) break;
      step = (fs::canonical(step.parent_path()) / target).lexically_normal();
    }
    return true;
  }

  void add_library(const std::string& name, const Folders& rpath, const Folders& runpath) {
    Folders folders = runpath.empty() ? rpath : Folders{};
    folders.insert(folders.end(), library_path_.begin(), library_path_.end());
    folders.insert(folders.end(), runpath.begin(), runpath.end());
    folders.emplace_back();  // For a name that is a whole path.
    for (const fs::path& folder : folders) {
      if (on_host(folder / name)) return add_object(folder / name, rpath);
    }
    // Every format of the loader's cache holds whole paths, between NULs.
    if (!cache_) cache_ = root_ == "/" && fs::exists("/etc/ld.so.cache") ? read_file("/etc/ld.so.cache") : "";
    const std::string ending = "/" + name + '\0';
    for (size_t at = 0; (at = cache_->find(ending, at)) != std::string::npos; ++at) {
      const fs::path library = cache_->c_str() + cache_->rfind('\0', at) + 1;
      if (!is_in_system_folder(library)) add_object(library, rpath);
    }
  }

  fs::path add_interpreter(const fs::path& script, const std::string& line, int depth) {
    const std::vector<std::string> words = split(line, " \t");
    if (line.ends_with('\r')) throw std::runtime_error(script.string() + ": its #! line ends in CRLF");
    if (words.empty() || (root_ == "/" && !on_host(words[0]))) {
      throw std::runtime_error(script.string() + ": cannot find its interpreter, #!" + line);
    }
    fs::path interpreter = add_program(words[0], depth + 1);
    const auto named = std::find_if(words.begin() + 1, words.end(), [](const std::string& word) {
      return !word.starts_with('-') && word.find('=') == std::string::npos;
    });
    if (fs::path(words[0]).filename() != "env" || named == words.end()) return interpreter;
    const fs::path found = find(*named);
    if (!is_in_system_folder(found)) search_path = found.parent_path().string() + ":" + search_path;
    return add_program(found, depth + 1);
  }

  // A program in PREFIX/bin keeps its plug-ins, modules and data beside that.
  void add_installation(const fs::path& folder, const fs::path& name) {
    if (folder.filename() != "bin" && folder.filename() != "sbin") return;
    for (const fs::path& part : Folders{"lib", "lib64", "libexec", "pyvenv.cfg", "share" / name}) {
      show(folder.parent_path() / part);
    }
  }

  // A script of the user's may wrap a program. Its own folder is shown, and the programs and libraries that
  // it names, whole or as in "$here/../lib". Nothing else is, whatever the script mentions.
  void add_mentioned(const fs::path& script, const std::string& text) {
    const fs::path folder = script.parent_path();
    if (!is_common_ground(folder)) show(folder);
    for (const std::string& word : split(text, " \t\n\"'`=:;(){}<>|&,")) {
      const size_t slash = word.find('/');
      if (slash == std::string::npos || word.find_first_not_of("/.") == std::string::npos) continue;
      const std::string tail = word.substr(slash + 1);
      for (const fs::path& path : {folder / word, folder / tail, folder.parent_path() / tail}) {
        add_if_code(path.lexically_normal());
      }
    }
  }

  void add_if_code(const fs::path& path) {
    if (is_in_system_folder(path) || is_below(path, "/proc") || is_below(path, "/dev")) return;
    if (is_program(path) && beginning_of(path).starts_with("#!")) {
      if (show(path)) add_mentioned(fs::canonical(path), beginning_of(path));
      return;
    }
    std::error_code error;
    if (fs::is_regular_file(status_of(path)) && read_elf(path)) add_object(path, {});
    for (const auto& entry : fs::directory_iterator(path, error)) {
      const bool is_library = entry.path().filename().native().find(".so") != std::string::npos;
      if (is_library && entry.is_regular_file(error) && read_elf(entry)) add_object(entry, {});
    }
  }

  fs::path root_;
  Folders library_path_;
  std::set<fs::path> seen_;
  std::optional<std::string> cache_;
};

}  // namespace

Program find_command(const std::string& name, const fs::path& system_root,
                     const std::vector<std::string>& environment) {
  Search search(system_root, environment);
  Program program{.path = search.find(name)};
  program.executable = search.add_program(program.path);
  program.file = search.on_host(program.path).value_or(program.executable);
  program.visible = std::move(search.visible);
  program.search_path = std::move(search.search_path);
  return program;
}

std::vector<Visible> library_files(const fs::path& library, const fs::path& system_root) {
  checked(access(library.c_str(), R_OK), "cannot read " + library.string());
  Search search(system_root, {});
  search.add_object(fs::absolute(library), {});
  return std::move(search.visible);
}

}  // namespace robust
