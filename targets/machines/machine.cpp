#include "targets/machines/machine.h"

#include <fmt/core.h>

#include <algorithm>

#include "typevalues/random.h"

namespace robust {

std::string name_of(const Machine& machine, const Sequence& sequence) {
  std::string name;
  for (const std::uint16_t step : sequence)
    name.append(name.empty() ? "" : "+").append(machine.steps[step].name);
  return name;
}

std::optional<Sequence> sequence_named(const Machine& machine, std::string_view name) {
  Sequence sequence;
  for (size_t start = 0; start <= name.size();) {
    const size_t end = std::min(name.find('+', start), name.size());
    const auto step = std::ranges::find(machine.steps, name.substr(start, end - start), &Step::name);
    if (step == machine.steps.end() || sequence.size() == Machine::max_length) return std::nullopt;
    sequence.push_back(static_cast<std::uint16_t>(step - machine.steps.begin()));
    start = end + 1;
  }
  return Model(machine).allows(sequence) ? std::optional(sequence) : std::nullopt;
}

std::string clause_name(const Step& step, const Clause& clause) {
  return fmt::format("{}/{}.{}", step.name, name_of(clause.kind), clause.name);
}

std::vector<Contract> compiled_steps(std::span<const Machine> machines) {
  std::vector<Contract> contracts;
  std::set<std::string> names;
  const auto add = [&](const Step& step) {
    if (names.insert(step.compiled.name()).second) contracts.push_back(step.compiled);
  };
  // A type is surveyed after the set-up of the first contract that has it, and a step's makes no sense alone.
  const auto add_types = [&](const Machine& machine, const Step& step) {
    for (const Step::Argument& argument : step.arguments) {
      const std::string form = fmt::format("type_{:016x}", hash_of(argument.type->name));
      if (!names.insert(form).second) continue;
      Contract& first = contracts.emplace_back(machine.start.written);
      first.form = form;
      first.setup = machine.file_setup;
      first.headers.insert(step.written.headers.begin(), step.written.headers.end());
      first.parameters = {{"value", argument.type, {argument.value}}};
    }
  };
  for (const Machine& machine : machines) {
    add_types(machine, machine.start);
    for (const Step& step : machine.steps) add_types(machine, step);
    add(machine.start);
    std::ranges::for_each(machine.steps, add);
  }
  return contracts;
}

Model::State Model::initial() {
  State state;
  state.reserve(machine_.initial.size());
  for (const Formula& formula : machine_.initial) state.push_back(value(formula, state));
  return state;
}

bool Model::allows(const Sequence& sequence) {
  State state = initial();
  for (const std::uint16_t step : sequence) {
    if (!allows(state, step)) return false;
    state = after(state, step);
  }
  return true;
}

bool Model::must_fail(const State& state, const Step& step) {
  return std::ranges::any_of(step.failures,
                             [&](const Formula& when) { return value(when, state).number != 0; });
}

Model::State Model::after(const State& state, const Step& step) {
  State next = state;
  for (const Step::Effect& effect : must_fail(state, step) ? step.otherwise : step.then)
    next[effect.variable] = value(effect.value, state);
  return next;
}

std::uint64_t Model::digest(const State& state, const Cover& cover) {
  std::uint64_t digest = 0;
  for (const Formula& formula : cover.state) {
    const Datum datum = value(formula, state);
    digest = formula.sort() == Sort::pointer
                 ? hash_of(datum.text(), digest)
                 : Random(digest ^ static_cast<std::uint64_t>(datum.number)).next();
  }
  return digest;
}

}  // namespace robust
