#include "injectors/calls/toolchain.h"

#include <stdexcept>

namespace robust {

std::vector<std::string> split_words(const std::string& text) {
  std::vector<std::string> words;
  bool in_word = false;
  char quote = 0;
  for (size_t i = 0; i < text.size(); ++i) {
    const char letter = text[i];
    if (quote == 0 && (letter == ' ' || letter == '\t' || letter == '\n')) {
      in_word = false;
      continue;
    }
    if (!in_word) words.emplace_back();
    in_word = true;
    if (letter == quote) {
      quote = 0;
    } else if (quote == 0 && (letter == '\'' || letter == '"')) {
      quote = letter;
    } else {
      words.back() += letter == '\\' && quote != '\'' && i + 1 < text.size() ? text[++i] : letter;
    }
  }
  if (quote != 0) throw std::runtime_error("a quote is not closed in: " + text);
  return words;
}

std::vector<std::string> link_words(const std::string& library) {
  if (!library.starts_with('/')) return {"-l" + library};
  return {library, "-Xlinker", "-rpath", "-Xlinker", std::filesystem::path(library).parent_path()};
}

}  // namespace robust
