#include "harness/command_line.h"

#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <deque>
#include <map>

#include "harness/usage.h"
#include "typevalues/number.h"
#include "typevalues/toml_file.h"

namespace robust {
namespace {

// A number followed by one of `units`, as a multiple of the smallest.
std::uint64_t quantity(const std::string& text, const std::map<std::string, double>& units,
                       const char* example) {
  double number = 0;
  const auto [rest, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  const auto unit = units.find(CLI::detail::to_lower(rest));
  if (error != std::errc() || unit == units.end() || !(number >= 0 && number * unit->second < 1e18)) {
    throw std::runtime_error(fmt::format("\"{}\" is not {}", text, example));
  }
  return static_cast<std::uint64_t>(number * unit->second);
}

[[noreturn]] void refuse_extra(const CLI::App& parser) {
  const std::string extra = parser.remaining().front();
  std::vector<std::string> known;
  for (const CLI::App* subcommand : parser.get_subcommands({})) known.push_back(subcommand->get_name());
  const char* what = extra.starts_with('-') ? "option" : known.empty() ? "argument" : "subcommand";
  for (const CLI::Option* option : parser.get_options()) known.push_back(option->get_name());
  throw std::runtime_error(
      fmt::format("unknown {} \"{}\"{}", what, extra, suggestion(extra.substr(0, extra.find('=')), known)));
}

ArgumentUsage usage_of(const CLI::Option& option) {
  ArgumentUsage usage{.shown = option.get_type_name(),
                      .help = option.get_description(),
                      .takes_value = option.get_items_expected_max() > 0,
                      .repeats = option.get_items_expected_max() > 1,
                      .required = option.get_required()};
  for (const std::string& name : option.get_snames()) usage.names.push_back("-" + name);
  for (const std::string& name : option.get_lnames()) usage.names.push_back("--" + name);
  if (usage.names.empty()) usage.names.push_back(option.get_name());
  return usage;
}

}  // namespace

void Options::flag(const std::string& name, bool& into, const std::string& help) {
  parser_.add_flag(name, into, help);
}

void Options::custom(const std::string& name, const std::string& shown,
                     const std::function<void(const std::string&)>& read, const std::string& help) {
  const auto read_or_refuse = [name, read](const std::string& value) {
    try {
      read(value);
    } catch (const std::runtime_error& error) {
      throw CLI::ValidationError(name, error.what());
    }
  };
  parser_.add_option_function<std::string>(name, read_or_refuse, help)->type_name(shown);
}

void Options::text(const std::string& name, const std::string& shown, std::string& into,
                   const std::string& help) {
  custom(name, shown, [&into](const std::string& value) { into = value; }, help);
}

void Options::optional_text(const std::string& name, const std::string& shown, std::string& into,
                            const std::string& help) {
  text(name, shown, into, help);
  parser_.get_option(name.substr(0, name.find(',')))->expected(0, 1);
}

void Options::choice(const std::string& name, const std::vector<std::string>& choices, std::string& into,
                     const std::string& help) {
  const auto read = [choices, &into](const std::string& value) {
    if (std::ranges::find(choices, value) == choices.end()) {
      throw std::runtime_error(fmt::format("\"{}\" is not one of {}", value, fmt::join(choices, ", ")));
    }
    into = value;
  };
  custom(name, fmt::format("{}", fmt::join(choices, "|")), read, help);
}

void Options::texts(const std::string& name, const std::string& shown, std::vector<std::string>& into,
                    const std::string& help) {
  CLI::Option* option = parser_.add_option(name, into, help)->type_name(shown)->allow_extra_args(false);
  // With extra arguments allowed, CLI11 would read the word "[a,b]" of a command as the two words a and b.
  constexpr int all = CLI::detail::expected_max_vector_size;
  if (!name.starts_with('-')) option->expected(all, all)->take_all();
}

void Options::list(const std::string& name, const std::string& shown, std::vector<std::string>& into,
                   const std::string& help) {
  parser_.add_option(name, into, help)->type_name(shown)->allow_extra_args(false)->delimiter(',');
}

void Options::count(const std::string& name, std::uint64_t& into, const std::string& help) {
  const auto read = [&into](const std::string& value) {
    const auto number = number_in<std::uint64_t>(value);
    if (!number) throw std::runtime_error(fmt::format("\"{}\" is not a whole number of 0 or more", value));
    into = *number;
  };
  custom(name, "N", read, help);
}

void Options::bytes(const std::string& name, std::uint64_t& into, const std::string& help) {
  const auto read = [&into](const std::string& value) {
    std::map<std::string, double> units{{"", 1}};
    double scale = 1;
    for (const std::string prefix : {"k", "m", "g", "t"}) {
      units[prefix] = units[prefix + "b"] = units[prefix + "ib"] = scale *= 1024;
    }
    into = quantity(value, units, "a size, such as 512M or 2G");
  };
  custom(name, "SIZE", read, help);
}

void Options::duration(const std::string& name, std::chrono::milliseconds& into, const std::string& help) {
  const auto read = [&into](const std::string& value) {
    const std::map<std::string, double> units{{"ms", 1},  {"", 1e3},   {"s", 1e3},
                                              {"m", 6e4}, {"h", 36e5}, {"d", 864e5}};
    into = std::chrono::milliseconds(quantity(value, units, "a time, such as 500ms, 30s, 10m or 8h"));
  };
  custom(name, "TIME", read, help);
}

void Options::require(const std::string& name) { parser_.get_option(name)->required(); }

bool Options::was_given(const std::string& name) const { return parser_.count(name) > 0; }

void Options::once_read(const std::function<void()>& step) { parser_.callback(step); }

Usage Options::usage() const {
  const CLI::App& whole = *parser_.get_parent();
  Usage usage{whole.version()};
  for (const CLI::App* subcommand : whole.get_subcommands({})) {
    usage.subcommands.push_back({subcommand->get_name(), subcommand->get_description()});
    for (const CLI::Option* option : subcommand->get_options()) {
      if (option != subcommand->get_help_ptr())
        usage.subcommands.back().arguments.push_back(usage_of(*option));
    }
  }
  return usage;
}

int run_command_line(std::span<const Subcommand> subcommands, const std::string& version, int argc,
                     char** argv) {
  CLI::App parser("Tests how C functions and programs cope with hostile input and failing environments.",
                  "robust");
  parser.set_version_flag("--version", "robust " + version);
  parser.require_subcommand(0, 1);
  std::deque<Options> options;
  std::map<const CLI::App*, Action> actions;
  for (const Subcommand& subcommand : subcommands) {
    CLI::App* own = parser.add_subcommand(subcommand.name, subcommand.summary);
    actions[own] = subcommand.declare(options.emplace_back(*own));
  }
  try {
    parser.parse(argc, argv);
  } catch (const CLI::Success& shown) {
    return parser.exit(shown);
  } catch (const CLI::ExtrasError&) {
    refuse_extra(parser.remaining().empty() ? *parser.get_subcommands().front() : parser);
  }
  if (parser.get_subcommands().empty()) {
    fmt::print(stderr, "{}", parser.help());
    return 2;
  }
  return actions.at(parser.get_subcommands().front())();
}

}  // namespace robust
