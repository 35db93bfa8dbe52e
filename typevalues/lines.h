#pragma once

#include <algorithm>
#include <string_view>
#include <vector>

namespace robust {

// Without their newlines. The last need not have one.
template <typename Line = std::string_view>
std::vector<Line> lines_of(std::string_view text) {
  std::vector<Line> lines;
  while (!text.empty()) {
    const size_t end = std::min(text.find('\n'), text.size());
    lines.emplace_back(text.substr(0, end));
    text.remove_prefix(std::min(end + 1, text.size()));
  }
  return lines;
}

}  // namespace robust
