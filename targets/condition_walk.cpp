#include "targets/condition_walk.h"

#include <algorithm>

#include "targets/term_building.h"

namespace robust {

bool any_term(const Condition& condition, const std::function<bool(const Term&)>& test) {
  const auto is_below = [&](const Condition& operand) { return any_term(operand, test); };
  return condition && (test(*condition) || std::ranges::any_of(condition->operands, is_below));
}

bool mentions_outcome(const Condition& condition, std::string_view name) {
  return any_term(condition,
                  [&](const Term& term) { return term.form == Term::Form::outcome && term.text == name; });
}

std::set<size_t> parameters_in(const Condition& condition) {
  if (!condition) return {};
  if (condition->form == Term::Form::parameter) return {condition->number};
  std::set<size_t> numbers;
  for (const Condition& operand : condition->operands) numbers.merge(parameters_in(operand));
  return numbers;
}

Condition replace_terms(const Condition& condition,
                        const std::function<Condition(const Condition&)>& replacement) {
  if (!condition) return nullptr;
  if (Condition replaced = replacement(condition)) return replaced;
  return with_operands(*condition,
                       [&](const Condition& operand) { return replace_terms(operand, replacement); });
}

}  // namespace robust
