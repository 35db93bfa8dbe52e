#include "reports/terminal_text.h"

#include <fmt/core.h>

#include <array>
#include <bit>

namespace robust {
namespace {

bool is_printable(char32_t code) {
  const auto within = [code](char32_t first, char32_t last) { return code >= first && code <= last; };
  const bool reorders_text = within(0x202a, 0x202e) || within(0x2066, 0x2069);
  const bool is_no_character = within(0xd800, 0xdfff) || within(0xfffe, 0xffff) || code > 0x10ffff;
  return code >= ' ' && !within(0x7f, 0x9f) && !reorders_text && !is_no_character;
}

// The length of the printable character that the text starts with, or 0.
size_t printable_length(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  const auto length = static_cast<size_t>(std::countl_one(first));
  if (length == 0) return is_printable(first) ? 1 : 0;
  if (length == 1 || length > 4 || length > text.size()) return 0;
  char32_t code = first & (0x7fU >> length);
  for (const char byte : text.substr(1, length - 1)) {
    if ((byte & 0xc0) != 0x80) return 0;
    code = code << 6 | static_cast<char32_t>(byte & 0x3f);
  }
  constexpr std::array<char32_t, 5> least_of_length{0, 0, 0x80, 0x800, 0x10000};
  return code >= least_of_length.at(length) && is_printable(code) ? length : 0;
}

std::string spelt_out(std::string_view text, std::string_view kept) {
  std::string shown;
  size_t start = 0;
  for (size_t at = 0; at < text.size();) {
    if (const size_t length = printable_length(text.substr(at)); length > 0) {
      at += length;
    } else if (kept.find(text[at]) != std::string_view::npos) {
      ++at;
    } else {
      shown += text.substr(start, at - start);
      shown += fmt::format("\\x{:02x}", static_cast<unsigned char>(text[at]));
      start = ++at;
    }
  }
  return shown += text.substr(start);
}

}  // namespace

std::string terminal_text(std::string_view text) { return spelt_out(text, ""); }

std::string terminal_lines(std::string_view text) { return spelt_out(text, "\n\t"); }

}  // namespace robust
