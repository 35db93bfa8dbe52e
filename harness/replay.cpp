#include "harness/replay.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <numeric>

#include "harness/sequence_worker.h"
#include "reports/baseline.h"
#include "reports/wording.h"
#include "targets/selection.h"
#include "typevalues/made_value.h"

namespace robust {
namespace {

std::string contract_name(const PlannedCases& planned) {
  return planned.form.empty() ? planned.target : planned.target + '/' + planned.form;
}

// `columns` gives the place of each parameter in the plan's cases.
CaseList list_of(const PlannedCases& planned, const std::vector<size_t>& columns) {
  CaseList list{.count = planned.cases.size()};
  for (const size_t column : columns) list.parameters.push_back({planned.parameters[column]});
  for (const std::vector<std::string>& values : planned.cases) {
    for (size_t at = 0; at < columns.size(); ++at) {
      std::vector<std::string>& names = list.parameters[at].values;
      const auto place = std::ranges::find(names, values[columns[at]]) - names.begin();
      if (place == std::ssize(names)) names.push_back(values[columns[at]]);
      list.picks.push_back(static_cast<std::uint16_t>(place));
    }
  }
  return list;
}

// A suite may have taken a value from a parameter because the call would do harm, so that counts too.
bool takes(const Parameter& parameter, const std::string& name, std::uint64_t random) {
  const Type& type = *parameter.type;
  if (std::ranges::any_of(parameter.values, [&](size_t own) { return type.values[own].name == name; }))
    return true;
  if (!parameter.takes_made_values()) return false;
  for (size_t number = 0; number < random; ++number) {
    if (value_name(type, type.values.size() + number) == name) return true;
  }
  return made_data(*type.random, name).has_value();
}

}  // namespace

Replay::Replay(const CasePlan& plan, std::span<const Contract> contracts, std::span<const Machine> machines,
               const std::vector<std::string>& only)
    : random_(plan.random.count) {
  std::map<std::string, const Contract*> by_name;
  for (const Contract& contract : contracts) by_name[contract.name()] = &contract;
  unplanned_ = by_name;
  for (const Machine& machine : machines) unplanned_[machine.name] = &machine.start.compiled;
  for (const PlannedCases& planned : plan.runs) {
    const std::string name = contract_name(planned);
    const bool is_first = unplanned_.erase(name) > 0;
    if (const auto found = by_name.find(name); found != by_name.end()) {
      add(planned, *found->second);
    } else if (const auto machine = std::ranges::find(machines, name, &Machine::name);
               machine != machines.end()) {
      // All at once, so that its failures are shrunk together, as in the whole run.
      if (!is_first) continue;
      PlannedCases all{planned.target, planned.form, planned.parameters};
      for (const PlannedCases& other : plan.runs) {
        if (contract_name(other) != name) continue;
        if (other.parameters == all.parameters &&
            all.cases.size() + other.cases.size() <= most_sequences_in_batch) {
          all.cases.insert(all.cases.end(), other.cases.begin(), other.cases.end());
        } else {
          add(other, *machine);
        }
      }
      add(all, *machine);
    } else if (only.empty() || matches_any(only, name) || matches_any(only, planned.target)) {
      add_stale(planned, "the suite has no " + name);
    }
  }
}

void Replay::add(const PlannedCases& planned, const Contract& contract) {
  std::vector<std::string> parameters;
  std::vector<size_t> columns;
  for (const Parameter& parameter : contract.parameters) {
    parameters.push_back(parameter.name);
    columns.push_back(static_cast<size_t>(std::ranges::find(planned.parameters, parameter.name) -
                                          planned.parameters.begin()));
  }
  if (!std::ranges::is_permutation(parameters, planned.parameters))
    return add_stale(planned, fmt::format("{} takes ({})", contract.name(), fmt::join(parameters, ", ")));
  PlannedCases live{planned.target, planned.form, planned.parameters};
  for (const std::vector<std::string>& values : planned.cases) {
    size_t at = 0;
    while (at < columns.size() && takes(contract.parameters[at], values[columns[at]], random_)) ++at;
    if (at == columns.size()) {
      live.cases.push_back(values);
    } else {
      add_stale({planned.target, planned.form, planned.parameters, {values}},
                fmt::format("{} has no value {}", parameters[at], values[columns[at]]));
    }
  }
  if (live.cases.empty()) return;
  const auto grade = [&contract, list = list_of(live, columns)](std::uint64_t number, std::uint64_t,
                                                                Runner& runner, const CallRun& run) {
    return grade_cases(number, contract, list, runner, run);
  };
  sources_.push_back({.contract = &contract, .batches = 1, .cases = live.cases.size(), .grade = grade});
}

void Replay::add(const PlannedCases& planned, const Machine& machine) {
  std::vector<Sequence> sequences;
  for (const std::vector<std::string>& values : planned.cases) {
    if (std::optional<Sequence> sequence =
            values.size() == 1 ? sequence_named(machine, values[0]) : std::nullopt) {
      sequences.push_back(*std::move(sequence));
    } else {
      add_stale({planned.target, planned.form, planned.parameters, {values}},
                machine.name + " allows no such sequence");
    }
  }
  if (sequences.empty()) return;
  sources_.push_back({.contract = &machine.start.compiled,
                      .batches = 1,
                      .cases = sequences.size(),
                      .grade = [&machine, sequences](std::uint64_t number, std::uint64_t, Runner& runner,
                                                     const CallRun& run) {
                        return grade_sequences(number, machine, sequences, runner, run);
                      }});
}

void Replay::add_stale(const PlannedCases& planned, const std::string& why) {
  std::vector<size_t> columns(planned.parameters.size());
  std::iota(columns.begin(), columns.end(), 0);
  CaseList list = list_of(planned, columns);
  stale_.push_back({.target = planned.target,
                    .form = planned.form,
                    .parameters = std::move(list.parameters),
                    .picks = std::move(list.picks),
                    .cases = std::vector(list.count, GradedCase{.graded = Class::not_run}),
                    .outcomes = {std::string(stale_case) + why}});
}

void Replay::record_gaps(Campaign& campaign, const BuiltRunner& built) const {
  campaign.store().put_note(
      {.title = "From a plan", .text = "the rates, and the conditions of findings, rest on its few cases."});
  Note stale{.title = "Planned cases that no longer exist, and were not run",
             .columns = {"function", "cases", "why"}};
  std::uint64_t number = sources_.size();
  for (Batch batch : stale_) {
    stale.rows.push_back(
        {batch.target, std::to_string(batch.cases.size()), batch.outcomes[0].substr(stale_case.size())});
    batch.number = number++;
    if (campaign.is_due(batch.number)) campaign.add(std::move(batch));
  }
  if (!stale_.empty()) campaign.store().put_note(std::move(stale));
  std::vector<std::string> names;
  for (const auto& [name, contract] : unplanned_) {
    if (built.why_missing(*contract).empty()) names.push_back(name);
  }
  constexpr size_t most_named = 8;
  if (!names.empty())
    campaign.store().put_note({.title = "Not in the plan, so not tested", .text = listed(names, most_named)});
}

}  // namespace robust
