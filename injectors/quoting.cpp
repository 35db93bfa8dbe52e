#include "injectors/quoting.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <charconv>

namespace robust {

std::string c_literal(std::string_view bytes) {
  std::string literal = "\"";
  for (const char byte : bytes) {
    if (byte == '"' || byte == '\\' || byte == '?') {
      literal += {'\\', byte};
    } else if (byte >= ' ' && byte <= '~') {
      literal += byte;
    } else {
      literal += fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
    }
  }
  return literal + '"';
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

std::string c_comment(std::string_view text) {
  std::string line(text);
  std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' '; }, ' ');
  // A backslash at the end, even before blanks, would join the next line to the comment.
  line.erase(line.find_last_not_of("\\ ") + 1);
  return "// " + line;
}

std::string shell_word(std::string_view text) {
  const auto is_plain = [](unsigned char byte) {
    return std::isalnum(byte) != 0 ||
           std::string_view("_-+./,:@").find(static_cast<char>(byte)) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return std::string(text);
  std::string word = "'";
  for (const char byte : text) word += byte == '\'' ? std::string("'\\''") : std::string(1, byte);
  return word + '\'';
}

std::string shell_words(std::span<const std::string> words) {
  std::string line;
  for (const std::string& word : words) line += (line.empty() ? "" : " ") + shell_word(word);
  return line;
}

}  // namespace robust
