#include "injectors/wrappers/interposer.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "injectors/calls/call_text.h"
#include "injectors/calls/diagnostics.h"
#include "injectors/quoting.h"
#include "injectors/wrappers/wrapper_text.h"
#include "sandbox/files.h"
#include "sandbox/tool.h"
#include "typevalues/lines.h"

namespace robust {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

constexpr std::string_view name_marker = "rb_is_named";

// What each name becomes once a header's macros have renamed it.
std::map<std::string, std::string> renamings(std::string_view marked) {
  std::map<std::string, std::string> names;
  const std::vector<CToken> tokens = c_tokens(marked);
  for (size_t at = 0; at + 3 < tokens.size(); ++at) {
    const std::string_view quoted = tokens[at + 1].text;
    if (tokens[at].text == name_marker && tokens[at + 3].text == ";")
      names[std::string(quoted.substr(1, quoted.size() - 2))] = tokens[at + 2].text;
  }
  return names;
}

// The loader takes a name from the first library that has it.
Exports read_exports(std::vector<fs::path>& files) {
  Exports all;
  std::erase_if(files, [&](const fs::path& file) {
    Exports own;
    for (ExportedFunction& function : exported_functions(file))
      own[function.name].push_back(std::move(function));
    const size_t known = all.size();
    all.merge(own);
    return all.size() == known;
  });
  return all;
}

// A program that has the library loaded must never see it half written.
void publish(const fs::path& from, const fs::path& to) {
  const TemporaryFolder beside(fs::absolute(to).parent_path());
  fs::copy_file(from, beside / "draft");
  fs::rename(beside / "draft", to);
}

}  // namespace

std::vector<fs::path> runtime_files(const fs::path& folder, const Words& names) {
  std::vector<fs::path> files;
  for (const std::string& name : names)
    files.insert(files.end(), {folder / (name + ".h"), folder / (name + ".c")});
  return files;
}

std::string callee_of(const Contract& contract) {
  const std::vector<CName> names = c_names(contract.call);
  return contract.macro && !names.empty() ? std::string(names[0].text) : contract.function;
}

Interposer::Interposer(std::span<const Contract> contracts, const Support& support, Toolchain toolchain,
                       fs::path data, const Words& others)
    : support_(support),
      toolchain_(std::move(toolchain)),
      data_(std::move(data)),
      names_(data_ / "injectors/wrappers/symbols.toml"),
      headers_(usual_headers().begin(), usual_headers().end()) {
  std::map<std::string, std::string> callees;
  std::set<std::string> libraries;
  for (const std::string& other : others) callees[other] = other;
  for (const Contract& contract : contracts) {
    headers_.insert(contract.headers.begin(), contract.headers.end());
    for (const Parameter& parameter : contract.parameters)
      headers_.insert(parameter.type->headers.begin(), parameter.type->headers.end());
    if (first_headers_.empty()) first_headers_ = contract.first_headers;
    libraries.insert(contract.libraries.begin(), contract.libraries.end());
    if (contract.macro && callee_of(contract) == contract.function) {
      unwrappable_[contract.function] = "it is a macro, or may be one";
    } else {
      callees[contract.function] = callee_of(contract);
    }
  }
  const TemporaryFolder folder;
  const Exports exports = find_libraries(libraries, folder.path());
  std::string survey = includes({}) + "#include \"declarations.h\"\n";
  for (const auto& [function, callee] : callees)
    survey += fmt::format("{} \"{}\" {};\n", name_marker, function, callee);
  write_file(folder / "survey.c", survey);
  const ToolOutput read = run({"-E", "-P", "survey.c"}, folder.path());
  if (read.status != 0) fail("read the headers", read);
  const size_t marked = std::min(read.out.find(name_marker), read.out.size());
  const Prototypes prototypes = read_prototypes(std::string_view(read.out).substr(0, marked));
  std::map<std::string, std::string> renamed = renamings(std::string_view(read.out).substr(marked));
  for (const auto& [function, callee] : callees) {
    const auto declared = prototypes.find(renamed[function]);
    std::string why = names_.why_never_wrapped(function);
    if (why.empty() && declared == prototypes.end()) why = "its header gives it no prototype";
    if (why.empty()) entries_[function] = names_.entries(function, declared->second, prototypes, exports);
    if (why.empty() && entries_[function].empty()) why = "no shared library exports it";
    if (!why.empty()) unwrappable_[function] = why;
  }
}

// The linker says which files the names lead to. Like the runner, it goes without those that are missing.
Exports Interposer::find_libraries(const std::set<std::string>& named, const fs::path& folder) {
  Words libraries(named.begin(), named.end());
  append(libraries, usual_libraries);
  write_file(folder / "nothing.c", "");
  while (true) {
    link_words_ = toolchain_.ldflags;
    link_words_.emplace_back("-Wl,--no-as-needed");
    for (const std::string& library : libraries) append(link_words_, link_words(library));
    Words words{"-shared", "-o", "nothing.so", "nothing.c", "-Wl,--trace"};
    append(words, link_words_);
    const ToolOutput linked = run(words, folder);
    if (linked.status == 0) {
      libraries_ = lines_of<fs::path>(linked.out);
      return read_exports(libraries_);
    }
    const std::set<std::string> missing = libraries_not_found(linked.err);
    if (std::erase_if(libraries, [&](const std::string& each) { return missing.contains(each); }) == 0)
      fail("find the libraries", linked);
  }
}

std::string Interposer::why_unwrappable(const std::string& function) const {
  if (const auto found = unwrappable_.find(function); found != unwrappable_.end()) return found->second;
  return entries_.contains(function) ? "" : "the suite has no such function";
}

const Prototype& Interposer::prototype(const std::string& function) const {
  return entries_.at(function).at(0).prototype;
}

std::string Interposer::includes(const std::set<std::string>& more) const {
  std::set<std::string> all = headers_;
  all.insert(more.begin(), more.end());
  std::string text;
  for (const std::string& header : in_include_order(all, first_headers_))
    text += fmt::format("#if __has_include(<{0}>)\n#include <{0}>\n#endif\n", header);
  return text;
}

Words Interposer::command(const Words& words) const {
  Words all = toolchain_.compiler;
  append(all, toolchain_.cflags);
  append(all, {"-D_GNU_SOURCE", "-U_FORTIFY_SOURCE", "-iquote", data_ / "injectors/wrappers/c"});
  append(all, words);
  return all;
}

ToolOutput Interposer::run(const Words& words, const fs::path& folder) const {
  Words all{"env", "LC_ALL=C", "TMPDIR=" + folder.string()};
  append(all, command(words));
  return run_tool(all, folder);
}

void Interposer::fail(std::string_view step, const ToolOutput& output) const {
  throw std::runtime_error(fmt::format("{} cannot {} for the wrapper: {}", toolchain_.compiler[0], step,
                                       first_complaint(output.err)));
}

Interposer::Source Interposer::source(const WrapperLibrary& library, const LeftOut& left_out) const {
  const Support no_replacements;
  Support::Needs needs(support_, no_replacements);
  const std::string prelude = needs.add(library.prelude);
  std::set<std::string> taken;
  for (const auto& [function, body] : library.bodies) taken.insert(prototype(function).symbol);
  Source made;
  std::set<std::string> versions;
  std::vector<std::pair<std::string, std::string>> wrappers;
  for (const auto& [function, body] : library.bodies) {
    if (left_out.contains(function)) continue;
    needs.add(body.before + body.after);
    std::string text;
    for (const Entry& entry : entries_.at(function)) {
      if (!text.empty() && !taken.insert(entry.prototype.symbol).second) continue;
      versions.insert(entry.versions.begin(), entry.versions.end());
      text += wrapper_text(entry, body);
    }
    wrappers.emplace_back(function, std::move(text));
  }
  std::set<std::string> headers;
  std::string support;
  for (const Definition& needed : needs.definitions()) {
    headers.insert(needed.headers.begin(), needed.headers.end());
    support += needed.text + "\n\n";
  }
  made.text = includes(headers) + "\n#include \"declarations.h\"\n#include \"wrapper.h\"\n";
  for (const fs::path& file : library.runtime) {
    if (file.extension() == ".h") made.text += fmt::format("#include \"{}\"\n", file.filename().string());
  }
  made.text += "\n" + support + prelude;
  auto line = static_cast<size_t>(1 + std::ranges::count(made.text, '\n'));
  for (const auto& [function, text] : wrappers) {
    made.functions[line] = function;
    made.text += text;
    line += static_cast<size_t>(std::ranges::count(text, '\n'));
  }
  made.script = version_script(versions);
  return made;
}

Words Interposer::build_words(const WrapperLibrary& library, const fs::path& stem,
                              const fs::path& output) const {
  // The compiler must neither call a wrapped function of its own accord nor take an argument for not null.
  Words words{"-shared",
              "-fPIC",
              library.optimised ? "-O2" : "-O0",
              "-w",
              "-fvisibility=hidden",
              "-fno-builtin",
              "-fno-strict-aliasing",
              "-fno-delete-null-pointer-checks",
              "-fno-lto",
              "-fno-stack-protector",
              "-o",
              output,
              "./" + stem.string() + ".c",
              data_ / "injectors/wrappers/c/wrapper.c"};
  for (const fs::path& file : library.runtime) {
    if (file.extension() == ".c") words.push_back(file);
    if (file.parent_path() != data_ / "injectors/wrappers/c") append(words, {"-iquote", file.parent_path()});
  }
  append(words, {"-Xlinker", "--version-script=" + stem.string() + ".map", "-Xlinker",
                 "-soname=" + output.string(), "-Wl,-z,now,-z,nodelete,-z,defs"});
  append(words, link_words_);
  return words;
}

Interposer::LeftOut Interposer::build(const WrapperLibrary& library, const fs::path& output) const {
  const TemporaryFolder folder;
  const std::string stem = output.stem();
  const Words words = build_words(library, stem, output.filename());
  const std::string top = c_comment(library.title) + "\n" + c_comment(shell_words(command(words))) + "\n";
  LeftOut left_out;
  while (true) {
    const Source made = source(library, left_out);
    write_file(folder / (stem + ".c"), top + made.text);
    write_file(folder / (stem + ".map"), made.script);
    const ToolOutput built = run(words, folder.path());
    if (built.status == 0) break;
    const size_t known = left_out.size();
    for (const CompileError& error : compile_errors(built.err, stem + ".c")) {
      const auto next = made.functions.upper_bound(std::max<size_t>(error.line, 2) - 2);
      if (next != made.functions.begin()) left_out.try_emplace(std::prev(next)->second, error.message);
    }
    if (left_out.size() == known) fail("build the code", built);
  }
  for (const std::string& name : {stem + ".c", stem + ".map", output.filename().string()})
    publish(folder / name, output.parent_path() / name);
  return left_out;
}

}  // namespace robust
