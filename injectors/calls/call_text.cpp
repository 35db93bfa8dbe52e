#include "injectors/calls/call_text.h"

#include <fmt/core.h>

#include <algorithm>

namespace robust {
namespace {

using Form = Term::Form;

bool is_comparison(const std::string& mark) { return precedence_of(mark) == precedence_of("=="); }

bool may_be_number(const Condition& term) {
  return term->sort == Sort::number || term->sort == Sort::unknown;
}

// Whether its C is wide already.
bool is_exact(const Term& term) {
  return term.sort == Sort::number && (term.form == Form::binary || term.form == Form::unary);
}

// A step's own name could be that of a macro, or hide a function that a claim calls.
std::string step_variable(std::string_view step) { return fmt::format("the_{}", step); }

}  // namespace

std::string CallText::operand(const Condition& condition) {
  const Form form = condition->form;
  const bool is_loose = form == Form::binary || form == Form::choice || form == Form::unary;
  return is_loose ? "(" + (*this)(condition) + ")" : (*this)(condition);
}

std::string CallText::exact(const Condition& condition) {
  return may_be_number(condition) && !is_exact(*condition) ? "EXACT(" + (*this)(condition) + ")"
                                                           : operand(condition);
}

// With the left operand wide, C widens the right one.
std::string CallText::binary(const Term& term) {
  const Condition& left = term.operands[0];
  const Condition& right = term.operands[1];
  if (term.text == "=>") return fmt::format("!{} || {}", operand(left), operand(right));
  if (term.text == "*") return fmt::format("TIMES({}, {})", (*this)(left), (*this)(right));
  bool as_it_is = precedence_of(term.text) < precedence_of("==") || right->sort == Sort::pointer;
  if (is_comparison(term.text)) {
    as_it_is |= right->form == Form::literal || right->sort == Sort::truth ||
                (left->form == Form::fact && right->form == Form::fact);
  }
  const std::string first = as_it_is ? operand(left) : exact(left);
  return fmt::format("{} {} {}", first, term.text, operand(right));
}

std::string CallText::operator()(const Condition& condition) {
  const Term& term = *condition;
  const std::vector<Condition>& operands = term.operands;
  switch (term.form) {
    case Form::parameter: return variables_[term.number];
    case Form::fact: return fact_(*operands[0], term);
    case Form::outcome:
      if (term.text == "errno") return "errno_after";
      return contract_.steps.empty() ? term.text : step_variable(term.text);
    case Form::member: return operand(operands[0]) + term.text;
    case Form::index: return fmt::format("{}[{}]", operand(operands[0]), (*this)(operands[1]));
    case Form::size_of: return fmt::format("sizeof({})", operands.empty() ? term.text : (*this)(operands[0]));
    case Form::unary:
      return term.text + (term.sort == Sort::number ? exact(operands[0]) : operand(operands[0]));
    case Form::binary: return binary(term);
    case Form::choice:
      return fmt::format("{} ? {} : {}", operand(operands[0]),
                         may_be_number(condition) ? exact(operands[1]) : operand(operands[1]),
                         operand(operands[2]));
    case Form::old: {
      std::string expression = (*this)(operands[0]);
      if (const auto same = std::ranges::find(olds_, expression, &Old::expression); same != olds_.end())
        return same->name;
      return olds_.emplace_back(Old{fmt::format("old_{}", ++old_count_), std::move(expression)}).name;
    }
    case Form::call: {
      std::string arguments;
      for (const Condition& argument : operands)
        arguments += (arguments.empty() ? "" : ", ") + (*this)(argument);
      return fmt::format("{}({})", term.text, arguments);
    }
    case Form::literal:
    case Form::constant: break;
  }
  return term.text;
}

// Even with -fno-builtin, a direct call of `atoi` becomes one of `strtol`, and an unused `strlen` vanishes.
std::string CallText::function_pointer() const {
  std::string declarations;
  for (const std::string& function : functions_called(contract_))
    declarations += fmt::format("  __typeof__({0}) *volatile {0}_ = {0};\n", function);
  return declarations;
}

std::string CallText::with_variables(const std::string& call) const {
  const std::set<std::string> functions = functions_called(contract_);
  return rename(call, [&](const CName& name) -> std::optional<std::string> {
    if (name.tag) return std::nullopt;
    const bool is_function = functions.contains(std::string(name.text));
    const auto parameter = std::ranges::find(contract_.parameters, name.text, &Parameter::name);
    if (parameter != contract_.parameters.end() && (name.text != contract_.function || !name.called)) {
      return variables_[static_cast<size_t>(parameter - contract_.parameters.begin())];
    }
    if (is_function) return fmt::format("{}_", name.text);
    const bool is_step = std::ranges::any_of(contract_.steps, [&](const PropertyStep& step) {
      return step.kind == PropertyStep::Kind::call && step.name == name.text;
    });
    return is_step ? std::optional(step_variable(name.text)) : std::nullopt;
  });
}

std::string CallText::call() const {
  const std::string call = with_variables(contract_.call);
  if (!has_result()) return fmt::format("  {};\n", call);
  return fmt::format("  {} = {};\n", c_declaration(contract_.result_type, "result"), call);
}

std::string CallText::steps(const std::function<std::string(const Clause*)>& stop) {
  std::string lines;
  for (const PropertyStep& step : contract_.steps) {
    if (step.kind == PropertyStep::Kind::call) {
      const std::string declared = step.name.empty() ? "" : "__auto_type " + step_variable(step.name) + " = ";
      lines += fmt::format("  {}({});\n", declared, with_variables(step.call));
      continue;
    }
    const auto claim = std::ranges::find(contract_.clauses, step.condition, &Clause::that);
    lines += fmt::format("  if (!({})) {{ {} }}\n", (*this)(step.condition),
                         stop(step.kind == PropertyStep::Kind::claim ? &*claim : nullptr));
  }
  return lines;
}

bool CallText::is_among_steps(const Clause& claim) const {
  return std::ranges::any_of(contract_.steps, [&](const PropertyStep& step) {
    return step.kind == PropertyStep::Kind::claim && step.name == claim.name;
  });
}

std::string CallText::outcome() {
  const Reporting& reports = contract_.reports;
  if (reports.way == Reporting::Way::never) return "  const bool failed = false;\n  const int error = 0;\n";
  const std::string failed = reports.way == Reporting::Way::minus_one
                                 ? fmt::format("result == ({})-1", contract_.result_type)
                                 : (*this)(reports.failed);
  return fmt::format("  const bool failed = {};\n  const int error = failed ? {} : 0;\n", failed,
                     operand(reports.error));
}

std::set<std::string> functions_called(const Contract& contract) {
  return is_property(contract.function) || contract.macro ? contract.callees : std::set{contract.function};
}

const std::vector<std::string>& usual_headers() {
  static const std::vector<std::string> headers{"errno.h",   "fcntl.h",  "limits.h", "signal.h",
                                                "stdbool.h", "stddef.h", "stdint.h", "stdio.h",
                                                "stdlib.h",  "string.h", "unistd.h"};
  return headers;
}

std::vector<size_t> parameters_with(const Contract& contract, std::initializer_list<Setting> settings) {
  std::vector<size_t> numbers;
  for (size_t i = 0; i < contract.parameters.size(); ++i) {
    if (std::ranges::count(settings, contract.parameters[i].type->setting) > 0) numbers.push_back(i);
  }
  return numbers;
}

std::string writable_size(CallText& text, const Parameter& parameter) {
  if (parameter.writes) return text(parameter.writes);
  if (!parameter.type->c.ends_with('*') || parameter.type->setting != Setting::none) return "";
  return points_to_const(parameter.type->c) ? "0" : "SIZE_MAX";
}

}  // namespace robust
