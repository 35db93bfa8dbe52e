// robust import HEADER... --lib LIBRARY -o SUITE: writes a suite for a library, from its headers.
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <memory>

#include "harness/data_folder.h"
#include "harness/subcommands.h"
#include "injectors/calls/diagnostics.h"
#include "reports/output.h"
#include "reports/terminal_text.h"
#include "reports/wording.h"
#include "sandbox/elf_file.h"
#include "sandbox/exports.h"
#include "sandbox/files.h"
#include "sandbox/system_root.h"
#include "sandbox/tool.h"
#include "targets/import/document.h"
#include "targets/suite.h"
#include "typevalues/c_text.h"
#include "typevalues/lines.h"

namespace robust {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

struct ImportOptions {
  Words headers;
  Words libraries;
  Words include_folders;
  Words defines;
  std::string output;
};

// The last link is not followed: a library's name may lead to a newer file tomorrow.
fs::path full_path(const fs::path& path) {
  return fs::weakly_canonical(fs::absolute(path).parent_path()) / path.filename();
}

// What lies in the suite's folder moves with it.
std::string as_the_suite_names(const fs::path& path, const fs::path& folder) {
  return is_below(path, folder) && !is_in_system_folder(path)
             ? (fs::path(".") / path.lexically_relative(folder)).string()
             : path.string();
}

class Request {
 public:
  explicit Request(fs::path folder) : folder_(std::move(folder)) {}

  void add_folder(const std::string& given) {
    if (!fs::is_directory(given)) throw std::runtime_error(fmt::format("-I: there is no folder {}", given));
    const fs::path folder = fs::canonical(given);
    if (std::ranges::count(searched_, folder) > 0) return;
    searched_.push_back(folder);
    if (folder != folder_) arguments_.push_back("I" + as_the_suite_names(folder, folder_));
  }

  void add_macro(const std::string& given) {
    if (!is_c_name(given.substr(0, given.find_first_of("=("))))
      throw std::runtime_error(fmt::format("-D: \"{}\" is neither NAME nor NAME=VALUE", given));
    arguments_.push_back("D" + given);
  }

  void add_header(const std::string& given) {
    std::string name = given;
    if (fs::is_directory(given)) throw std::runtime_error(given + " is a folder: name the headers in it");
    if (fs::exists(given)) {
      const fs::path path = full_path(given);
      std::vector<fs::path> roots = searched_;
      roots.insert(roots.end(), {"/usr/local/include", "/usr/include"});
      const auto root = std::ranges::find_if(roots, [&](const fs::path& one) { return is_below(path, one); });
      if (root == roots.end()) add_folder(path.parent_path());
      name = root == roots.end() ? path.filename() : path.lexically_relative(*root);
    } else if (given.starts_with('/') || given.starts_with('.')) {
      throw std::runtime_error("there is no header " + given);
    }
    if (name.empty() || name.find_first_of(">\n\r") != std::string::npos)
      throw std::runtime_error(fmt::format("#include cannot name the header \"{}\"", name));
    arguments_.push_back("H" + name);
  }

  void add_library(const std::string& given) {
    const bool is_path =
        given.find('/') != std::string::npos || (given.find('.') != std::string::npos && fs::exists(given));
    if (is_path && !fs::is_regular_file(given)) throw std::runtime_error("there is no library " + given);
    std::string name = is_path ? full_path(given).string() : given;
    if (!is_path && name.find(".so") != std::string::npos) name.insert(0, ":");
    std::string missing = linker_trace(is_path ? name : "-l" + name);
    if (!missing.empty() && name.starts_with("lib") && linker_trace("-l" + name.substr(3)).empty()) {
      missing.clear();
      name.erase(0, 3);
    }
    if (!missing.empty()) {
      throw std::runtime_error(
          is_path ? fmt::format("{} is no shared library that exports functions: {}", given, missing)
                  : fmt::format("cannot find the shared library \"{}\": install its development package, or "
                                "give its path ({})",
                                given, missing));
    }
    if (is_path) require_its_soname(name);
    arguments_.push_back("L" + (is_path ? as_the_suite_names(name, folder_) : name));
  }

  ToolOutput run() const {
    const std::optional<fs::path> program = find_own_program("robust-import");
    if (!program) throw std::runtime_error("cannot find robust-import, which is built beside robust");
    write_file(work_ / "exports", fmt::format("{}", fmt::join(exported_, "\n")));
    Words command{*program, data_folder(), work_ / "exports", folder_};
    command.insert(command.end(), arguments_.begin(), arguments_.end());
    ToolOutput ran = run_tool(command);
    if (ran.status > 128)
      throw std::runtime_error(fmt::format("libclang died of signal {} while it read the headers: {}",
                                           ran.status - 128, first_complaint(ran.err)));
    if (ran.status != 0) throw std::runtime_error(ran.err);
    return ran;
  }

 private:
  bool add_exports(const fs::path& file) {
    const size_t known = exported_.size();
    for (ExportedFunction& function : exported_functions(file)) exported_.push_back(std::move(function.name));
    return exported_.size() > known;
  }

  // Gives a complaint, if no function comes of the name. Unless that leads straight to a shared object, only
  // the linker knows which files it stands for.
  std::string linker_trace(const std::string& word) {
    const bool is_name = word.starts_with("-l");
    const fs::path plain = is_name ? fmt::format("{}/lib{}.so", SYSTEM_LIBRARIES, word.substr(2)) : word;
    const bool may_be_another = is_name && std::getenv("LIBRARY_PATH") != nullptr;
    if (!may_be_another && add_exports(plain)) return "";
    const ToolOutput linked = run_tool(
        {"env", "LC_ALL=C", "cc", "-shared", "-nostdlib", "-Wl,--trace", "-o", work_ / "trial", word});
    bool found = false;
    for (const std::string_view line : lines_of(linked.out)) found |= add_exports(line);
    if (found && linked.status == 0) return "";
    if (word.ends_with(".a")) return "link the archive into one with cc -shared -Wl,--whole-archive";
    return linked.status != 0 ? first_complaint(linked.err) : "it has none";
  }

  // The loader seeks a library by its soname, and would otherwise find none, or the system's in its place.
  static void require_its_soname(const fs::path& library) {
    const std::string soname = read_elf(library).value_or(ElfFile{}).soname;
    std::error_code absent;
    if (soname.empty() || fs::equivalent(library, library.parent_path() / soname, absent)) return;
    throw std::runtime_error(fmt::format("{} is loaded by the name {}: put a link of that name beside it",
                                         library.string(), soname));
  }

  fs::path folder_;
  TemporaryFolder work_;
  std::vector<fs::path> searched_;
  Words arguments_;
  Words exported_;
};

// The draft lies beside the suite, so that its relative paths hold.
void require_loadable(const std::string& text, const fs::path& output) {
  struct Draft {
    fs::path path;
    ~Draft() { std::remove(path.c_str()); }
  } const draft{output.parent_path() / fmt::format(".robust-{}.toml", getpid())};
  write_file(draft.path, text);
  try {
    Suite(draft.path, "posix", data_folder()).contracts({});
  } catch (const std::runtime_error& error) {
    std::string why = error.what();
    if (why.starts_with(draft.path.string())) why.erase(0, why.find(' ', draft.path.string().size()) + 1);
    throw std::runtime_error(fmt::format("{} is left as it is, since the imported suite would not load: {}",
                                         output.string(), why));
  }
}

int import_library(const ImportOptions& options) {
  if (options.output == "-")
    throw std::runtime_error("-o: name a file, since the suite's paths start from its folder");
  const fs::path output = full_path(options.output);
  if (!fs::is_directory(output.parent_path()))
    throw std::runtime_error("cannot write " + options.output + ": there is no such folder");
  if (fs::exists(output) && !fs::is_regular_file(output))
    throw std::runtime_error(options.output + " is no regular file");
  const std::string existing = fs::exists(output) ? read_file(output) : "";
  if (!existing.empty()) Toml::read(options.output);
  Output file(options.output);

  Request request(output.parent_path());
  for (const std::string& folder : options.include_folders) request.add_folder(folder);
  for (const std::string& macro : options.defines) request.add_macro(macro);
  for (const std::string& header : options.headers) request.add_header(header);
  for (const std::string& library : options.libraries) request.add_library(library);
  const ToolOutput imported = request.run();
  const import::Merged merged = import::merge(existing, imported.out);
  require_loadable(merged.text, output);
  (file << merged.text).commit();

  std::string summary = imported.err;
  if (merged.edits > 0) summary += fmt::format("Kept {} of yours.\n", counted(merged.edits, "edit"));
  if (!merged.stale.empty())
    summary += fmt::format("Edited, so left as they were, though the header has changed: {}.\n",
                           fmt::join(merged.stale, ", "));
  print_text(terminal_lines(fmt::format("{}Wrote {}.\n", summary, options.output)));
  return 0;
}

}  // namespace

Action declare_import(Options& options) {
  const auto given = std::make_shared<ImportOptions>();
  options.texts("HEADER", "", given->headers, "A path, or a name as #include <...> takes it");
  options.require("HEADER");
  options.texts("--lib", "NAME|PATH", given->libraries, "The shared library: z for libz.so, or its path");
  options.require("--lib");
  options.texts("-I", "DIR", given->include_folders, "Search this folder for headers");
  options.texts("-D", "NAME[=VALUE]", given->defines, "Define this macro");
  options.text("-o,--output", "SUITE.toml", given->output,
               "The suite. If it exists, your edits in it are kept");
  options.require("--output");
  return [given] { return import_library(*given); };
}

}  // namespace robust
