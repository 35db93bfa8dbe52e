// Words and options that a program is likely to know, taken from the program itself.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace robust {

// The short C strings in a program's data, sorted and each once.
std::vector<std::string> tokens_in(std::string_view data);

// The options that a help text lists, as patterns of the grammar "values": "-n", "--width=<value>".
std::vector<std::string> options_in(std::string_view help);

// Those of a program's tokens that look like names of environment variables, as patterns: "COLUMNS=<value>".
std::vector<std::string> variables_among(const std::vector<std::string>& tokens);

}  // namespace robust
