#include "injectors/text_template.h"

namespace robust {

std::string filled(std::string_view pattern, const std::map<std::string_view, std::string>& values) {
  std::string text;
  for (size_t start = 0; (start = pattern.find('@')) != std::string_view::npos;) {
    const size_t end = pattern.find('@', start + 1);
    text.append(pattern.substr(0, start)).append(values.at(pattern.substr(start + 1, end - start - 1)));
    pattern.remove_prefix(end + 1);
  }
  return text.append(pattern);
}

}  // namespace robust
