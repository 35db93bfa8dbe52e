// Keeps text from targets and users as text on a terminal, and in formats that demand UTF-8.
#pragma once

#include <string>
#include <string_view>

namespace robust {

// The text on one line. Control characters, and bytes that are not UTF-8, are spelt out: \x1b.
std::string terminal_text(std::string_view text);

// The same, but line ends and tabs stay.
std::string terminal_lines(std::string_view text);

}  // namespace robust
