// `robust manual`: writes the manual page.
#include <fmt/format.h>

#include "harness/data_folder.h"
#include "harness/subcommands.h"
#include "harness/usage.h"
#include "injectors/text_template.h"
#include "reports/output.h"
#include "sandbox/files.h"

namespace robust {
namespace {

// What stands between backticks is set in bold.
std::string roff(std::string_view text) {
  std::string escaped = text.starts_with('.') ? "\\&" : "";
  bool is_bold = false;
  for (const char letter : text) {
    switch (letter) {
      case '\\': escaped += "\\e"; break;
      case '-': escaped += "\\-"; break;
      case '\'': escaped += "\\(aq"; break;
      case '`':
        is_bold = !is_bold;
        escaped += is_bold ? "\\fB" : "\\fR";
        break;
      default: escaped += letter;
    }
  }
  return escaped;
}

std::string heading(const ArgumentUsage& argument) {
  std::string text = fmt::format("\\f{}{}\\fR", argument.is_option() ? 'B' : 'I',
                                 roff(fmt::format("{}", fmt::join(argument.names, ", "))));
  if (argument.is_option() && argument.takes_value) text += fmt::format(" \\fI{}\\fR", roff(argument.shown));
  return text;
}

std::string synopsis(const SubcommandUsage& subcommand) {
  std::string options;
  std::string required;
  for (const ArgumentUsage& argument : subcommand.arguments) {
    if (argument.is_option() && !argument.required) {
      options = " [\\fIOPTION\\fR...]";
      continue;
    }
    const std::string words = heading(argument) + (argument.repeats ? "..." : "");
    required += argument.required ? " " + words : " [" + words + "]";
  }
  return fmt::format("\\fBrobust {}\\fR{}{}\n", subcommand.name, options, required);
}

std::string manual(const Usage& usage) {
  std::vector<std::string> synopses;
  std::string sections;
  for (const SubcommandUsage& subcommand : usage.subcommands) {
    synopses.push_back(synopsis(subcommand));
    sections += fmt::format(".SS robust {}\n{}.\n", subcommand.name, roff(subcommand.summary));
    for (const ArgumentUsage& argument : subcommand.arguments) {
      sections += fmt::format(".TP\n{}\n{}.{}\n", heading(argument), roff(argument.help),
                              argument.is_option() && argument.repeats ? " Can be repeated." : "");
    }
  }
  return filled(read_file(data_folder() / "harness/usage/robust.1.in"),
                {{"VERSION", usage.version},
                 {"SYNOPSES", fmt::format("{}", fmt::join(synopses, ".br\n"))},
                 {"SUBCOMMANDS", sections}});
}

}  // namespace

Action declare_manual(Options& options) {
  return [&options] {
    print_text(manual(options.usage()));
    return 0;
  };
}

}  // namespace robust
