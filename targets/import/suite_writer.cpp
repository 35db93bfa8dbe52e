#include "targets/import/suite_writer.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

#include "targets/import/function_table.h"
#include "typevalues/toml_file.h"

namespace robust::import {
namespace {

using Reasons = std::map<std::string, Words>;  // The functions for each.

std::set<std::string> built_in_types(const std::filesystem::path& data) {
  std::set<std::string> names;
  for (const std::filesystem::path& file : toml_files_in(data / "typevalues")) {
    for (const Toml& type : Toml::read(file).items()) names.insert(type.key());
  }
  return names;
}

// lib_init, or lib_global_init.
const Reading* global_initialiser(std::span<const Reading> readings, const Evidence& evidence) {
  const Vocabulary& vocabulary = evidence.vocabulary;
  for (const Reading& reading : readings) {
    const Words words = vocabulary.without_fillers(reading.words);
    const bool is_simple =
        reading.uses.empty() || (reading.uses.size() == 1 && reading.uses[0].role == Role::choice);
    if (reading.skipped.empty() && is_simple && !words.empty() && words.size() <= 2 &&
        !reading.function->result().is(CType::Kind::pointer) &&
        vocabulary.says("functions.initialises", words.back())) {
      return &reading;
    }
  }
  return nullptr;
}

Table top_of(const Declarations& declarations, const Sources& sources, const Words& setup) {
  Table top;
  top.comment("Written by `robust import`. Edit it freely: a new import keeps your changes.");
  top.text("header", sources.headers[0]);
  Words first = declarations.include_first;
  if (!first.empty() || sources.headers.size() > 1)
    first.insert(first.end(), sources.headers.begin(), sources.headers.end());
  top.list("include_first", first);
  top.list("include_folders", sources.include_folders);
  top.list("defines", declarations.defines);
  top.list("libraries", sources.libraries);
  top.put("setup", toml_list(setup));
  top.put("skip", "[]");
  return top;
}

}  // namespace

ImportedSuite write_suite(const Declarations& declarations, const Sources& sources,
                          const std::filesystem::path& data) {
  const Vocabulary vocabulary(data / "targets/import/words.toml");
  const Evidence evidence(declarations, vocabulary);
  std::vector<Reading> readings;
  readings.reserve(declarations.functions.size());
  for (const Function& function : declarations.functions)
    readings.push_back(read_function(function, evidence));
  const Handles handles(readings, evidence);
  SupportCode code(evidence, handles);
  TypeTables types(evidence, handles, code, built_in_types(data));
  SuiteParts parts{evidence, handles, code, types};

  std::string functions;
  Reasons reasons;
  size_t testable = 0;
  for (const Reading& reading : readings) {
    if (!reading.skipped.empty()) {
      reasons["Skipped, as " + reading.skipped].push_back(reading.name());
      continue;
    }
    functions +=
        function_table(reading,
                       reading.function->header == sources.headers[0] ? "" : reading.function->header, parts)
            .toml();
    if (const Use* lacking = lacking_handle(reading, handles)) {
      reasons["Only invalid handles, as nothing makes a " + lacking->handle].push_back(reading.name());
    } else {
      ++testable;
    }
  }
  if (functions.empty())
    throw std::runtime_error(
        fmt::format("no function can be tested. {}: {}", reasons.begin()->first, reasons.begin()->second[0]));
  if (!declarations.unexported.empty())
    reasons["Skipped, as the library does not export it"] = declarations.unexported;

  const Reading* initialiser = global_initialiser(readings, evidence);
  Table top = top_of(declarations, sources,
                     initialiser != nullptr ? Words{code.ordinary_call(*initialiser)} : Words{});
  ImportedSuite suite{
      .summary = fmt::format("{} of the {} functions that are declared and exported can be tested.\n",
                             testable, readings.size())};
  for (const auto& [reason, names] : reasons) {
    top.comment(fmt::format("{}: {}.", reason, fmt::join(names, ", ")));
    const size_t shown = std::min<size_t>(names.size(), 3);
    suite.summary +=
        fmt::format("{}: {}{}.\n", reason, fmt::join(std::span(names).first(shown), ", "),
                    shown < names.size() ? fmt::format(" and {} more", names.size() - shown) : "");
  }
  suite.toml = top.toml() + functions + types.toml();
  for (const auto& [name, group] : parts.groups) suite.toml += group.toml();
  Table definitions("code");
  for (const auto& [name, text] : code.definitions()) definitions.text(toml_key(name), text);
  suite.toml += definitions.toml();
  return suite;
}

}  // namespace robust::import
