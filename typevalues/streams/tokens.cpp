#include "typevalues/streams/tokens.h"

#include <algorithm>
#include <cctype>
#include <set>

namespace robust {
namespace {

constexpr size_t longest_token = 32;

bool is_word_letter(char letter) { return std::isalnum(static_cast<unsigned char>(letter)) != 0; }

// What follows an option in a help text: "=FILE", "[=WHEN]", " NUM" or " <n>" mean that it takes a value.
std::string value_after(std::string_view rest) {
  if (rest.starts_with('=') || rest.starts_with("[=")) return "=<value>";
  if (rest.starts_with('<')) return "<value>";
  if (rest.size() < 3 || rest[0] != ' ') return "";
  const bool is_name = std::isupper(static_cast<unsigned char>(rest[1])) != 0 &&
                       std::islower(static_cast<unsigned char>(rest[2])) == 0;
  return is_name || rest[1] == '<' ? " <value>" : "";
}

}  // namespace

std::vector<std::string> tokens_in(std::string_view data) {
  std::set<std::string_view> tokens;
  size_t start = 0;
  for (size_t end = 0; end < data.size(); ++end) {
    if (data[end] >= ' ' && data[end] <= '~') continue;
    const std::string_view text = data.substr(start, end - start);
    // After other bytes, two or three printable ones are more likely part of a table.
    const size_t shortest = start == 0 || data[start - 1] == '\0' ? 2 : 4;
    if (data[end] == '\0' && text.size() >= shortest && text.size() <= longest_token &&
        std::ranges::count(text, ' ') <= 1 && text.find("%s") == std::string_view::npos) {
      tokens.insert(text);
    }
    start = end + 1;
  }
  return {tokens.begin(), tokens.end()};
}

std::vector<std::string> options_in(std::string_view help) {
  std::set<std::string> options;
  for (size_t at = 0; (at = help.find('-', at)) != std::string_view::npos;) {
    const bool starts_word =
        at == 0 || std::string_view(" \t\n[|,").find(help[at - 1]) != std::string_view::npos;
    size_t end = at;
    while (end < help.size() && (help[end] == '-' || help[end] == '_' || is_word_letter(help[end]))) ++end;
    const std::string name(help.substr(at, end - at));
    const bool is_listed = starts_word && is_word_letter(name.back()) && name.size() <= longest_token &&
                           !name.starts_with("---");
    if (is_listed && name != "--help" && name != "--version" && name != "--usage") {
      const std::string value = value_after(help.substr(end));
      options.insert(name + value);
      // In "-w, --width=N", the short option takes the value too.
      const size_t other = help.substr(end).starts_with(", --") ? help.find_first_of("= \n", end + 2) : end;
      if (other != end && other < help.size() && help[other] == '=' && help[other - 1] != '[') {
        options.erase(name);
        options.insert(name + " <value>");
      }
    }
    at = end;
  }
  return {options.begin(), options.end()};
}

std::vector<std::string> variables_among(const std::vector<std::string>& tokens) {
  std::vector<std::string> variables;
  for (const std::string& token : tokens) {
    // The loader's and the sanitizers' variables would change what is tested, and how.
    const bool is_reserved = token.starts_with("LD_") || token.ends_with("SAN_OPTIONS");
    if (token.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_") == std::string::npos && !is_reserved) {
      variables.push_back(token + "=<value>");
    }
  }
  return variables;
}

}  // namespace robust
