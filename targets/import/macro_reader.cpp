#include "targets/import/macro_reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "targets/import/vocabulary.h"
#include "typevalues/c_text.h"

namespace robust::import {
namespace {

Words words_of(const TranslationUnit& unit, CXCursor macro) {
  Words words;
  for (Token& token : unit.tokens(clang_getCursorExtent(macro))) {
    if (!token.is_comment) words.push_back(std::move(token.text));
  }
  return words;
}

// The items of the bracketed list that opens at `at`, which is left at its end.
std::vector<Words> list_at(const Words& words, size_t& at) {
  std::vector<Words> items(1);
  for (int depth = 0; ++at < words.size() && (depth > 0 || words[at] != ")");) {
    depth += words[at] == "(" ? 1 : words[at] == ")" ? -1 : 0;
    if (depth == 0 && words[at] == ",") {
      items.emplace_back();
    } else {
      items.back().push_back(words[at]);
    }
  }
  return items;
}

std::string joined(const Words& words) {
  std::string text;
  for (const std::string& word : words) {
    const bool is_tight =
        text.empty() || text.back() == '(' || text.back() == ')' || word == "(" || word == ")";
    text += (is_tight ? "" : " ") + word;
  }
  return text;
}

// `#define start(s) start_((s), VERSION, sizeof *(s))` shows what start_ is to be given.
void read_usual_arguments(const Words& words, const std::map<std::string, Function*>& functions) {
  size_t at = 1;
  const std::vector<Words> own = list_at(words, at);
  while (++at < words.size() && words[at] == "(") {
  }
  if (at + 1 >= words.size() || words[at + 1] != "(" || !functions.contains(words[at])) return;
  Function& function = *functions.at(words[at++]);
  const std::vector<Words> arguments = list_at(words, at);
  if (arguments.size() != function.parameters().size()) return;
  const auto is_own = [&](const std::string& word) {
    return word == "__VA_ARGS__" || word.starts_with('#') || std::ranges::count(own, Words{word}) > 0;
  };
  // A macro of another name that passes a plain number is only a shorthand for one use.
  const bool stands_for_it = function.name.starts_with(words[0]) || function.name.ends_with(words[0]) ||
                             words_in(function.name) == words_in(words[0]);
  for (size_t i = 0; i < arguments.size(); ++i) {
    const bool is_size = std::ranges::count(arguments[i], "sizeof") > 0;
    if ((stands_for_it || is_size) && !arguments[i].empty() && std::ranges::none_of(arguments[i], is_own))
      function.usual_arguments.try_emplace(i, joined(arguments[i]));
  }
}

bool may_be_constant(const Words& words) {
  const auto is_statement = [](const std::string& word) { return word == ";" || word == "{" || word == "}"; };
  return words.size() > 1 && is_c_name(words[0]) && !words[0].starts_with('_') &&
         std::ranges::none_of(words, is_statement) &&
         std::ranges::count(words, "(") == std::ranges::count(words, ")");
}

std::map<std::string, std::int64_t> values_in(const TranslationUnit& probed, std::string_view prefix) {
  std::map<std::string, std::int64_t> values;
  for (const CXCursor cursor : probed.top_level()) {
    if (cursor.kind != CXCursor_VarDecl || !name_of(cursor).starts_with(prefix)) continue;
    const std::unique_ptr<void, decltype(&clang_EvalResult_dispose)> result(clang_Cursor_Evaluate(cursor),
                                                                            clang_EvalResult_dispose);
    if (result && clang_EvalResult_getKind(result.get()) == CXEval_Int)
      values[name_of(cursor).substr(prefix.size())] = clang_EvalResult_getAsLongLong(result.get());
  }
  return values;
}

// Macros belong together until a blank line parts them, unless their names begin alike.
bool continue_a_run(const TranslationUnit& unit, CXCursor previous, CXCursor next) {
  const Place from(clang_getRangeEnd(clang_getCursorExtent(previous)));
  const Place to(clang_getCursorLocation(next));
  if (clang_File_isEqual(from.file, to.file) == 0 || to.offset < from.offset) return false;
  const std::string name = name_of(previous);
  const size_t stem = name.find('_', name.find('_') + 1);
  if (stem != std::string::npos && name_of(next).starts_with(name.substr(0, stem + 1))) return true;
  std::string between(clang_getFileContents(unit.get(), from.file, nullptr) + from.offset,
                      to.offset - from.offset);
  std::erase_if(between, [](char letter) { return letter == ' ' || letter == '\t' || letter == '\r'; });
  return between.find("\n\n") == std::string::npos;
}

}  // namespace

void read_macros(const TranslationUnit& unit, std::span<const CXCursor> macros, const std::string& source,
                 std::vector<std::string> options, Declarations& into) {
  constexpr std::string_view prefix = "robust_value_of_";
  std::map<std::string, Function*> functions;
  for (Function& function : into.functions) functions[function.name] = &function;
  std::string probes = source;
  for (const CXCursor macro : macros) {
    const Words words = words_of(unit, macro);
    if (clang_Cursor_isMacroFunctionLike(macro) != 0) {
      read_usual_arguments(words, functions);
    } else if (may_be_constant(words) && words[1].starts_with('"')) {
      into.text_macros.push_back(words[0]);
    } else if (may_be_constant(words)) {
      probes += fmt::format("static const __auto_type {0}{1} = ({1});\n", prefix, words[0]);
    }
  }
  options.emplace_back("-ferror-limit=0");
  std::map<std::string, std::int64_t> values = values_in(TranslationUnit(probes, options), prefix);
  // Some headers repeat each constant of an enumeration as a macro.
  for (const ConstantSet& set : into.constant_sets) {
    for (const Constant& constant : set.constants) values.erase(constant.name);
  }
  const CXCursor* previous = nullptr;
  for (const CXCursor& macro : macros) {
    const auto value = values.extract(name_of(macro));
    if (!value) continue;
    if (previous == nullptr || !continue_a_run(unit, *previous, macro)) into.constant_sets.emplace_back();
    into.constant_sets.back().constants.push_back({value.key(), value.mapped()});
    previous = &macro;
  }
}

}  // namespace robust::import
