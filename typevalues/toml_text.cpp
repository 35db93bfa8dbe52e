#include "typevalues/toml_text.h"

#include <fmt/core.h>

#include <algorithm>

namespace robust {
namespace {

bool is_control(char letter) { return static_cast<unsigned char>(letter) < 0x20 || letter == 0x7f; }

}  // namespace

std::string toml_text(std::string_view text) {
  const auto is_plain = [&](std::string_view allowed) {
    return std::ranges::none_of(text, [&](char letter) {
      return is_control(letter) && allowed.find(letter) == std::string_view::npos;
    });
  };
  if (is_plain("") && text.find_first_of("\"\\") != std::string_view::npos &&
      text.find('\'') == std::string_view::npos)
    return fmt::format("'{}'", text);
  if (is_plain("\n") && text.ends_with('\n') && text.find("'''") == std::string_view::npos)
    return fmt::format("'''\n{}'''", text);
  std::string quoted = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') quoted += '\\';
    quoted += is_control(letter) ? fmt::format("\\u{:04x}", int{letter}) : std::string(1, letter);
  }
  return quoted + '"';
}

}  // namespace robust
