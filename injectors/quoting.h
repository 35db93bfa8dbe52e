// Keeps text as text in the C and the shell scripts that `robust` generates.
#pragma once

#include <span>
#include <string>
#include <string_view>

namespace robust {

std::string c_literal(std::string_view bytes);
std::string c_comment(std::string_view text);  // One line, without its end.
std::string shell_word(std::string_view text);
std::string shell_words(std::span<const std::string> words);

}  // namespace robust
