#include "targets/term_building.h"

#include "typevalues/number.h"

namespace robust {

Condition new_term(Term::Form form, Sort sort, std::string_view text, std::vector<Condition> operands) {
  return std::make_shared<const Term>(
      Term{.form = form, .sort = sort, .text = std::string(text), .operands = std::move(operands)});
}

Condition with_operands(Term term, const Rewrite& rewrite) {
  for (Condition& operand : term.operands) operand = rewrite(operand);
  return std::make_shared<const Term>(std::move(term));
}

bool is_logic(const Term& term) {
  return term.form == Term::Form::binary && precedence_of(term.text) <= precedence_of("&&");
}

std::optional<std::int64_t> c_integer_in(std::string_view literal) {
  if (literal.starts_with("0x") || literal.starts_with("0X"))
    return number_in<std::int64_t>(literal.substr(2), 16);
  return number_in<std::int64_t>(literal, literal.starts_with('0') ? 8 : 10);
}

}  // namespace robust
