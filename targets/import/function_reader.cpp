#include "targets/import/function_reader.h"

#include <algorithm>
#include <cstdlib>

#include "targets/import/type_reader.h"
#include "typevalues/c_text.h"

namespace robust::import {
namespace {

using Tokens = std::vector<Token>;

// Attributes count parameters from 1. What is no number gives a position that no function has.
size_t position_in(std::string_view number) {
  return std::strtoul(std::string(number).c_str(), nullptr, 10) - 1;
}

// libclang shows attributes only in a printed declaration, where the macros are expanded.
void read_attributes(CXCursor cursor, Function& function) {
  const std::string printed = text_of(clang_getCursorPrettyPrinted(cursor, nullptr));
  const std::vector<CToken> tokens = c_tokens(printed);
  const auto text = [&](size_t at) { return at < tokens.size() ? tokens[at].text : ""; };
  for (size_t at = 3; at < tokens.size(); ++at) {
    if (text(at - 3) != "__attribute__" && text(at - 2) != "gnu" && text(at - 3) != "gnu") continue;
    function.allocates |= text(at) == "malloc" || text(at) == "alloc_size";
    function.prints |= text(at) == "format" && text(at + 2).ends_with("printf");
    if (text(at) != "nonnull") continue;
    for (size_t i = 0; text(at + 1) != "(" && i < function.parameters().size(); ++i)
      function.nonnull.insert(i);
    for (size_t i = at + 1; text(i) == "(" || text(i) == ","; i += 2)
      function.nonnull.insert(position_in(text(i + 1)));
  }
  // GCC's attribute becomes a part of the type.
  function.never_returns = function.type.plain.ends_with("((noreturn))") ||
                           printed.find("_Noreturn ") != std::string::npos ||
                           printed.find("noreturn]]") != std::string::npos;
  for (size_t i = 0; i < function.parameters().size(); ++i) {
    if (function.parameters()[i].type.spelling.ends_with("_Nullable")) function.nullable.insert(i);
    if (function.parameters()[i].type.spelling.ends_with("_Nonnull")) function.nonnull.insert(i);
  }
}

// Clang drops GCC's `access`, and headers hide it in macros, but its arguments stand in the text.
void read_accesses(std::span<const Token> tokens, Function& function) {
  for (size_t at = 0; at + 4 < tokens.size(); ++at) {
    std::string mode = tokens[at].text;
    std::erase(mode, '_');
    if (mode != "readonly" && mode != "writeonly" && mode != "readwrite") continue;
    const Function::Access access{position_in(tokens[at + 2].text), position_in(tokens[at + 4].text)};
    if (tokens[at + 3].text == "," && std::max(access.pointer, access.length) < function.parameters().size())
      function.accesses.push_back(access);
  }
}

class Commentary {
 public:
  explicit Commentary(Tokens tokens) : tokens_(std::move(tokens)) {}

  size_t token_at(CXSourceLocation location) const {
    const auto found = std::ranges::lower_bound(tokens_, Place(location).offset, {}, &Token::offset);
    return std::min(static_cast<size_t>(found - tokens_.begin()), tokens_.size() - 1);
  }

  // From the start of its first line to its semicolon.
  std::span<const Token> declaration(CXCursor cursor) const {
    size_t first = token_at(clang_getRangeStart(clang_getCursorExtent(cursor)));
    size_t last = first;
    while (first > 0 && !tokens_[first - 1].is_comment && tokens_[first - 1].text != ";" &&
           tokens_[first - 1].last_line == tokens_[first].first_line) {
      --first;
    }
    while (last + 1 < tokens_.size() && tokens_[last].text != ";") ++last;
    return std::span(tokens_).subspan(first, last + 1 - first);
  }

  // Comments that follow the token at once, and that a blank line parts from what comes next.
  std::string after(const Token& token) const {
    size_t at = index_of(token) + 1;
    const bool on_its_line = at < tokens_.size() && tokens_[at].first_line == token.last_line;
    std::string text;
    for (; at < tokens_.size() && tokens_[at].is_comment && touches_previous(at); ++at) {
      if (on_its_line && tokens_[at].first_line != token.last_line) break;
      text += tokens_[at].text + "\n";
    }
    return on_its_line || at == tokens_.size() || !touches_previous(at) ? text : "";
  }

  std::string before(const Token& token) const {
    const size_t end = index_of(token);
    size_t first = end;
    while (first > 0 && tokens_[first - 1].is_comment && (first == end || touches_previous(first)) &&
           (first == 1 || tokens_[first - 2].last_line != tokens_[first - 1].first_line)) {
      --first;
    }
    if (first > 0 && tokens_[first - 1].text == ";" && touches_previous(first) && !touches_previous(end))
      return "";
    std::string text;
    for (; first < end; ++first) text += tokens_[first].text + "\n";
    return text;
  }

  std::string beside(CXCursor parameter) const {
    size_t at = token_at(clang_getRangeEnd(clang_getCursorExtent(parameter)));
    if (tokens_[at].text == "," && at + 1 < tokens_.size()) ++at;
    return tokens_[at].is_comment ? tokens_[at].text : "";
  }

 private:
  size_t index_of(const Token& token) const { return static_cast<size_t>(&token - tokens_.data()); }
  bool touches_previous(size_t at) const { return tokens_[at].first_line <= tokens_[at - 1].last_line + 1; }

  Tokens tokens_;
};

}  // namespace

std::vector<Function> read_functions(const TranslationUnit& unit, CXFile file,
                                     std::span<const CXCursor> functions, Declarations& into) {
  const Commentary commentary(unit.tokens(file));
  std::vector<Function> all;
  std::string shared;  // One comment often heads several declarations.
  unsigned previous_line = 0;
  for (const CXCursor cursor : functions) {
    const CXType type = clang_getCursorType(cursor);
    Function& function =
        all.emplace_back(Function{.name = name_of(cursor), .type = read_type(type, cursor, into)});
    function.has_prototype = clang_getCanonicalType(type).kind == CXType_FunctionProto;
    read_attributes(cursor, function);
    const std::span<const Token> tokens = commentary.declaration(cursor);
    read_accesses(tokens, function);
    const std::string before = commentary.before(tokens.front());
    const bool shares =
        tokens.front().first_line <= previous_line + 1 || shared.find(function.name) != std::string::npos;
    if (!before.empty() || !shares) shared = before;
    function.comment = shared + commentary.after(tokens.back());
    previous_line = tokens.back().last_line;
    const std::vector<CXCursor> parameters = parameters_of(cursor, function.parameters().size());
    for (size_t i = 0; i < parameters.size(); ++i)
      function.type.parameters[i].comment = commentary.beside(parameters[i]);
  }
  return all;
}

}  // namespace robust::import
