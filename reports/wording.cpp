#include "reports/wording.h"

#include <fmt/core.h>

#include <algorithm>

#include "classifiers/explanation.h"
#include "reports/terminal_text.h"

namespace robust {
namespace {

bool starts_character(char byte) { return (byte & 0xc0) != 0x80; }
size_t width_of(std::string_view text) {
  return static_cast<size_t>(std::ranges::count_if(text, starts_character));
}
bool is_number(std::string_view cell) {
  return cell.find_first_not_of("0123456789,.%-") == std::string_view::npos;
}

}  // namespace

std::string with_commas(std::uint64_t number) {
  return number < 1000 ? std::to_string(number)
                       : fmt::format("{},{:03}", with_commas(number / 1000), number % 1000);
}

std::string counted(std::uint64_t number, std::string_view noun) {
  if (number != 1 && noun.ends_with("ty"))
    return fmt::format("{} {}ies", with_commas(number), noun.substr(0, noun.size() - 1));
  return fmt::format("{} {}{}", with_commas(number), noun, number == 1 ? "" : "s");
}

std::string percent(double share) {
  return share > 0 && share < 0.0005 ? fmt::format("{:.3f}%", std::max(share * 100, 0.001))
                                     : fmt::format("{:.1f}%", share * 100);
}

std::string listed(const std::vector<std::string>& names, size_t most) {
  std::string text;
  for (size_t at = 0; at < std::min(most, names.size()); ++at) text += (at == 0 ? "" : ", ") + names[at];
  return names.size() > most ? fmt::format("{} and {} more", text, with_commas(names.size() - most)) : text;
}

std::string shortened(std::string_view text, size_t width) {
  if (width_of(text) <= width) return std::string(text);
  size_t end = std::max<size_t>(width, 3) - 3;
  while (end > 0 && !starts_character(text[end])) --end;
  return std::string(text.substr(0, end)) + "...";
}

std::string markup_text(std::string_view text) {
  std::string escaped;
  for (const char byte : terminal_lines(text)) {
    switch (byte) {
      case '&': escaped += "&amp;"; break;
      case '<': escaped += "&lt;"; break;
      case '>': escaped += "&gt;"; break;
      case '"': escaped += "&quot;"; break;
      default: escaped += byte;
    }
  }
  return escaped;
}

std::string when_phrase(std::string_view when) {
  if (when.empty()) return "";
  return when == always ? " in every case" : " when " + std::string(when);
}

std::string headline(const Finding& finding) {
  const std::string place = finding.when.empty() && !finding.site.empty() ? " in " + finding.site : "";
  return fmt::format("{}: {}{}{}", finding.target, name_of(finding.graded), when_phrase(finding.when), place);
}

std::string_view target_noun(const RunDescription& run) {
  // Only a runner tells the C library.
  return run.job == "run" || (run.job == "fuzz" && !run.system.libc.empty()) ? "function" : "program";
}

std::string system_phrase(const System& system) {
  std::vector<std::string> parts;
  if (!system.libc.empty()) parts.push_back(system.libc);
  if (!system.kernel.empty()) parts.push_back("kernel " + system.kernel);
  if (!system.arch.empty()) parts.push_back(system.arch);
  if (!system.sandbox.empty()) parts.push_back("sandbox: " + system.sandbox);
  return listed(parts, parts.size());
}

std::string text_table(const std::vector<std::vector<std::string>>& rows) {
  std::vector<size_t> widths;
  std::vector<bool> numeric;
  for (const std::vector<std::string>& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    numeric.resize(widths.size(), true);
    for (size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], width_of(terminal_text(row[column])));
      const bool may_be_heading = &row == &rows.front() && rows.size() > 1;
      if (!may_be_heading && !is_number(row[column])) numeric[column] = false;
    }
  }
  std::string text;
  for (const std::vector<std::string>& row : rows) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column) {
      const std::string cell = terminal_text(row[column]);
      const std::string padding(widths[column] - width_of(cell), ' ');
      line += "  " + (numeric[column] ? padding + cell : cell + padding);
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

}  // namespace robust
