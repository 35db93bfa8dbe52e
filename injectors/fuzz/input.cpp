#include "injectors/fuzz/input.h"

#include <fmt/core.h>

#include <charconv>
#include <stdexcept>

namespace robust {
namespace {

void pack(std::string& text, const std::vector<std::string>& words) {
  text += fmt::format("{} ", words.size());
  for (const std::string& word : words) text += fmt::format("{} {}", word.size(), word);
}

size_t take_count(std::string_view& text) {
  size_t count = 0;
  const auto digits =
      static_cast<size_t>(std::from_chars(text.begin(), text.end(), count).ptr - text.begin());
  if (digits == 0 || digits == text.size() || count > text.size() - digits - 1) {
    throw std::runtime_error("an input in the results file is damaged");
  }
  text.remove_prefix(digits + 1);
  return count;
}

std::vector<std::string> take_words(std::string_view& text) {
  std::vector<std::string> words(take_count(text));
  for (std::string& word : words) {
    const size_t size = take_count(text);
    word = text.substr(0, size);
    text.remove_prefix(size);
  }
  return words;
}

}  // namespace

std::string packed(const Input& input) {
  std::string text;
  pack(text, {input.bytes});
  pack(text, input.variables);
  for (const std::vector<std::string>& option : input.options) pack(text, option);
  return text;
}

Input unpacked(std::string_view text) {
  Input input;
  for (const std::string& bytes : take_words(text)) input.bytes = bytes;
  input.variables = take_words(text);
  while (!text.empty()) input.options.push_back(take_words(text));
  return input;
}

}  // namespace robust
