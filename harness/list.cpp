// robust list [SUITE]: suites, functions, types and values.
#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "classifiers/call_verdict.h"
#include "harness/data_folder.h"
#include "harness/subcommands.h"
#include "reports/conditions.h"
#include "reports/output.h"
#include "reports/results.h"
#include "reports/wording.h"
#include "targets/machines/machine.h"
#include "targets/selection.h"
#include "targets/suite.h"

namespace robust {
namespace {

using Rows = std::vector<std::vector<std::string>>;

struct ListOptions {
  std::string suite;
  std::string profile = "linux";
  std::vector<std::string> only;
  bool types = false;
  bool clauses = false;
  std::string results;
};

std::string suites(const ListOptions& options) {
  Rows rows;
  for (const std::string& name : Suite::built_in()) {
    Suite suite(name, options.profile, data_folder());
    std::set<std::string> functions;
    std::set<std::string> properties;
    for (const Contract& contract : suite.contracts_and_properties({}))
      (is_property(contract.function) ? properties : functions).insert(contract.function);
    rows.push_back({name, counted(functions.size(), "function"), counted(properties.size(), "property"),
                    counted(suite.machines({}).size(), "machine"),
                    counted(suite.dictionary().all().size(), "type")});
  }
  return "Suites:\n" + text_table(rows) +
         "`robust list SUITE` shows the functions, and `robust list --types` the types and values.\n";
}

std::string types(Suite& suite, const std::vector<std::string>& globs) {
  const std::vector<const Type*> all = suite.dictionary().all();
  std::vector<std::string> names;
  names.reserve(all.size());
  for (const Type* type : all) names.push_back(type->name);
  require_matches(globs, names, "type");
  std::string text;
  for (const Type* type : all) {
    if (!globs.empty() && !matches_any(globs, type->name)) continue;
    Rows rows;
    if (!type->facts.empty())
      rows.push_back({"(facts)", fmt::format("{}", fmt::join(type->fact_names(), " "))});
    for (const Value& value : type->values)
      rows.push_back({value.name + (value.ordinary ? " (ordinary)" : ""), value.make});
    text += fmt::format("{}: {}\n{}", type->name, type->c, text_table(rows));
  }
  return text;
}

std::string signature_of(const Contract& contract) {
  std::string parameters;
  for (const Parameter& parameter : contract.parameters) {
    parameters +=
        fmt::format("{}{} {}", parameters.empty() ? "" : ", ", parameter.type->name, parameter.name);
  }
  if (is_property(contract.function)) return "for all " + parameters;
  return fmt::format("{} ({})", contract.result_type, parameters);
}

// Gives how many of its clauses were exercised, and how many it has.
std::pair<size_t, size_t> add_machine(Rows& rows, const Machine& machine, const TargetResult* result,
                                      bool shows_clauses) {
  const size_t row = rows.size();
  rows.push_back({machine.name, machine.start.written.header, "missing",
                  "sequences of " + counted(machine.steps.size(), "step")});
  if (result != nullptr && !result->planned.missing.empty()) return {};
  size_t all = 0;
  size_t exercised = 0;
  for (const Step& step : machine.steps) {
    std::string unexercised;
    for (const Clause& clause : step.written.clauses) {
      if (!can_be_exercised(step.written, clause)) continue;
      ++all;
      if (result != nullptr && result->exercised.contains(clause_name(step, clause))) {
        ++exercised;
      } else {
        unexercised += fmt::format(" {}.{}", name_of(clause.kind), clause.name);
      }
    }
    if (shows_clauses && (result == nullptr || !unexercised.empty()))
      rows.push_back({"", "", "", step.name + ":" + unexercised});
  }
  rows[row][2] = (result != nullptr ? fmt::format("{} of ", exercised) : "") + std::to_string(all);
  return {exercised, all};
}

std::string functions(Suite& suite, const ListOptions& options) {
  const std::optional<Results> results =
      options.results.empty() ? std::nullopt : std::optional<Results>(options.results);
  Rows rows{{"function", "header", results ? "clauses exercised" : "clauses", "signature"}};
  size_t all = 0;
  size_t exercised = 0;
  const auto conditions = results ? conditions_in(*results) : std::map<std::string, Conditions>();
  size_t derived = 0;
  size_t unreached = 0;
  for (const Contract& contract : suite.contracts_and_properties(options.only)) {
    const TargetResult* result = results ? results->target(contract.function) : nullptr;
    if (results && result == nullptr) continue;
    const size_t row = rows.size();
    rows.push_back({contract.name(), contract.header, "missing", signature_of(contract)});
    if (result != nullptr && !result->planned.missing.empty()) continue;
    const std::pair before(exercised, all);
    for (const Clause& clause : contract.clauses) {
      if (!can_be_exercised(contract, clause)) continue;
      const bool was_exercised =
          result != nullptr && result->exercised.contains(clause_name(contract, clause));
      ++all;
      if (was_exercised) ++exercised;
      if (options.clauses && !was_exercised) rows.push_back({"", "", "", to_text(clause)});
    }
    if (const auto own = conditions.find(contract.name()); own != conditions.end()) {
      derived += own->second.derived;
      unreached += own->second.unreached.size();
      for (const std::string& line : own->second.unreached) {
        if (options.clauses) rows.push_back({"", "", "", line});
      }
    }
    rows[row][2] = (results ? fmt::format("{} of ", exercised - before.first) : "") +
                   std::to_string(all - before.second);
  }
  for (const Machine& machine : suite.machines(options.only)) {
    const TargetResult* result = results ? results->target(machine.name) : nullptr;
    if (results && result == nullptr) continue;
    const auto [own_exercised, own] = add_machine(rows, machine, result, options.clauses);
    exercised += own_exercised;
    all += own;
  }
  if (!results)
    return text_table(rows) +
           "With --results FILE, it shows how many of each contract's clauses that run exercised.\n";
  return text_table(rows) +
         fmt::format(
             "The run exercised {} of {} ({}).\n", with_commas(exercised), counted(all, "clause"),
             percent(static_cast<double>(exercised) / static_cast<double>(std::max<size_t>(all, 1)))) +
         (derived == 0
              ? ""
              : fmt::format("It reached {} of {}, in each of which one term decides a clause.\n",
                            with_commas(derived - unreached), counted(derived, "derived condition")));
}

int list(const ListOptions& options) {
  Output output;
  if (options.suite.empty() && !options.types && !options.clauses && options.results.empty() &&
      options.only.empty()) {
    output << suites(options);
  } else {
    Suite suite(options.suite.empty() ? Suite::built_in().front() : options.suite, options.profile,
                data_folder());
    output << (options.types ? types(suite, options.only) : functions(suite, options));
  }
  output.commit();
  return 0;
}

}  // namespace

Action declare_list(Options& options) {
  const auto given = std::make_shared<ListOptions>();
  options.text("SUITE", "posix|FILE", given->suite, "posix, or a .toml file");
  options.text("--os-profile", "linux|posix|FILE", given->profile, "As for `robust run`");
  options.list("--only", "GLOB,...", given->only, "Only the functions, or the types, of these names");
  options.flag("--types", given->types, "Show the types with their facts and values");
  options.flag("--clauses", given->clauses,
               "Show the clauses; with --results, those not exercised, and the conditions not reached");
  options.text("--results", "FILE", given->results, "Count the clauses that this run exercised");
  return [given] { return list(*given); };
}

}  // namespace robust
