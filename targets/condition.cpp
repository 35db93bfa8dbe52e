#include "targets/condition.h"

#include <fmt/core.h>

#include <array>

namespace robust {
namespace {

constexpr int unary_precedence = 20;

int precedence_of(const Term& term) {
  if (term.form == Term::Form::choice) return 0;
  if (term.form == Term::Form::binary) return robust::precedence_of(term.text);
  return term.form == Term::Form::unary ? unary_precedence : unary_precedence + 1;
}

std::string bound(const Condition& operand, int tightness) {
  return precedence_of(*operand) < tightness ? "(" + to_text(operand) + ")" : to_text(operand);
}

}  // namespace

Condition parameter_term(const std::string& name, size_t number, const Type& type) {
  return std::make_shared<const Term>(Term{
      .form = Term::Form::parameter, .sort = sort_of(type.c), .text = name, .number = number, .type = &type});
}

int precedence_of(std::string_view mark) {
  static constexpr std::array<std::pair<std::string_view, int>, 20> table{{
      {"=>", 1}, {"||", 2}, {"&&", 3}, {"==", 4}, {"!=", 4}, {"<", 4},  {"<=", 4},
      {">", 4},  {">=", 4}, {"in", 4}, {"|", 5},  {"^", 6},  {"&", 7},  {"<<", 8},
      {">>", 8}, {"+", 9},  {"-", 9},  {"*", 10}, {"/", 10}, {"%", 10},
  }};
  for (const auto& [known, precedence] : table) {
    if (known == mark) return precedence;
  }
  return 0;
}

std::string to_text(const Condition& condition) {
  const Term& term = *condition;
  const std::vector<Condition>& operands = term.operands;
  const int own = precedence_of(term);
  switch (term.form) {
    case Term::Form::fact: return fmt::format("{}.{}", to_text(operands[0]), term.text);
    case Term::Form::member: return bound(operands[0], own) + term.text;
    case Term::Form::index: return fmt::format("{}[{}]", bound(operands[0], own), to_text(operands[1]));
    case Term::Form::size_of:
      return fmt::format("sizeof({})", operands.empty() ? term.text : to_text(operands[0]));
    case Term::Form::unary: return term.text + bound(operands[0], own + 1);
    case Term::Form::binary: {
      const bool from_right = term.text == "=>";
      return fmt::format("{} {} {}", bound(operands[0], from_right ? own + 1 : own), term.text,
                         bound(operands[1], from_right ? own : own + 1));
    }
    case Term::Form::choice:
      return fmt::format("{} ? {} : {}", bound(operands[0], 1), to_text(operands[1]), to_text(operands[2]));
    case Term::Form::old:
    case Term::Form::call: {
      std::string arguments;
      for (const Condition& operand : operands)
        arguments += (arguments.empty() ? "" : ", ") + to_text(operand);
      return fmt::format("{}({})", term.text, arguments);
    }
    default: return term.text;
  }
}

}  // namespace robust
