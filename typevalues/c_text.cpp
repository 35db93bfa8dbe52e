#include "typevalues/c_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <charconv>

namespace robust {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_word_letter(char letter) {
  return is_digit(letter) || letter == '_' || (letter >= 'a' && letter <= 'z') ||
         (letter >= 'A' && letter <= 'Z');
}

size_t end_of_blank(std::string_view source, size_t at) {
  while (at < source.size()) {
    const std::string_view rest = source.substr(at);
    if (rest[0] == ' ' || (rest[0] >= '\t' && rest[0] <= '\r')) {
      ++at;
    } else if (rest.starts_with("//")) {
      at = source.find('\n', at);
    } else if (rest.starts_with("/*")) {
      at = std::min(source.find("*/", at + 2), source.size()) + 2;
    } else {
      break;
    }
  }
  return at;
}

size_t quoted_size(std::string_view rest, size_t opening) {
  size_t size = opening + 1;
  while (size < rest.size() && rest[size] != rest[opening] && rest[size] != '\n')
    size += rest[size] == '\\' ? 2U : 1U;
  return size + 1;
}

size_t number_size(std::string_view rest) {
  const std::string_view exponents = rest.starts_with("0x") || rest.starts_with("0X") ? "pP" : "eE";
  size_t size = 1;
  for (; size < rest.size(); ++size) {
    const bool is_sign = rest[size] == '+' || rest[size] == '-';
    if (is_sign ? exponents.find(rest[size - 1]) == std::string_view::npos
                : !is_word_letter(rest[size]) && rest[size] != '.') {
      break;
    }
  }
  return size;
}

CToken first_token(std::string_view rest) {
  if (is_digit(rest[0])) return {CToken::Kind::number, rest.substr(0, number_size(rest))};
  const auto letters = static_cast<size_t>(std::ranges::find_if_not(rest, is_word_letter) - rest.begin());
  if (letters <= 2 && letters < rest.size() && (rest[letters] == '"' || rest[letters] == '\'')) {
    return {CToken::Kind::quoted, rest.substr(0, quoted_size(rest, letters))};
  }
  if (letters > 0) return {CToken::Kind::word, rest.substr(0, letters)};
  static constexpr std::array<std::string_view, 10> pairs{
      "->", "=>", "&&", "||", "==", "!=", "<=", ">=", "<<", ">>"};
  const bool is_pair = std::ranges::find(pairs, rest.substr(0, 2)) != pairs.end();
  return {CToken::Kind::mark, rest.substr(0, is_pair ? 2 : 1)};
}

}  // namespace

std::vector<CToken> c_tokens(std::string_view source) {
  std::vector<CToken> tokens;
  tokens.reserve(source.size() / 4 + 2);
  for (size_t at = end_of_blank(source, 0); at < source.size();) {
    tokens.push_back(first_token(source.substr(at)));
    at = end_of_blank(source, at + tokens.back().text.size());
  }
  return tokens;
}

bool is_c_name(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_word_letter);
}

std::vector<CName> c_names(std::string_view source) {
  const std::vector<CToken> tokens = c_tokens(source);
  std::vector<CName> names;
  for (size_t i = 0; i < tokens.size(); ++i) {
    const std::string_view before = i > 0 ? tokens[i - 1].text : "";
    if (tokens[i].kind != CToken::Kind::word || before == "." || before == "->") continue;
    names.push_back({.text = tokens[i].text,
                     .called = i + 1 < tokens.size() && tokens[i + 1].text == "(",
                     .tag = before == "struct" || before == "union" || before == "enum"});
  }
  return names;
}

std::string rename(std::string_view source,
                   const std::function<std::optional<std::string>(const CName&)>& replacement) {
  std::string renamed;
  const char* copied = source.data();
  for (const CName& name : c_names(source)) {
    if (const std::optional<std::string> other = replacement(name)) {
      renamed.append(copied, name.text.begin()).append(*other);
      copied = name.text.data() + name.text.size();
    }
  }
  return renamed.append(copied, source.data() + source.size());
}

std::string c_declaration(std::string_view type, std::string_view name) {
  if (type.find_first_of("([") != std::string_view::npos) return fmt::format("__typeof__({}) {}", type, name);
  return fmt::format("{}{}{}", type, type.ends_with('*') ? "" : " ", name);
}

std::string c_unescaped(std::string_view text) {
  constexpr std::string_view letters = "abfnrtv";
  constexpr std::string_view meanings = "\a\b\f\n\r\t\v";
  std::string bytes;
  for (size_t at = 0; at < text.size();) {
    char byte = text[at++];
    if (byte == '\\' && at < text.size()) {
      const bool is_hex = text[at] == 'x';
      const std::string_view digits = is_hex ? text.substr(at + 1, 2) : text.substr(at, 3);
      unsigned number = 0;
      const char* end = std::from_chars(digits.begin(), digits.end(), number, is_hex ? 16 : 8).ptr;
      if (end != digits.begin()) {
        byte = static_cast<char>(number);
        at = static_cast<size_t>(end - text.begin());
      } else {
        const size_t letter = letters.find(byte = text[at++]);
        if (letter != std::string_view::npos) byte = meanings[letter];
      }
    }
    bytes += byte;
  }
  return bytes;
}

std::vector<std::string> strings_in(std::string_view source) {
  std::vector<std::string> strings;
  for (const CToken& token : c_tokens(source)) {
    const size_t start = token.text.find('"') + 1;
    if (token.kind == CToken::Kind::quoted && token.text.ends_with('"') && start < token.text.size())
      strings.push_back(c_unescaped(token.text.substr(start, token.text.size() - start - 1)));
  }
  return strings;
}

std::optional<std::string> first_string_in(std::string_view source) {
  const std::vector<std::string> strings = strings_in(source);
  return strings.empty() ? std::nullopt : std::optional(strings.front());
}

bool points_to_const(std::string_view type) {
  const std::vector<CToken> tokens = c_tokens(type);
  if (tokens.empty() || tokens.back().text != "*") return false;
  for (auto token = tokens.rbegin() + 1; token != tokens.rend() && token->text != "*"; ++token) {
    if (token->text == "const") return true;
  }
  return false;
}

Sort sort_of(std::string_view type) {
  if (type.find('*') != std::string_view::npos) return Sort::pointer;
  static constexpr std::array<std::string_view, 11> numbers{"char",     "short", "int",     "long",
                                                            "unsigned", "float", "double",  "size_t",
                                                            "ssize_t",  "off_t", "__int128"};
  for (const CToken& token : c_tokens(type)) {
    if (token.text == "bool" || token.text == "_Bool") return Sort::truth;
    if (std::ranges::find(numbers, token.text) != numbers.end()) return Sort::number;
  }
  return Sort::unknown;
}

}  // namespace robust
