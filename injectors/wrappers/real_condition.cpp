#include "injectors/wrappers/real_condition.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "targets/condition_walk.h"
#include "targets/term_building.h"

namespace robust {
namespace {

using Form = Term::Form;

constexpr std::string_view unknown_name = "UNKNOWN";
constexpr size_t max_fact_depth = 32;

Condition unknown() { return new_term(Form::constant, Sort::unknown, unknown_name); }
Condition number(std::string_view digits) { return new_term(Form::literal, Sort::number, digits); }
Condition negated(const Condition& truth) { return new_term(Form::unary, Sort::truth, "!", {truth}); }

bool is(const Condition& condition, Form form, std::string_view text) {
  return condition->form == form && condition->text == text;
}

bool is_measure(const Condition& condition) {
  return is(condition, Form::call, "readable_size") || is(condition, Form::call, "writable_size");
}

// These are safe on any pointer.
bool is_vocabulary(std::string_view name) {
  static const std::set<std::string_view> names{"READABLE",    "WRITABLE",       "RUNS_OUT",
                                                "TERMINATED",  "LENGTH",         "PRINT_FAULTS",
                                                "SCAN_FAULTS", "PRINTED_LENGTH", "DESTROYED"};
  return names.contains(name);
}

// Whether a support function only computes: it follows no pointer, calls no library and keeps no state.
bool is_arithmetic(const SupportName& function, const Support& support) {
  static const std::set<std::string_view> keywords{"if",     "for",    "while",   "switch",
                                                   "return", "sizeof", "_Generic"};
  const std::string& text = function.definition->text;
  const auto follows = [](const CToken& token) { return token.text == "->" || token.text == "["; };
  if (std::ranges::any_of(c_tokens(text), follows)) return false;
  return std::ranges::all_of(c_names(text), [&](const CName& name) {
    const SupportName* used = support.find(name.text);
    if (used == nullptr)
      return !name.called || keywords.contains(name.text) || name.text.starts_with("__builtin_");
    if (used->definition == function.definition) return true;
    return used->arity ? !name.called || is_arithmetic(*used, support) : is_capitalised(name.text);
  });
}

// Many probes are conditions but for their spelling.
std::string as_condition(const std::string& probe) {
  const std::vector<CToken> tokens = c_tokens(probe);
  const auto at = [&](size_t i) { return i < tokens.size() ? tokens[i].text : ""; };
  std::string text;
  for (size_t i = 0; i < tokens.size(); ++i) {
    if (at(i) == "(" && at(i + 1) == "long" && at(i + 2) == ")" && at(i + 3) == "sizeof") {
      i += 2;
    } else if (at(i) == "sizeof" && at(i + 1) == "*" && at(i + 2) == "self") {
      text += "sizeof(*self) ";
      i += 2;
    } else {
      text.append(at(i) == "is" ? "self" : at(i)).append(" ");
    }
  }
  return text;
}

std::string_view mirrored(std::string_view mark) {
  return mark == "<" ? ">" : mark == ">" ? "<" : mark == "<=" ? ">=" : mark == ">=" ? "<=" : mark;
}

// Nobody can afford to measure memory, but whether there is a given amount is quickly seen.
Condition compared_measure(const Condition& measure, std::string_view mark, const Condition& amount) {
  if (amount->form == Form::choice) {
    const std::vector<Condition>& parts = amount->operands;
    return new_term(
        Form::choice, Sort::truth, "?",
        {parts[0], compared_measure(measure, mark, parts[1]), compared_measure(measure, mark, parts[2])});
  }
  const bool is_zero = is(amount, Form::literal, "0");
  if (mark == "==" || mark == "!=")
    return is_zero ? compared_measure(measure, mark == "==" ? "<=" : ">", amount) : unknown();
  Condition bytes = amount;
  if (mark == "<=" || mark == ">")
    bytes = is_zero ? number("1") : new_term(Form::binary, Sort::number, "+", {amount, number("1")});
  const Condition enough =
      new_term(Form::call, Sort::truth, measure->text == "readable_size" ? "READABLE" : "WRITABLE",
               {measure->operands[0], bytes});
  return mark.starts_with('<') ? negated(enough) : enough;
}

Condition at_most_one(const Condition& amount) {
  if (amount->form == Form::literal || amount->form == Form::size_of) return amount;
  return new_term(
      Form::choice, Sort::number, "?",
      {new_term(Form::binary, Sort::truth, ">", {amount, number("0")}), number("1"), number("0")});
}

class Rewriter {
 public:
  Rewriter(const Condition& whole, const RealTerms& terms) : terms_(terms) { count_mentions(whole); }

  Condition rewritten(const Condition& condition) {
    const Term& written = *condition;
    if (written.form == Form::member || written.form == Form::constant) {
      if (const auto given = terms_.others.find(to_text(condition)); given != terms_.others.end())
        return new_term(Form::constant, Sort::unknown, given->second);
    }
    switch (written.form) {
      case Form::parameter: return terms_.parameters.contains(written.number) ? condition : unknown();
      case Form::fact: return fact(written);
      case Form::constant: return is_known_constant(written.text) ? condition : unknown();
      case Form::call: return call(written);
      case Form::binary: return binary(written);
      default: return with_rewritten_operands(written);
    }
  }

 private:
  void count_mentions(const Condition& condition) {
    static const std::set<std::string_view> extents{"size", "room", "length", "terminated"};
    if (condition->form == Form::fact && !extents.contains(condition->text)) return;
    if (condition->form == Form::parameter) ++mentions_[condition->number];
    for (const Condition& operand : condition->operands) count_mentions(operand);
  }

  bool is_known_constant(const std::string& name) const {
    return name != "REST" && (terms_.support.find(name) == nullptr || is_capitalised(name));
  }

  Condition with_rewritten_operands(const Term& written) {
    return with_operands(written, [&](const Condition& operand) { return rewritten(operand); });
  }

  Condition fact(const Term& written) {
    const Condition& parameter = written.operands[0];
    const Fact& fact = parameter->type->facts[written.number];
    const Scope scope{.support = terms_.support, .names = {{"self", parameter}}};
    Condition meaning;
    try {
      if (depth_ == max_fact_depth) throw std::invalid_argument("it depends on itself");
      meaning = parse_expression(fact.real.empty() ? as_condition(fact.probe) : fact.real, scope);
    } catch (const std::invalid_argument& error) {
      if (fact.real.empty()) return unknown();
      throw std::runtime_error(
          fmt::format("{}: real.{}: {}", parameter->type->place, fact.name, error.what()));
    }
    ++depth_;
    meaning = rewritten(meaning);
    --depth_;
    return meaning;
  }

  Condition call(const Term& written) {
    Condition made = with_rewritten_operands(written);
    const std::vector<Condition>& arguments = made->operands;
    if (is_measure(made) || is_vocabulary(made->text)) return made;
    if (made->text == "runs_out") return new_term(Form::call, Sort::truth, "RUNS_OUT", arguments);
    if (made->text == "min" && is(arguments[0], Form::call, "LENGTH"))
      return new_term(Form::call, Sort::number, "LENGTH_WITHIN", {arguments[0]->operands[0], arguments[1]});
    const SupportName* function = terms_.support.find(made->text);
    const bool takes_pointer =
        std::ranges::any_of(arguments, [](const Condition& each) { return each->sort == Sort::pointer; });
    return takes_pointer || (function != nullptr && !is_arithmetic(*function, terms_.support)) ? unknown()
                                                                                               : made;
  }

  // `!s.terminated && s.length < n` must not look beyond n.
  Condition bounded_search(const Term& written) {
    const Condition& right = written.operands[1];
    if (written.text != "&&" || !is(right, Form::binary, "<")) return nullptr;
    const Condition left = rewritten(written.operands[0]);
    if (!is(left, Form::unary, "!") || !is(left->operands[0], Form::call, "TERMINATED")) return nullptr;
    const Condition& text = left->operands[0]->operands[0];
    const Condition extent = rewritten(right->operands[0]);
    if (!is(extent, Form::call, "LENGTH") && !is(extent, Form::call, "readable_size")) return nullptr;
    if (to_text(extent->operands[0]) != to_text(text)) return nullptr;
    return new_term(Form::call, Sort::truth, "RUNS_OUT", {text, number("0"), rewritten(right->operands[1])});
  }

  // In `p.size == 0 || p.size < n`, the first part adds only that p must be valid where no byte of it is
  // used. Programs pass null pointers with a length of 0 all the time, and that works.
  bool asks_for_a_spare_byte(const Term& written) {
    const Condition& left = written.operands[0];
    return depth_ == 0 && written.text == "==" && is(written.operands[1], Form::literal, "0") &&
           left->form == Form::fact && mentions_[left->operands[0]->number] > 1;
  }

  Condition binary(const Term& written) {
    if (Condition search = bounded_search(written)) return search;
    Condition made = with_rewritten_operands(written);
    const Condition& left = made->operands[0];
    const Condition& right = made->operands[1];
    if (made->text == "*" && is(right, Form::literal, "1")) return left;
    if (precedence_of(made->text) != precedence_of("==")) return made;
    if (is_measure(right)) return compared_measure(right, mirrored(made->text), left);
    if (!is_measure(left)) return made;
    made = compared_measure(left, made->text, terms_.doubts_lengths ? at_most_one(right) : right);
    return asks_for_a_spare_byte(written) ? new_term(Form::binary, Sort::truth, "&&", {made, unknown()})
                                          : made;
  }

  const RealTerms& terms_;
  std::map<size_t, size_t> mentions_;  // Of how far each parameter's memory goes.
  size_t depth_ = 0;
};

}  // namespace

Condition real_condition(const Condition& condition, const RealTerms& terms) {
  // Measures that are compared with nothing are left for the end, when they turn unknown.
  return replace_terms(Rewriter(condition, terms).rewritten(condition),
                       [](const Condition& each) { return is_measure(each) ? unknown() : nullptr; });
}

bool is_capitalised(std::string_view name) {
  return std::ranges::none_of(name, [](char letter) { return letter >= 'a' && letter <= 'z'; });
}

bool has_unknown(const Condition& condition) {
  return any_term(condition,
                  [](const Term& each) { return each.form == Form::constant && each.text == unknown_name; });
}

}  // namespace robust
