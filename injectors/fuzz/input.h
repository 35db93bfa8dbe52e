// What a fuzzed program is given in one run.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace robust {

struct Input {
  std::string bytes;
  std::vector<std::vector<std::string>> options;  // The words of each. They follow the program's name.
  std::vector<std::string> variables;             // NAME=VALUE

  bool operator==(const Input&) const = default;
};

// As one string, for the results file. unpacked() throws if that is damaged.
std::string packed(const Input& input);
Input unpacked(std::string_view text);

}  // namespace robust
