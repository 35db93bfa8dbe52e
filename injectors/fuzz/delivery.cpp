#include "injectors/fuzz/delivery.h"

#include <fmt/core.h>

#include <algorithm>

#include "typevalues/lines.h"

namespace robust {
namespace {

std::string without_nul(std::string text) {
  std::erase(text, '\0');
  return text;
}

void set(std::vector<std::string>& environment, const std::string& setting) {
  const std::string name = setting.substr(0, setting.find('=') + 1);
  std::erase_if(environment, [&name](const std::string& other) { return other.starts_with(name); });
  environment.push_back(without_nul(setting));
}

// "@@.c" is the file input.c.
std::string with_file(const Utility& utility, std::string word, size_t mark,
                      std::vector<std::string>& files) {
  const size_t after = mark + 2;
  const size_t end =
      word[after] != '.' ? after : std::min(word.find_first_of(" \t\n\"';|&<>),/", after), word.size());
  const std::string name = (files.empty() ? "input" : "second") + word.substr(after, end - after);
  files.push_back(utility.file.empty() ? name : utility.file);
  return word.replace(mark, end - mark, files.back());
}

}  // namespace

// A report must end in a signal, for its stack to be seen. Leaks are no Abort, and cannot be looked for under
// ptrace. A refused allocation is the program's to handle, as it is without the sanitizer.
void add_sanitizer_options(std::vector<std::string>& environment, const std::string& more) {
  for (const std::string name : {"ASAN_OPTIONS=", "UBSAN_OPTIONS=", "MSAN_OPTIONS=", "TSAN_OPTIONS="}) {
    std::string setting =
        name + "abort_on_error=1:halt_on_error=1:detect_leaks=0:symbolize=0:allocator_may_return_null=1";
    if (!more.empty()) setting += ":" + more;
    for (const std::string& given : environment) {
      if (given.starts_with(name)) setting += ":" + given.substr(name.size());
    }
    set(environment, setting);
  }
}

std::vector<std::string> run_environment(const Program& program, const std::vector<std::string>& settings) {
  std::vector<std::string> environment{"PATH=" + program.search_path, fmt::format("HOME={}", run_folder),
                                       "TMPDIR=/tmp", "LANG=C.UTF-8", "TERM=xterm"};
  for (const std::string& setting : settings) set(environment, setting);
  add_sanitizer_options(environment, "");
  return environment;
}

Invocation invocation_of(const Stage& stage, const Input& input) {
  const Utility& utility = stage.utility;
  Invocation invocation{{stage.program.path}, stage.environment, {}, utility.way == Way::terminal};
  for (const std::vector<std::string>& option : input.options) {
    for (const std::string& word : option) invocation.arguments.push_back(without_nul(word));
  }
  for (std::string word : std::span(utility.command).subspan(1)) {
    const size_t mark = word.find("@@");
    if (mark == std::string::npos) {
      invocation.arguments.push_back(std::move(word));
    } else if (utility.way == Way::file) {
      invocation.arguments.push_back(with_file(utility, word, mark, invocation.files));
    } else if (word == "@@") {
      for (std::string& line : lines_of<std::string>(input.bytes))
        invocation.arguments.push_back(without_nul(std::move(line)));
    } else {
      invocation.arguments.push_back(word.replace(mark, 2, without_nul(input.bytes)));
    }
  }
  if (invocation.files.empty() && !utility.file.empty()) invocation.files.push_back(utility.file);
  for (const std::string& variable : input.variables) set(invocation.environment, variable);
  if (utility.way == Way::variable) set(invocation.environment, utility.variable + "=" + input.bytes);
  return invocation;
}

std::pair<std::string_view, std::string_view> contents_of(const Stage& stage, const Input& input) {
  const std::string_view bytes = input.bytes;
  if (is_in_command(stage.utility)) return {};
  if (count_files(stage.utility) < 2) return {bytes, {}};
  const size_t separator = bytes.find(file_separator);
  if (separator == std::string_view::npos)
    return {bytes.substr(0, bytes.size() / 2), bytes.substr(bytes.size() / 2)};
  return {bytes.substr(0, separator), bytes.substr(separator + file_separator.size())};
}

bool is_in_command(const Utility& utility) {
  return utility.way == Way::argument || utility.way == Way::variable;
}

size_t count_files(const Utility& utility) {
  if (utility.way != Way::file) return 0;
  if (!utility.file.empty()) return 1;
  return static_cast<size_t>(
      std::count_if(utility.command.begin() + 1, utility.command.end(),
                    [](const std::string& word) { return word.find("@@") != std::string::npos; }));
}

size_t largest_input(const Utility& utility) {
  // Linux takes no more than 128 KiB in one argument or variable.
  return utility.way == Way::file ? 100'000'000 : 100'000;
}

}  // namespace robust
