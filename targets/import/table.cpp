#include "targets/import/table.h"

#include <fmt/format.h>

#include <algorithm>

#include "typevalues/c_text.h"

namespace robust::import {
namespace {

constexpr size_t line_width = 110;

bool is_control(char letter) { return (letter >= 0 && letter < ' ') || letter == 0x7f; }

}  // namespace

std::string toml_list(const std::vector<std::string>& texts) {
  std::vector<std::string> lines(1);
  for (const std::string& text : texts) {
    const std::string item = toml_text(text);
    if (!lines.back().empty() && lines.back().size() + item.size() > line_width - 12) lines.emplace_back();
    lines.back() += (lines.back().empty() ? "" : ", ") + item;
  }
  return lines.size() == 1 ? fmt::format("[{}]", lines[0])
                           : fmt::format("[\n  {},\n]", fmt::join(lines, ",\n  "));
}

std::string toml_key(std::string_view name) { return is_c_name(name) ? std::string(name) : toml_text(name); }

void Table::comment(std::string_view line) {
  std::string text(line);
  std::ranges::replace_if(text, is_control, ' ');
  while (text.size() > line_width) {
    const size_t blank = text.rfind(' ', line_width);
    if (blank == std::string::npos || blank < 4) break;
    text_ += "# " + text.substr(0, blank) + "\n";
    text.replace(0, blank, " ");
  }
  text_ += "# " + text + "\n";
}

void Table::put(std::string_view key, std::string_view toml) { text_ += fmt::format("{} = {}\n", key, toml); }

void Table::list(std::string_view key, const std::vector<std::string>& texts) {
  if (!texts.empty()) put(key, toml_list(texts));
}

}  // namespace robust::import
