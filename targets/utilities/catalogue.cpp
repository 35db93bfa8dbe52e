#include "targets/utilities/catalogue.h"

#include <fmt/core.h>
#include <regex.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <stdexcept>

#include "typevalues/streams/grammar.h"
#include "typevalues/toml_file.h"

namespace robust {
namespace {

namespace fs = std::filesystem;

Way way_named(const Toml& name) {
  static const std::map<std::string, Way> ways{
      {"file", Way::file}, {"stdin", Way::file}, {"terminal", Way::terminal}, {"argument", Way::argument}};
  const auto way = ways.find(name.text());
  if (way == ways.end()) name.fail("\"via\" must be \"stdin\", \"file\", \"terminal\" or \"argument\"");
  return way->second;
}

std::vector<std::string> words_of(const Toml& command) {
  if (command.is_array()) return command.texts();
  const std::string text = command.text();
  if (text.find_first_of("'\"\\|<>") != std::string::npos) {
    command.fail("no shell reads the command: write it as a list of words, such as [\"sed\", \"s/a b//\"]");
  }
  std::vector<std::string> words;
  for (size_t at = 0; (at = text.find_first_not_of(" \t\n", at)) != std::string::npos;
       at += words.back().size()) {
    words.push_back(text.substr(at, text.find_first_of(" \t\n", at) - at));
  }
  return words;
}

std::vector<std::string> settings_of(const Toml& entry, const char* key) {
  std::vector<std::string> settings = entry.texts(key);
  for (const std::string& setting : settings) {
    const size_t equals = setting.find('=');
    if (equals == 0 || equals == std::string::npos) entry.at(key).fail("write each variable as NAME=VALUE");
  }
  return settings;
}

Utility read_utility(const Toml& entry, const fs::path& folder) {
  entry.allow_only({"command", "via", "file", "variable", "environment", "options", "variables", "seeds",
                    "dir", "aliases", "grammars", "obeys", "read"});
  Utility utility{.name = entry.key(), .command = words_of(entry.at("command")), .place = entry.place()};
  if (utility.command.empty()) entry.at("command").fail("the command is empty");
  std::string& program = utility.command.front();
  if (program.find('/') != std::string::npos) program = (folder / program).lexically_normal();
  utility.file = entry.text("file", "");
  utility.variable = entry.text("variable", "");
  if (!utility.variable.empty()) utility.way = Way::variable;
  if (const auto via = entry.find("via")) utility.way = way_named(*via);
  utility.environment = settings_of(entry, "environment");
  utility.variables = settings_of(entry, "variables");
  if (entry.find("options")) utility.options = entry.texts("options");
  for (const std::string& seed : entry.texts("seeds")) utility.seeds.push_back(folder / seed);
  if (const auto dir = entry.find("dir")) utility.dir = folder / dir->text();
  utility.aliases = entry.texts("aliases");
  for (const std::string& grammar : entry.texts("grammars")) {
    utility.traits.grammars.push_back(names_toml_file(grammar) ? (folder / grammar).string() : grammar);
  }
  utility.traits.obeys = entry.text("obeys", "");
  for (const std::string& path : entry.texts("read")) utility.traits.read.push_back(folder / path);
  try {
    has_match(utility.traits.obeys, "");
    check_way_in(utility);
  } catch (const std::runtime_error& error) {
    entry.fail(error.what());
  }
  return utility;
}

}  // namespace

std::vector<Utility> read_catalogue(const fs::path& path) {
  std::vector<Utility> catalogue;
  for (const fs::path& file : fs::is_directory(path) ? toml_files_in(path) : std::vector{path}) {
    for (const Toml& entry : Toml::read(file).items()) {
      if (std::ranges::count(catalogue, entry.key(), &Utility::name) > 0) {
        entry.fail(fmt::format("\"{}\" is in the catalogue twice", entry.key()));
      }
      catalogue.push_back(read_utility(entry, fs::absolute(file).parent_path()));
    }
  }
  if (catalogue.empty()) throw std::runtime_error(path.string() + ": there is no utility in it");
  return catalogue;
}

void check_way_in(const Utility& utility) {
  const auto marks =
      std::count_if(utility.command.begin() + 1, utility.command.end(),
                    [](const std::string& word) { return word.find("@@") != std::string::npos; });
  const auto require = [](bool holds, const char* message) {
    if (!holds) throw std::runtime_error(message);
  };
  require(utility.variable.empty() == (utility.way != Way::variable) &&
              (utility.file.empty() || utility.way == Way::file),
          "the input can go only one way: to a file, a terminal, an argument or a variable");
  require(utility.variable.find('=') == std::string::npos, "name the variable without a value");
  require(utility.way != Way::argument || marks == 1, "one @@ must show which argument is the input");
  require(marks == 0 || utility.way == Way::file || utility.way == Way::argument,
          "@@ stands for a file, but the input goes another way");
  require(marks <= (utility.file.empty() ? 2 : 1),
          "@@ can stand for two files, or for one with a fixed name");
  require(utility.file.find('/') == std::string::npos && utility.file != "." && utility.file != "..",
          "the input file's name must be a plain name, without a folder");
}

const Utility* entry_like(const std::vector<Utility>& catalogue, const std::vector<std::string>& names,
                          const std::vector<std::string>& command) {
  const Utility* best = nullptr;
  long best_score = 0;
  for (const Utility& entry : catalogue) {
    const std::string program = fs::path(entry.command.front()).filename();
    const auto is_called = [&](const std::string& name) {
      return name == program || std::ranges::count(entry.aliases, name) > 0;
    };
    if (std::ranges::none_of(names, is_called)) continue;
    long score = 0;
    for (const std::string& word : entry.command) {
      if (word.starts_with('-')) score += std::ranges::count(command, word) > 0 ? 2 : -1;
    }
    if (best != nullptr && score <= best_score) continue;
    best = &entry;
    best_score = score;
  }
  return best;
}

bool has_match(const std::string& expression, std::string_view text) {
  regex_t compiled;
  if (const int error = regcomp(&compiled, expression.c_str(), REG_EXTENDED | REG_NOSUB | REG_NEWLINE)) {
    std::array<char, 200> message{};
    regerror(error, &compiled, message.data(), message.size());
    throw std::runtime_error(fmt::format("\"{}\" is no regular expression: {}", expression, message.data()));
  }
  const std::unique_ptr<regex_t, decltype(&regfree)> owner(&compiled, regfree);
  // Most languages skip a NUL, even inside a word.
  std::string without_nul(text);
  std::erase(without_nul, '\0');
  return regexec(&compiled, without_nul.c_str(), 0, nullptr, 0) == 0;
}

}  // namespace robust
