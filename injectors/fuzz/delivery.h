// The command, environment and files that an input becomes.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "injectors/fuzz/fixtures.h"
#include "injectors/fuzz/input.h"
#include "sandbox/program.h"
#include "targets/utilities/catalogue.h"

namespace robust {

// Between the parts of an input that is two files. One that lacks it is cut in the middle.
inline constexpr std::string_view file_separator = "\n--8<--\n";

inline constexpr const char* run_folder = "/work";

// All that is the same for every run of a program.
struct Stage {
  Utility utility;
  Program program;
  std::filesystem::path system_root = "/";
  std::vector<Visible> visible;
  std::vector<std::string> environment;
  std::vector<std::string> passed_on;  // Names of the user's own variables, whose values may be secret.
  std::vector<Fixture> fixtures;
  std::uint64_t memory = 0;
  std::vector<std::string> build;  // If the program was built from source, the command, without its output.
};

// `more` is joined with colons. What the environment has already comes last, and so wins.
void add_sanitizer_options(std::vector<std::string>& environment, const std::string& more);

// `settings` are NAME=VALUE, and a later one replaces an earlier one.
std::vector<std::string> run_environment(const Program& program, const std::vector<std::string>& settings);

struct Invocation {
  std::vector<std::string> arguments;
  std::vector<std::string> environment;
  std::vector<std::string> files;  // With none, the input goes to stdin or to the terminal.
  bool terminal = false;

  bool operator==(const Invocation&) const = default;
};
Invocation invocation_of(const Stage& stage, const Input& input);

// The content of stdin or the first file, and of the second.
std::pair<std::string_view, std::string_view> contents_of(const Stage& stage, const Input& input);

bool is_in_command(const Utility& utility);  // Whether its input is an argument or a variable.
size_t count_files(const Utility& utility);
size_t largest_input(const Utility& utility);

}  // namespace robust
