#include "targets/machines/binding.h"

#include <fmt/format.h>

#include <algorithm>
#include <functional>
#include <stdexcept>

#include "targets/term_building.h"
#include "typevalues/random.h"

namespace robust {
namespace {

using Form = Term::Form;

// `replacement` gives the C for a name that is not called, if it stands for something.
void rewrite_calls(Contract& contract,
                   const std::function<std::optional<std::string>(const std::string&)>& replacement) {
  const auto replace = [&](const CName& name) {
    return name.called || name.tag ? std::nullopt : replacement(std::string(name.text));
  };
  contract.call = rename(contract.call, replace);
  for (std::string& call : contract.setup) call = rename(call, replace);
}

void rewrite_reports(Contract& contract, const Rewrite& rewrite) {
  for (Condition* condition : {&contract.reports.failed, &contract.reports.error}) {
    if (*condition) *condition = rewrite(*condition);
  }
}

// Everything that the runner's C for a contract is made from.
std::string content_of(const Contract& contract) {
  std::string text = fmt::format("{}\n{}\n{}{}\n{}\n{}\n", contract.result_type, contract.call,
                                 setup_text(contract), contract.macro, static_cast<int>(contract.reports.way),
                                 fmt::join(contract.reports.codes, " "));
  for (const Condition& condition : {contract.reports.failed, contract.reports.error})
    text += (condition ? to_text(condition) : "") + "\n";
  for (const Parameter& parameter : contract.parameters) {
    text += fmt::format("{} {} {}\n", parameter.type->name, parameter.name,
                        parameter.writes ? to_text(parameter.writes) : "");
  }
  for (const Clause& clause : contract.clauses) text += to_text(clause) + "\n";
  return text;
}

class Compiler {
 public:
  Compiler(Step& step, const Machine& machine) : step_(step), machine_(machine) {}

  void compile() {
    Contract& contract = step_.compiled = step_.written;
    rewrite_calls(contract, [&](const std::string& name) -> std::optional<std::string> {
      const auto known = step_.model_names.find(name);
      return known != step_.model_names.end() ? hole(known->second)->text : object_named(name);
    });
    rewrite_reports(contract, [&](const Condition& condition) { return in_runner(condition); });
    for (Clause& clause : contract.clauses) {
      needed_.reset();
      if (clause.when) {
        const bool is_hole = beyond_model(*clause.when) == nullptr;
        clause.when = is_hole ? hole(clause.when) : in_runner(clause.when);
        if (is_hole) needed_ = step_.holes.size() - 1;
      }
      step_.when_holes.push_back(needed_);
      if (clause.that) clause.that = in_runner(clause.that);
    }
    contract.form = fmt::format("step_{:016x}", hash_of(content_of(contract)));
  }

 private:
  std::optional<std::string> object_named(const std::string& name) const {
    const auto object = std::ranges::find(machine_.objects, name, &MachineObject::name);
    return object != machine_.objects.end() ? std::optional(runner_name(*object)) : std::nullopt;
  }

  // The runner hands a step its holes as the facts of one more value.
  Condition hole(const Condition& condition) {
    const size_t value = step_.written.parameters.size();
    const std::string fact = fmt::format("rb[{}].facts[{}]", value, step_.holes.size());
    const Sort sort =
        step_.holes.emplace_back(Formula(condition, step_.written.place), needed_).formula.sort();
    return new_term(Form::constant, sort,
                    sort == Sort::pointer ? fmt::format("(rb[{}].data + {})", value, fact) : fact);
  }

  Condition in_runner(const Condition& condition) {
    if (condition->form == Form::literal) return condition;
    if (beyond_model(*condition) == nullptr) return hole(condition);
    if (condition->form == Form::constant)
      return new_term(Form::constant, condition->sort,
                      object_named(condition->text).value_or(condition->text));
    // One of the model's own functions, given what the model does not know.
    if (condition->form == Form::call && beyond_model(*condition) != condition.get()) return hole(condition);
    return with_operands(*condition, [&](const Condition& operand) { return in_runner(operand); });
  }

  Step& step_;
  const Machine& machine_;
  std::optional<size_t> needed_;
};

class Folder {
 public:
  Folder(const Model::State& before, const Model::State& after, std::string place, Quoting quoted)
      : variables_(before), place_(std::move(place)), quoted_(quoted) {
    variables_.insert(variables_.end(), after.begin(), after.end());
  }

  Condition operator()(const Condition& condition) {
    const Term& term = *condition;
    if (term.form == Form::literal) return condition;
    if (term.form == Form::choice || is_logic(term)) {
      if (const std::optional<bool> first = truth_of((*this)(term.operands[0]))) return decided(term, *first);
    }
    if (beyond_model(term) == nullptr) return literal(condition);
    return with_operands(*condition, std::ref(*this));
  }

  static std::optional<bool> truth_of(const Condition& condition) {
    if (condition->form != Form::literal || condition->sort != Sort::truth) return std::nullopt;
    return condition->text == "true";
  }

 private:
  static Condition truth(bool holds) {
    return new_term(Form::literal, Sort::truth, holds ? "true" : "false");
  }

  Condition decided(const Term& term, bool first) {
    if (term.form == Form::choice) return (*this)(term.operands[first ? 1 : 2]);
    return first == (term.text == "||") ? truth(term.text != "&&") : (*this)(term.operands[1]);
  }

  Condition literal(const Condition& condition) {
    const Formula formula(condition, place_);
    const Datum datum = formula(variables_, memory_);
    if (formula.sort() == Sort::truth) return truth(datum.number != 0);
    if (formula.sort() == Sort::pointer) return new_term(Form::literal, Sort::pointer, quoted_(datum.text()));
    const bool is_letter =
        condition->form == Form::index && datum.number >= '0' && datum.number <= 'z' && datum.number != '\\';
    if (is_letter)
      return new_term(Form::literal, Sort::number, fmt::format("'{:c}'", static_cast<char>(datum.number)));
    return new_term(Form::literal, Sort::number,
                    datum.number < 0 ? fmt::format("({})", datum.number) : std::to_string(datum.number));
  }

  Model::State variables_;
  std::string place_;
  Quoting quoted_;
  std::pmr::monotonic_buffer_resource memory_;
};

}  // namespace

std::string runner_name(const MachineObject& object) {
  return fmt::format("rb_object_{}_{:08x}", object.name, hash_of(object.type) >> 32);
}

void define_objects(const Machine& machine, Support& support) {
  const Contract& start = machine.start.written;
  for (const MachineObject& object : machine.objects) {
    const std::string name = runner_name(object);
    if (support.find(name) != nullptr) continue;
    support.add(
        fmt::format("typedef {};\n\n{}_type {};\n", c_declaration(object.type, name + "_type"), name, name),
        machine.name + "." + object.name, 1, {start.headers.begin(), start.headers.end()});
  }
}

void compile(Step& step, const Machine& machine) { Compiler(step, machine).compile(); }

Contract settled(const Step& step, const Model::State& before, const Model::State& after, Quoting quoted) {
  Contract contract = step.written;
  Folder fold(before, after, contract.place, quoted);
  rewrite_calls(contract, [&](const std::string& name) {
    const auto known = step.model_names.find(name);
    return known != step.model_names.end() ? std::optional(fold(known->second)->text) : std::nullopt;
  });
  rewrite_reports(contract, std::ref(fold));
  for (Clause& clause : contract.clauses) {
    if (clause.when) clause.when = fold(clause.when);
    const std::optional<bool> applies = clause.when ? Folder::truth_of(clause.when) : std::nullopt;
    if (applies == true) clause.when = nullptr;
    if (clause.that) clause.that = applies == false ? clause.when : fold(clause.that);
  }
  return contract;
}

}  // namespace robust
