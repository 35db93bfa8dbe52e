#include "targets/suite.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "targets/machines/binding.h"
#include "targets/machines/handles.h"
#include "targets/machines/reader.h"
#include "targets/selection.h"

namespace robust {
namespace {

namespace fs = std::filesystem;

void define(std::map<std::string, Toml>& known, const Toml& table, std::string_view what) {
  const auto [entry, is_new] = known.try_emplace(table.key(), table);
  if (!is_new)
    table.fail(fmt::format("{} \"{}\" is already defined at {}", what, table.key(), entry->second.place()));
}

}  // namespace

std::vector<std::string> Suite::built_in() { return {"posix"}; }

const std::vector<std::string>& Suite::file_keys() {
  static const std::vector<std::string> keys{
      "header", "headers", "include_first", "include_folders", "defines", "libraries", "support",  "code",
      "setup",  "skip",    "standard",      "group",           "each",    "type",      "property", "machine"};
  return keys;
}

Suite::Suite(const std::string& name, const std::string& profile, const fs::path& data)
    : profile_(read_profile(profile, data / "targets/profiles")) {
  const std::vector<std::string> known = built_in();
  const bool is_built_in = std::ranges::find(known, name) != known.end();
  if (!is_built_in && !fs::exists(name) && !names_toml_file(name)) {
    throw std::runtime_error(fmt::format("unknown suite \"{}\"{}: name {} or a .toml file", name,
                                         suggestion(name, known), fmt::join(known, ", ")));
  }
  support_.load_folder(data / "typevalues/c");
  for (const fs::path& file : toml_files_in(data / "typevalues")) {
    dictionary_.add_file(Toml::read(file));
    files_.push_back(file);
  }

  std::vector<fs::path> folders{data / "targets/posix", data / "targets/import/groups"};
  folders.insert(folders.end(), profile_.adds.begin(), profile_.adds.end());
  std::vector<Toml> suite_files;
  for (const fs::path& folder : folders) {
    support_.load_folder(folder / "c");
    for (const fs::path& file : toml_files_in(folder)) suite_files.push_back(read_definitions(file));
  }
  if (!is_built_in) {
    suite_files.clear();
    // The profile speaks of the system's functions, which a suite's own of the same name need not match.
    std::erase_if(profile_.deviations, [&](const Deviation& deviation) {
      return deviation.entry.place().starts_with(data.string());
    });
    for (const fs::path& file : fs::is_directory(name) ? toml_files_in(name) : std::vector<fs::path>{name}) {
      suite_files.push_back(read_definitions(file));
      read_compiler_options(suite_files.back());
    }
  }
  for (const Toml& file : suite_files) add_functions(file);
  if (functions_.empty() && own_machines_.empty())
    throw std::runtime_error(fmt::format("{} has no function to test", name));
}

Toml Suite::read_definitions(const fs::path& path) {
  Toml file = Toml::read(path);
  const auto is_same = [&](const fs::path& other) {
    return other.filename() == path.filename() && fs::equivalent(other, path);
  };
  if (std::ranges::any_of(files_, is_same)) return file;
  files_.push_back(path);
  for (const std::string& support : file.texts("support"))
    support_.load((path.parent_path() / support).lexically_normal());
  for (const Toml& group : file.items("group")) define(groups_, group, "group");
  for (const Toml& family : file.items("each")) define(families_, family, "family");
  std::vector<std::string> headers = file.texts("headers");
  if (const std::optional<Toml> header = file.find("header")) headers.push_back(header->text());
  for (const std::string& first : file.texts("include_first")) headers.push_back(first);
  for (const Toml& code : file.items("code")) support_.add(code.text(), path, code.line(), headers);
  for (const Toml& machine : file.items("machine")) {
    const auto [entry, is_new] =
        machines_.try_emplace(machine.key(), WrittenFunction{machine, file, "", machine_prefix});
    if (!is_new)
      machine.fail(
          fmt::format("machine \"{}\" is already defined at {}", machine.key(), entry->second.table.place()));
  }
  for (const Toml& type : file.items("type")) dictionary_.add_type(type, headers);
  return file;
}

void Suite::read_compiler_options(const Toml& file) {
  const auto add = [&](const std::string& option) {
    if (std::ranges::count(cflags_, option) == 0) cflags_.push_back(option);
  };
  const fs::path own = fs::absolute(file.folder() / ".").parent_path();
  for (const std::string& folder : file.texts("include_folders"))
    add("-I" + (own / folder).lexically_normal().string());
  add("-I" + own.string());
  for (const std::string& definition : file.texts("defines")) {
    if (!is_c_name(definition.substr(0, definition.find_first_of("=("))))
      file.at("defines").fail(fmt::format("\"{}\" is neither NAME nor NAME=VALUE", definition));
    add("-D" + definition);
  }
}

void Suite::add_functions(const Toml& file) {
  for (const std::string& glob : file.texts("skip")) skipped_.push_back(glob);
  for (const Toml& table : file.items()) {
    if (std::ranges::find(file_keys(), table.key()) != file_keys().end()) continue;
    if (!table.is_table())
      table.fail(fmt::format("unknown key \"{}\"{}", table.key(), suggestion(table.key(), file_keys())));
    add_family({table, file});
  }
  for (const Toml& table : file.items("property")) add_family({table, file, "", property_prefix});
  for (const Toml& table : file.items("machine")) own_machines_.push_back(table.key());
}

std::vector<Toml> Suite::members_of(const Toml& table) const {
  std::optional<Toml> each = table.find("each");
  if (!each) return {table};
  if (each->is_text()) {
    const auto family = families_.find(each->text());
    if (family == families_.end())
      each->fail(
          fmt::format("unknown family \"{}\"{}", each->text(), suggestion(each->text(), keys_of(families_))));
    each = family->second;
  }
  std::vector<Toml> members;
  for (const Toml& member : each->items()) {
    std::map<std::string, std::string> replacements;
    for (const Toml& item : member.items())
      replacements[item.key()] = item.is_text() ? item.text() : std::to_string(item.integer());
    members.push_back(table.with(replacements));
  }
  return members;
}

void Suite::add_family(const WrittenFunction& written) {
  WrittenFunction filled = written;
  for (const Toml& member : members_of(written.table)) {
    filled.table = member;
    // A name such as "{name}" does not tell one family from another; its first member does.
    if (filled.family.empty() && member.find("each")) filled.family = filled.name();
    add_function(filled);
  }
}

void Suite::add_function(WrittenFunction written) {
  const auto [entry, is_new] = numbers_.try_emplace(written.name(), functions_.size());
  if (!is_new) {
    written.table.fail(fmt::format("\"{}\" is already defined at {}", entry->first,
                                   functions_[entry->second].table.place()));
  }
  functions_.push_back(std::move(written));
}

std::vector<Contract> Suite::contracts(const std::vector<std::string>& globs) {
  return matching(globs, false);
}

std::vector<Contract> Suite::contracts_and_properties(const std::vector<std::string>& globs) {
  return matching(globs, true);
}

std::vector<Contract> Suite::matching(const std::vector<std::string>& globs, bool with_properties) {
  std::vector<std::string> names;
  for (const WrittenFunction& written : functions_) {
    if (!with_properties && is_property(written.name())) continue;
    names.push_back(written.function());
    if (names.back() != written.name()) names.push_back(written.name());
  }
  const size_t functions = names.size();
  if (with_properties) std::ranges::copy(machine_names(), std::back_inserter(names));
  require_matches(globs, names, "function");
  std::vector<Contract> chosen;
  for (const WrittenFunction& written : functions_) {
    const auto is_among = [&](const std::vector<std::string>& some) {
      return matches_any(some, written.function()) || matches_any(some, written.name());
    };
    if ((globs.empty() || is_among(globs)) && !is_among(skipped_)) {
      chosen.push_back(read_contract(written, {dictionary_, support_, groups_, profile_.deviations}));
    }
  }
  const bool has_machine = std::ranges::any_of(
      std::span(names).subspan(functions), [&](const std::string& name) { return is_chosen(globs, name); });
  if (chosen.empty() && !has_machine)
    throw std::runtime_error("the suite's \"skip\" leaves no function to test");
  return chosen;
}

bool Suite::is_chosen(const std::vector<std::string>& globs, const std::string& name) const {
  return (globs.empty() || matches_any(globs, name)) && !matches_any(skipped_, name);
}

// The built-in suite, which alone has no options for the compiler, writes out the machines of its handles.
const std::vector<Machine>& Suite::derived_machines() {
  if (derived_machines_) return *derived_machines_;
  const auto creates = [](const WrittenFunction& written) {
    return written.table.find("creates").has_value();
  };
  derived_machines_ = std::make_shared<std::vector<Machine>>();
  if (!cflags_.empty() && std::ranges::any_of(functions_, creates))
    *derived_machines_ = handle_machines(contracts({}), support_);
  std::erase_if(*derived_machines_, [&](const Machine& machine) {
    return std::ranges::count(own_machines_, machine.name.substr(machine_prefix.size())) > 0;
  });
  return *derived_machines_;
}

std::vector<std::string> Suite::machine_names() {
  std::vector<std::string> names;
  names.reserve(own_machines_.size());
  for (const std::string& own : own_machines_) names.push_back(std::string(machine_prefix) + own);
  for (const Machine& machine : derived_machines()) names.push_back(machine.name);
  return names;
}

std::vector<Machine> Suite::machines(const std::vector<std::string>& globs) {
  const ContractContext contracts{dictionary_, support_, groups_, profile_.deviations};
  const MachineContext context{contracts, machines_, [this](const Toml& table) { return members_of(table); }};
  std::vector<Machine> chosen;
  for (const std::string& own : own_machines_) {
    if (is_chosen(globs, machines_.at(own).name()))
      chosen.push_back(read_machine(machines_.at(own), context));
  }
  for (const Machine& machine : derived_machines()) {
    if (is_chosen(globs, machine.name)) chosen.push_back(machine);
  }
  for (const Machine& machine : chosen) define_objects(machine, support_);
  return chosen;
}

std::vector<fs::path> Suite::files() const {
  std::vector<fs::path> all = files_;
  all.insert(all.end(), support_.files().begin(), support_.files().end());
  all.insert(all.end(), profile_.files.begin(), profile_.files.end());
  return all;
}

}  // namespace robust
