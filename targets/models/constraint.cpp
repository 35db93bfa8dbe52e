// Logic becomes the formula's tree, and each comparison a table of the combinations for which it holds.
#include "targets/models/constraint.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <stdexcept>

#include "targets/term_building.h"
#include "typevalues/number.h"

namespace robust {
namespace {

using covering::Formula;
using covering::Row;
using Form = Term::Form;
using Content = ModelValue::Content;
using Result = std::optional<Content>;  // Nothing for a text in arithmetic, or a division by zero.

[[noreturn]] void refuse(const std::string& message) { throw std::invalid_argument(message); }

std::string unquoted(std::string_view literal) {
  std::string text;
  for (size_t at = 1; at + 1 < literal.size(); ++at) {
    if (literal[at] == '\\' && std::string_view("\\\"'").find(literal[++at]) == std::string_view::npos)
      refuse(
          fmt::format("in {}, a backslash can stand only before a quotation mark or a backslash", literal));
    text += literal[at];
  }
  return text;
}

Content literal_value(std::string_view text) {
  if (text == "true" || text == "false") return text == "true";
  if (text[0] == '"' || text[0] == '\'') return unquoted(text);
  if (const auto whole = c_integer_in(text)) return *whole;
  const bool looks_real = text.find_first_of(".eE") != std::string_view::npos;
  const auto real = looks_real ? number_in<double>(text) : std::nullopt;
  if (!real) refuse(fmt::format("{} is not a number of 64 bits", text));
  return *real;
}

std::optional<std::int64_t> whole_of(const Content& content) {
  if (const auto* truth = std::get_if<bool>(&content)) return *truth ? 1 : 0;
  if (const auto* whole = std::get_if<std::int64_t>(&content)) return *whole;
  return std::nullopt;
}

std::optional<double> real_of(const Content& content) {
  if (const auto whole = whole_of(content)) return static_cast<double>(*whole);
  if (const auto* real = std::get_if<double>(&content)) return *real;
  return std::nullopt;
}

template <typename Number>
std::optional<bool> compared(std::string_view mark, const Number& left, const Number& right) {
  if (mark == "==") return left == right;
  if (mark == "!=") return left != right;
  if (mark == "<") return left < right;
  if (mark == "<=") return left <= right;
  if (mark == ">") return left > right;
  if (mark == ">=") return left >= right;
  return std::nullopt;
}

template <typename Number>
std::optional<Number> computed(std::string_view mark, Number left, Number right) {
  if (mark == "+") return left + right;
  if (mark == "-") return left - right;
  if (mark == "*") return left * right;
  if (mark == "/" && right != 0) return left / right;
  if constexpr (!std::is_floating_point_v<Number>) {
    if (mark == "%" && right != 0) return left % right;
    if (mark == "&") return left & right;
    if (mark == "|") return left | right;
    if (mark == "^") return left ^ right;
    if (mark == "<<" && right >= 0) return left * (Number{1} << std::min<Number>(right, 64));
    if (mark == ">>" && right >= 0) return left >> std::min<Number>(right, 63);
  }
  return std::nullopt;
}

Result applied(std::string_view mark, const Content& left, const Content& right) {
  if (const auto first = whole_of(left), second = whole_of(right); first && second) {
    if (const auto truth = compared(mark, *first, *second)) return *truth;
    const auto wide = computed<__int128_t>(mark, *first, *second);
    if (!wide) return std::nullopt;
    if (static_cast<std::int64_t>(*wide) != *wide)
      refuse(fmt::format("{} {} {} does not fit in 64 bits", *first, mark, *second));
    return static_cast<std::int64_t>(*wide);
  }
  if (const auto first = real_of(left), second = real_of(right); first && second) {
    if (const auto truth = compared(mark, *first, *second)) return *truth;
    return computed(mark, *first, *second);
  }
  if (mark == "==" || mark == "!=") return (left == right) == (mark == "==");
  return std::nullopt;
}

class Evaluation {
 public:
  Evaluation(const std::vector<ModelParameter>& parameters, const Row& row)
      : parameters_(parameters), row_(row) {}

  Result of(const Condition& condition) const {
    const Term& term = *condition;
    switch (term.form) {
      case Form::literal: return literal_value(term.text);
      case Form::constant: return term.text;
      case Form::parameter: return parameters_[term.number].values[row_[term.number]].content;
      case Form::choice: return of(term.operands[holds(term.operands[0]) ? 1 : 2]);
      case Form::binary: return of_binary(term);
      default: return of_unary(term);
    }
  }

 private:
  bool holds(const Condition& condition) const { return of(condition) == Result(true); }

  Result of_unary(const Term& term) const {
    if (term.text == "!") return !holds(term.operands[0]);
    const Result operand = of(term.operands[0]);
    if (!operand) return std::nullopt;
    return term.text == "-" ? applied("-", std::int64_t{0}, *operand)
                            : applied("^", std::int64_t{-1}, *operand);
  }

  Result of_binary(const Term& term) const {
    if (term.text == "&&") return holds(term.operands[0]) && holds(term.operands[1]);
    if (is_logic(term)) return holds(term.operands[0]) == (term.text == "||") || holds(term.operands[1]);
    const Result left = of(term.operands[0]);
    const Result right = of(term.operands[1]);
    return left && right ? applied(term.text, *left, *right) : std::nullopt;
  }

  const std::vector<ModelParameter>& parameters_;
  const Row& row_;
};

void add_parameters(const Condition& condition, std::set<size_t>& numbers) {
  const Term& term = *condition;
  const bool is_known = term.form == Form::literal || term.form == Form::constant ||
                        term.form == Form::parameter || term.form == Form::binary ||
                        term.form == Form::choice ||
                        (term.form == Form::unary && term.text != "*" && term.text != "&");
  if (!is_known) refuse(fmt::format("\"{}\" has no meaning in a model", to_text(condition)));
  if (term.form == Form::parameter) numbers.insert(term.number);
  for (const Condition& operand : term.operands) add_parameters(operand, numbers);
}

}  // namespace

// A text value that is a name needs no quotation marks, unless a parameter has that name too.
ConstraintCompiler::ConstraintCompiler(const std::vector<ModelParameter>& parameters)
    : parameters_(parameters) {
  for (size_t number = 0; number < parameters.size(); ++number)
    scope_.names[parameters[number].name] = parameter_term(parameters[number].name, number, no_facts_);
  for (const ModelParameter& parameter : parameters) {
    for (const ModelValue& value : parameter.values) {
      const auto* text = std::get_if<std::string>(&value.content);
      if (text != nullptr && is_c_name(*text) && *text != "true" && *text != "false")
        scope_.names.try_emplace(*text, new_term(Form::constant, Sort::unknown, *text));
    }
  }
}

Formula ConstraintCompiler::compile(std::string_view condition) {
  // The parser takes any other name with a capital letter for a constant of the system.
  for (const CName& name : c_names(condition)) {
    if (scope_.names.contains(name.text) || name.text == "in" || name.text == "true" || name.text == "false")
      continue;
    refuse(fmt::format("\"{}\" is neither a parameter nor a value{}", name.text,
                       suggestion(name.text, keys_of(scope_.names))));
  }
  return formula_of(parse_condition(condition, scope_), true);
}

Formula ConstraintCompiler::formula_of(const Condition& condition, bool wanted) {
  const Term& term = *condition;
  if (term.form == Form::unary && term.text == "!") return formula_of(term.operands[0], !wanted);
  if (!is_logic(term)) return table_of(condition, wanted);
  Formula whole{.form = (term.text == "&&") == wanted ? Formula::Form::all : Formula::Form::any};
  for (size_t side = 0; side < 2; ++side) {
    Formula part = formula_of(term.operands[side], side == 0 && term.text == "=>" ? !wanted : wanted);
    if (part.form != whole.form) {
      whole.parts.push_back(std::move(part));
    } else if (side == 0) {
      whole = std::move(part);
    } else {
      std::ranges::move(part.parts, std::back_inserter(whole.parts));
    }
  }
  return whole;
}

// A misspelt value would quietly make its comparison the same in every row.
void ConstraintCompiler::check_value(const Condition& parameter, const Condition& value) const {
  std::set<size_t> named;
  add_parameters(value, named);
  if (parameter->form != Form::parameter) return;
  const std::vector<ModelValue>& values = parameters_[parameter->number].values;
  if (value->form == Form::parameter &&
      std::ranges::count(values, Content(value->text), &ModelValue::content) > 0) {
    refuse(fmt::format("{} is both a parameter and a value of {}: quote the value, or rename the parameter",
                       value->text, parameter->text));
  }
  if (!named.empty()) return;
  const Result sought = Evaluation(parameters_, {}).of(value);
  if (!sought) return;
  std::vector<std::string> known;
  for (const ModelValue& own : values) {
    if (applied("==", own.content, *sought) == Result(true)) return;
    known.push_back(own.text());
  }
  const std::string text = ModelValue{*sought}.text();
  refuse(fmt::format("{} has no value {}{}", parameter->text, to_text(value),
                     std::ranges::count(known, text) > 0            ? ": one of the two is in quotation marks"
                     : std::holds_alternative<std::string>(*sought) ? suggestion(text, known)
                                                                    : ""));
}

Formula ConstraintCompiler::table_of(const Condition& condition, bool wanted) {
  std::set<size_t> named;
  add_parameters(condition, named);
  if (condition->form == Form::binary && (condition->text == "==" || condition->text == "!=")) {
    check_value(condition->operands[0], condition->operands[1]);
    check_value(condition->operands[1], condition->operands[0]);
  }
  Formula table;
  size_t size = 1;
  for (const size_t parameter : named) {
    table.axes.push_back({parameter, size});
    size *= parameters_[parameter].values.size();
    if (size > most_combinations) {
      refuse(fmt::format("the parameters of \"{}\" have more than the limit of {} combinations",
                         to_text(condition), most_combinations));
    }
  }
  if ((combinations_ += size) > most_in_all)
    refuse(fmt::format("all comparisons together have more than the limit of {} combinations", most_in_all));
  Row row(parameters_.size());
  bool has_meaning = false;
  for (size_t at = 0; at < size; ++at) {
    for (const auto [parameter, stride] : table.axes)
      row[parameter] = static_cast<covering::Pick>(at / stride % parameters_[parameter].values.size());
    const Result result = Evaluation(parameters_, row).of(condition);
    has_meaning |= result && std::holds_alternative<bool>(*result);
    table.allowed.push_back((result == Result(true)) == wanted);
  }
  if (!has_meaning) {
    refuse(fmt::format("\"{}\" is neither true nor false for any values: compare texts with ==, != or in",
                       to_text(condition)));
  }
  return table;
}

}  // namespace robust
