// Keeps text from targets and users as text on a terminal.
#pragma once

#include <string>
#include <string_view>

namespace robust {

// The text on one line, with control characters spelt out.
std::string terminal_text(std::string_view text);

}  // namespace robust
