// The command line as plain data, from which the manual page and the completions are written.
#pragma once

#include <string>
#include <vector>

namespace robust {

struct ArgumentUsage {
  std::vector<std::string> names;  // "-o" and "--output"; or one without a dash, for a positional argument.
  std::string shown;               // Stands for the value: "FILE", or "auto|fork".
  std::string help;
  bool takes_value = false;
  bool repeats = false;
  bool required = false;

  bool is_option() const { return names.front().starts_with('-'); }
};

struct SubcommandUsage {
  std::string name;
  std::string summary;
  std::vector<ArgumentUsage> arguments;
};

struct Usage {
  std::string version;
  std::vector<SubcommandUsage> subcommands;
};

}  // namespace robust
