#include "targets/goals/terms.h"

#include <algorithm>

#include "targets/term_building.h"

namespace robust {
namespace {

using Form = Term::Form;

bool has_capital(std::string_view name) {
  return std::ranges::any_of(name, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
}

void note_uses(const Term& term, MeasuredTerm& measured) {
  if (term.form == Form::parameter) {
    measured.parameters |= 1U << term.number;
    measured.needs_built |= 1U << term.number;
  } else if (term.form == Form::fact) {
    measured.parameters |= 1U << term.operands[0]->number;
    return;
  }
  const bool is_support = term.form == Form::call || (term.form == Form::constant && !has_capital(term.text));
  if (is_support || term.follows_pointers) measured.is_plain = false;
  for (const Condition& operand : term.operands) note_uses(*operand, measured);
}

bool may_be_number(const Term& term) { return term.sort == Sort::number || term.sort == Sort::unknown; }

bool is_mask(const Term& term) { return term.form == Form::binary && term.text == "&"; }

}  // namespace

bool is_connective(const Term& term) {
  if (term.form == Form::choice) return term.sort == Sort::truth;
  return is_logic(term) || (term.form == Form::unary && term.text == "!");
}

Terms::Terms(const Contract& contract) : contract_(contract) {
  for (size_t i = 0; i < contract.clauses.size(); ++i) {
    const Clause& clause = contract.clauses[i];
    if (clause.is_annotation()) continue;
    if (clause.when) add_decision({i, clause.when, false});
    if (clause.is_postcondition()) add_decision({i, clause.that, true});
  }
}

void Terms::add_decision(const Decision& decision) {
  for (auto known = decisions_.rbegin(); known != decisions_.rend() && known->clause == decision.clause;
       ++known) {
    if (known->condition == decision.condition) return;
  }
  decisions_.push_back(decision);
  add_terms(decision.condition, decision);
}

void Terms::add_terms(const Condition& condition, const Decision& decision) {
  if (is_connective(*condition)) {
    for (const Condition& operand : condition->operands) add_terms(operand, decision);
    return;
  }
  if (condition->form == Form::literal) return;
  add_choices(condition, decision);
  if (probe_of(condition, decision) && contract_.clauses[decision.clause].kind != Clause::Kind::undefined)
    return;
  // In a postcondition, anything but a plain term speaks of the state after the call.
  MeasuredTerm uses;
  note_uses(*condition, uses);
  if (condition->after_call || (decision.after_call && !uses.is_plain)) return;
  if (const std::optional<Probe> probe = probes_[condition.get()] = measure(condition)) {
    measured_[probe->term].if_undefined |= contract_.clauses[decision.clause].kind == Clause::Kind::undefined;
  }
}

void Terms::add_choices(const Condition& condition, const Decision& decision) {
  for (const Condition& operand : condition->operands) {
    if (condition->form == Form::choice && operand == condition->operands[0]) {
      add_decision({decision.clause, operand, decision.after_call});
    } else {
      add_choices(operand, decision);
    }
  }
}

std::optional<Probe> Terms::measure(const Condition& condition) {
  MeasuredTerm term{condition};
  note_uses(*condition, term);
  term.names_parameter = term.parameters != 0;
  for (size_t i = 0; i < contract_.parameters.size(); ++i) {
    const Setting setting = contract_.parameters[i].type->setting;
    if (setting == Setting::last && (term.needs_built >> i & 1) != 0) return std::nullopt;
    // Support functions and variables can see what a setting, or any value, has left behind.
    if (!term.is_plain && (!term.names_parameter || setting != Setting::none)) term.parameters |= 1U << i;
  }
  term.if_undefined = term.is_plain;
  std::optional<Probe::Relation> relation =
      condition->form == Form::binary ? Probe::relation_of(condition->text) : std::nullopt;
  if (relation && may_be_number(*condition->operands[0]) && may_be_number(*condition->operands[1])) {
    term.left = condition->operands[0];
    term.right = condition->operands[1];
    term.has_neighbours = !is_mask(*term.left) && !is_mask(*term.right);
  } else {
    relation.reset();
  }
  const std::string text = to_text(term.left) + (term.right ? " ; " + to_text(term.right) : "");
  const auto [entry, is_new] = by_text_.try_emplace(text, static_cast<std::uint32_t>(measured_.size()));
  if (is_new) measured_.push_back(std::move(term));
  return Probe{entry->second, relation.value_or(Probe::Relation::is_true)};
}

std::optional<Probe> Terms::probe_of(const Condition& term, const Decision& decision) const {
  const auto known = probes_.find(term.get());
  if (known == probes_.end()) return std::nullopt;
  const std::optional<Probe>& probe = known->second;
  return probe && (!decision.after_call || measured_[probe->term].is_plain) ? probe : std::nullopt;
}

}  // namespace robust
