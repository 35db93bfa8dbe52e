// The utilities to fuzz: how each takes its input, and what is known of its language.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace robust {

enum class Way : std::uint8_t {
  file,      // Each @@ in the command is a file. With none, the input is `file`, or else stdin.
  terminal,  // It is typed at a pseudo-terminal.
  argument,  // @@ is the input itself. Where that is a whole word, each line is an argument.
  variable,  // It is the value of `variable`.
};

// What holds for a program whatever its command.
struct Traits {
  std::vector<std::string> grammars;
  std::string obeys;  // Input that matches this POSIX extended expression may be telling it to loop or grow.
  std::vector<std::string> read;  // What it needs outside the system folders.
};

struct Utility {
  std::string name;
  std::vector<std::string> command;
  Way way = Way::file;
  std::string file;
  std::string variable;
  std::vector<std::string> environment;             // NAME=VALUE, for every run.
  std::optional<std::vector<std::string>> options;  // Patterns to add to the command; unset, from --help.
  std::vector<std::string> variables;               // Patterns to add to the environment.
  std::filesystem::path dir;                        // Each run's folder starts as a copy of this.
  std::vector<std::filesystem::path> seeds;
  std::vector<std::string> aliases;  // Other names of the same program.
  Traits traits;
  std::string place;  // Where it is written: "suite.toml:12".
};

// `path` is a file, or a folder of them.
std::vector<Utility> read_catalogue(const std::filesystem::path& path);

// Throws if the command and the way in do not fit together.
void check_way_in(const Utility& utility);

// The entry that is most like a command. `names` are those of its program, before and after following links.
const Utility* entry_like(const std::vector<Utility>& catalogue, const std::vector<std::string>& names,
                          const std::vector<std::string>& command);

// Whether `text` has a match of a POSIX extended regular expression. Throws if that is malformed.
bool has_match(const std::string& expression, std::string_view text);

}  // namespace robust
