#include "injectors/text_template.h"

namespace robust {

std::string filled(std::string_view pattern, const std::map<std::string_view, std::string>& values) {
  std::string text;
  for (size_t start = 0; (start = pattern.find('@')) != std::string_view::npos;) {
    text.append(pattern.substr(0, start));
    pattern.remove_prefix(start + 1);
    const size_t end = pattern.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ_");
    if (end == 0) {
      text += '@';  // As in the shell's "$@".
    } else {
      text.append(values.at(pattern.substr(0, end)));
      pattern.remove_prefix(end + 1);
    }
  }
  return text.append(pattern);
}

std::string replaced(std::string text, std::string_view from, std::string_view to) {
  return text.replace(text.find(from), from.size(), to);
}

}  // namespace robust
