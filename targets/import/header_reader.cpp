#include "targets/import/header_reader.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <stdexcept>

#include "targets/import/function_reader.h"
#include "targets/import/macro_reader.h"
#include "targets/import/type_reader.h"

namespace robust::import {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

std::string path_of(CXFile file) { return text_of(clang_getFileName(file)); }
std::string symbol_of(CXCursor function) { return text_of(clang_Cursor_getMangling(function)); }

// One way to compile the headers.
struct Inclusion {
  Words first;
  HeaderRequest request;

  std::string source() const {
    std::string text;
    for (const Words* list : {&first, &request.headers}) {
      for (const std::string& header : *list) text += fmt::format("#include <{}>\n", header);
    }
    return text;
  }

  // As the runner is compiled. What GCC only warns of is no error here either.
  Words options(const char* language = "c") const {
    Words words{"-x", language, "-D_GNU_SOURCE", "-w", "-Wno-implicit-int"};
    for (const std::string& folder : request.include_folders) words.push_back("-I" + folder);
    for (const std::string& definition : request.defines) words.push_back("-D" + definition);
    return words;
  }

  TranslationUnit parse() const { return {source(), options()}; }
};

[[noreturn]] void refuse_cpp(const HeaderRequest& request) {
  throw std::runtime_error(
      fmt::format("{} is C++, and only C can be imported: give a header of extern \"C\" functions that also "
                  "compiles as C",
                  fmt::join(request.headers, ", ")));
}

// Many headers count on the user to include the usual ones first.
Inclusion inclusion_that_parses(const HeaderRequest& request) {
  Inclusion alone{{}, request};
  if (alone.parse().first_error().empty()) return alone;
  Inclusion prepared{{"stddef.h", "stdint.h", "stdio.h", "stdarg.h", "stdbool.h", "sys/types.h"}, request};
  const std::string error = prepared.parse().first_error();
  if (error.empty()) return prepared;
  if (TranslationUnit(prepared.source(), prepared.options("c++")).first_error().empty()) refuse_cpp(request);
  if (error.ends_with("file not found")) throw std::runtime_error(error + ": name its folder with -I");
  throw std::runtime_error("the header does not parse as C: " + error);
}

std::set<std::string> undeclared(const TranslationUnit& unit, std::set<std::string> exported) {
  for (const CXCursor cursor : unit.top_level()) {
    if (cursor.kind == CXCursor_FunctionDecl) exported.erase(symbol_of(cursor));
  }
  return exported;
}

// The macros that a skipped #if asks for, if it hides one of these functions.
std::set<std::string> macros_that_hide(const TranslationUnit& unit, const std::set<std::string>& functions) {
  std::set<std::string> macros;
  const std::unique_ptr<CXSourceRangeList, decltype(&clang_disposeSourceRangeList)> skipped(
      clang_getAllSkippedRanges(unit.get()), clang_disposeSourceRangeList);
  for (const CXSourceRange range : std::span(skipped->ranges, skipped->count)) {
    const std::vector<Token> tokens = unit.tokens(range);
    if (tokens.size() < 3 || (tokens[1].text != "if" && tokens[1].text != "ifdef")) continue;
    if (std::ranges::none_of(tokens, [&](const Token& token) { return functions.contains(token.text); }))
      continue;
    for (size_t at = 2; at + 2 < tokens.size() && tokens[at].first_line == tokens[0].first_line; ++at) {
      const bool is_tested = tokens[at].text == "defined" && tokens[at - 1].text != "!";
      if (!is_tested && (at != 2 || tokens[1].text != "ifdef")) continue;
      const std::string& macro = tokens[!is_tested ? at : tokens[at + 1].text == "(" ? at + 2 : at + 1].text;
      // The others are the compiler's and the system's.
      if (!macro.starts_with('_')) macros.insert(macro);
    }
  }
  return macros;
}

// A library that was built with a feature exports functions that its header declares only under that macro.
void uncover_functions(Inclusion& inclusion) {
  constexpr size_t max_trials = 12;
  TranslationUnit unit = inclusion.parse();
  std::set<std::string> tried;
  while (tried.size() < max_trials) {
    const std::set<std::string> hidden = undeclared(unit, inclusion.request.exported);
    std::set<std::string> macros = hidden.empty() ? std::set<std::string>{} : macros_that_hide(unit, hidden);
    std::erase_if(macros, [&](const std::string& macro) { return tried.contains(macro); });
    if (macros.empty()) return;
    Inclusion wider = inclusion;
    wider.request.defines.push_back(*tried.insert(*macros.begin()).first);
    TranslationUnit trial = wider.parse();
    const std::set<std::string> still = undeclared(trial, inclusion.request.exported);
    if (!trial.first_error().empty() || still == hidden || !std::ranges::includes(hidden, still)) continue;
    inclusion = std::move(wider);
    unit = std::move(trial);
  }
}

// The library's own files, each with the named header that leads to it.
std::map<std::string, std::string> own_files(const TranslationUnit& unit, const HeaderRequest& request) {
  const std::vector<CXCursor> cursors = unit.top_level();
  std::set<std::string> exporting;
  std::map<std::string, std::string> own;
  std::multimap<std::string, CXCursor> includes;
  for (const CXCursor cursor : cursors) {
    const CXSourceLocation location = clang_getCursorLocation(cursor);
    if (cursor.kind == CXCursor_FunctionDecl && request.exported.contains(symbol_of(cursor)))
      exporting.insert(path_of(Place(location).file));
    if (cursor.kind != CXCursor_InclusionDirective) continue;
    includes.emplace(path_of(Place(location).file), cursor);
    if (clang_Location_isFromMainFile(location) != 0 &&
        std::ranges::count(request.headers, name_of(cursor)) > 0)
      own.emplace(path_of(clang_getIncludedFile(cursor)), name_of(cursor));
  }
  Words pending;
  for (const auto& [path, header] : own) pending.push_back(path);
  while (!pending.empty()) {
    const std::string path = pending.back();
    pending.pop_back();
    const fs::path folder = fs::path(path).parent_path();
    const bool is_shared = fs::exists(folder / "stdio.h") || fs::exists(folder / "sys/types.h");
    for (auto [include, end] = includes.equal_range(path); include != end; ++include) {
      const std::string included = path_of(clang_getIncludedFile(include->second));
      const bool is_quoted = unit.tokens(clang_getCursorExtent(include->second)).back().text.ends_with('"');
      const bool is_beside = !is_shared && included.starts_with(folder.string() + "/");
      if ((is_quoted || is_beside || exporting.contains(included)) &&
          own.emplace(included, own.at(path)).second)
        pending.push_back(included);
    }
  }
  return own;
}

[[noreturn]] void refuse_as_empty(const Inclusion& inclusion, const Declarations& read) {
  const HeaderRequest& request = inclusion.request;
  const auto is_mangled = [](const std::string& symbol) { return symbol.starts_with("_Z"); };
  if (std::ranges::any_of(request.exported, is_mangled)) {
    const TranslationUnit as_cpp(inclusion.source(), inclusion.options("c++"));
    if (read.unexported.empty() || undeclared(as_cpp, request.exported) != request.exported)
      refuse_cpp(request);
  }
  throw std::runtime_error(
      read.unexported.empty()
          ? fmt::format("{} declares no C function", fmt::join(request.headers, ", "))
          : fmt::format("the library exports none of the functions of {}, such as {}: check --lib",
                        fmt::join(request.headers, ", "), read.unexported.front()));
}

}  // namespace

Declarations read_headers(const HeaderRequest& request) {
  Inclusion inclusion = inclusion_that_parses(request);
  uncover_functions(inclusion);
  const TranslationUnit unit = inclusion.parse();
  const std::map<std::string, std::string> own = own_files(unit, request);
  Declarations read{.include_first = inclusion.first, .defines = inclusion.request.defines};
  std::vector<CXFile> files;
  std::map<CXFile, std::vector<CXCursor>> functions;
  std::vector<CXCursor> macros;
  for (const CXCursor cursor : unit.top_level()) {
    CXFile file = Place(clang_getCursorLocation(cursor)).file;
    if (!own.contains(path_of(file))) continue;
    if (cursor.kind == CXCursor_MacroDefinition) macros.push_back(cursor);
    if (cursor.kind == CXCursor_EnumDecl) read_enumeration(cursor, read);
    read.jumps |= cursor.kind == CXCursor_InclusionDirective && name_of(cursor) == "setjmp.h";
    if (cursor.kind != CXCursor_FunctionDecl) continue;
    if (!functions.contains(file)) files.push_back(file);
    functions[file].push_back(cursor);
  }
  std::set<std::string> seen;
  for (CXFile file : files) {
    const CXCursor* cursor = functions[file].data();
    for (Function& function : read_functions(unit, file, functions[file], read)) {
      const bool is_exported = request.exported.contains(symbol_of(*cursor++));
      function.header = own.at(path_of(file));
      if (!seen.insert(function.name).second) continue;
      if (is_exported) {
        read.functions.push_back(std::move(function));
      } else {
        read.unexported.push_back(function.name);
      }
    }
  }
  if (read.functions.empty()) refuse_as_empty(inclusion, read);
  read_macros(unit, macros, inclusion.source(), inclusion.options(), read);
  return read;
}

}  // namespace robust::import
