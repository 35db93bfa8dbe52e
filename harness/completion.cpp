// `robust completion`: writes the script with which a shell completes the command line.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <memory>
#include <sstream>

#include "harness/data_folder.h"
#include "harness/subcommands.h"
#include "harness/usage.h"
#include "injectors/quoting.h"
#include "injectors/text_template.h"
#include "reports/output.h"
#include "sandbox/files.h"

namespace robust {
namespace {

constexpr std::array file_placeholders{"FILE", "PATH", "RESULTS", "LIB", "IMAGE", "PLAN", "SUITE", "HEADER"};

// What to offer for a value, for the scripts' `_robust_offer`: its kind, and then its fixed words. These are
// the alternatives that the help shows in lower case.
std::string offer_for(const ArgumentUsage& argument) {
  std::string kind = "words";
  std::string words;
  const std::string& shown = argument.shown.empty() ? argument.names.front() : argument.shown;
  std::istringstream alternatives(shown.substr(0, shown.find(',')));
  for (std::string each; std::getline(alternatives, each, '|');) {
    const auto is_in_it = [&](const char* placeholder) {
      return each.find(placeholder) != std::string::npos;
    };
    if (std::ranges::any_of(file_placeholders, is_in_it)) kind = "files";
    if (each == "DIR") kind = "folders";
    if (each == "CC" || each == "CMD") kind = "programs";
    if (each.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos)
      words += " " + each;
  }
  return kind + words;
}

std::string bash_branch(const SubcommandUsage& subcommand) {
  std::string options = "--help";
  std::string values;
  std::string positionals;
  std::string rest = "words";
  for (const ArgumentUsage& argument : subcommand.arguments) {
    const std::string offer = shell_word(offer_for(argument));
    if (!argument.is_option()) {
      argument.repeats ? rest = offer : positionals += " " + offer;
      continue;
    }
    options += " " + argument.names.back();
    if (!argument.takes_value) continue;
    for (const std::string& name : argument.names) values += fmt::format(" [{}]={}", name, offer);
  }
  return fmt::format("    {})\n      options='{}'\n      values=({} )\n      positionals=({} ) rest={} ;;\n",
                     subcommand.name, options, values, positionals, rest);
}

std::string bash_script(const Usage& usage, const std::string& pattern) {
  std::string names;
  std::string branches;
  for (const SubcommandUsage& subcommand : usage.subcommands) {
    names += " " + subcommand.name;
    branches += bash_branch(subcommand);
  }
  return filled(pattern, {{"SUBCOMMANDS", names}, {"BRANCHES", branches}});
}

std::string zsh_text(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (std::string_view("[]:\\").find(letter) != std::string_view::npos) escaped += '\\';
    escaped += letter;
  }
  return escaped;
}

// In the notation of zsh's `_arguments`.
std::vector<std::string> zsh_specifications(const ArgumentUsage& argument) {
  const std::string repeats = argument.repeats ? "*" : "";
  const std::string action = "{_robust_offer " + offer_for(argument) + "}";
  if (!argument.is_option()) return {fmt::format("{}:{}:{}", repeats, zsh_text(argument.help), action)};
  std::vector<std::string> specifications;
  for (const std::string& name : argument.names) {
    const char* joint = !argument.takes_value ? "" : name.starts_with("--") ? "=" : "+";
    specifications.push_back(
        fmt::format("{}{}{}[{}]{}", repeats, name, joint, zsh_text(argument.help),
                    argument.takes_value ? fmt::format(":{}:{}", zsh_text(argument.shown), action) : ""));
  }
  return specifications;
}

std::string zsh_script(const Usage& usage, const std::string& pattern) {
  std::string names;
  std::string branches;
  for (const SubcommandUsage& subcommand : usage.subcommands) {
    names += fmt::format("\n    {}", shell_word(subcommand.name + ":" + subcommand.summary));
    branches += fmt::format("    {}) specifications=(", subcommand.name);
    for (const ArgumentUsage& argument : subcommand.arguments) {
      for (const std::string& each : zsh_specifications(argument)) branches += "\n      " + shell_word(each);
    }
    branches += ") ;;\n";
  }
  return filled(pattern, {{"SUBCOMMANDS", names}, {"BRANCHES", branches}});
}

}  // namespace

Action declare_completion(Options& options) {
  const auto shell = std::make_shared<std::string>();
  options.choice("SHELL", {"bash", "zsh"}, *shell, "The shell that will read the script: bash or zsh");
  options.require("SHELL");
  return [shell, &options] {
    const std::string pattern = read_file(data_folder() / "harness/usage" / ("completion." + *shell + ".in"));
    print_text((*shell == "bash" ? bash_script : zsh_script)(options.usage(), pattern));
    return 0;
  };
}

}  // namespace robust
