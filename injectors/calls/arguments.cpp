#include "injectors/calls/arguments.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "typevalues/made_value.h"

namespace robust {

Arguments::Arguments(const Contract& contract, Survey& survey, Runner& runner)
    : contract_(contract), survey_(survey), runner_(runner) {
  const RunnerIndex& index = survey.built().index;
  subject_.number = index.contracts.at(contract.name());
  for (const Parameter& parameter : contract.parameters) {
    columns_.push_back({&survey.of(*parameter.type, runner)});
    subject_.parameters.push_back({index.types.at(parameter.type->name)});
  }
}

SurveyedValue& Arguments::make(size_t parameter, const std::string& name) {
  const Type& type = *contract_.parameters[parameter].type;
  std::optional<std::string> data = type.random ? made_data(*type.random, name) : std::nullopt;
  SurveyedValue& value = made_.emplace_back(SurveyedValue{name, {RANDOM_VALUE}});
  if (!data) {
    value.unusable = Class::not_run;
    value.reason = fmt::format("type {} has no value {}", type.name, name);
    return value;
  }
  value.choice.data = *std::move(data);
  if (!type.facts.empty() || !survey_.built().why_left_out(random_key(type)).empty())
    columns_[parameter].unprobed.push_back(&value);
  return value;
}

std::uint16_t Arguments::enter(size_t parameter, const std::string& name) {
  Column& column = columns_[parameter];
  const auto [entry, is_new] =
      column.by_name.try_emplace(name, static_cast<std::uint16_t>(column.values.size()));
  if (!is_new) return entry->second;
  if (column.values.size() == max_values)
    throw std::length_error(fmt::format("one batch of {} has too many values", contract_.name()));
  const auto known = column.surveyed->by_name.find(name);
  column.values.push_back(known == column.surveyed->by_name.end() ? &make(parameter, name)
                                                                  : &column.surveyed->values[known->second]);
  subject_.parameters[parameter].choices.push_back(&column.values.back()->choice);
  return entry->second;
}

void Arguments::probe() {
  for (size_t i = 0; i < columns_.size(); ++i) {
    if (columns_[i].unprobed.empty()) continue;
    survey_.probe(*contract_.parameters[i].type, columns_[i].unprobed, runner_);
    columns_[i].unprobed.clear();
  }
}

const SurveyedValue* Arguments::unusable_in(std::span<const std::uint16_t> row) const {
  for (size_t i = 0; i < row.size(); ++i) {
    if (value(i, row[i]).unusable != Class::pass) return &value(i, row[i]);
  }
  return nullptr;
}

Observations Arguments::call(std::span<const std::uint16_t> picks, size_t cases, Isolation isolation) {
  size_t reals = 0;
  for (const Clause& clause : contract_.clauses)
    reals = std::max(reals, clause.reference.of.size() + clause.reference.gives.size());
  subject_.payload_size = reals * sizeof(real);
  subject_.purpose = PURPOSE_CALL;
  subject_.contract = &contract_;
  return runner_.run(subject_, picks, cases, isolation);
}

Observations Arguments::weigh(std::span<const std::uint16_t> picks, size_t cases, size_t terms) {
  subject_.payload_size = terms * sizeof(double);
  subject_.purpose = PURPOSE_WEIGH;
  subject_.contract = nullptr;
  return runner_.run(subject_, picks, cases, survey_.isolation());
}

}  // namespace robust
