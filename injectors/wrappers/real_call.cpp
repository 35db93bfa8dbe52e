#include "injectors/wrappers/real_call.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "targets/term_building.h"

namespace robust {
namespace {

using Form = Term::Form;
using Arguments = std::vector<std::vector<CToken>>;

// The calls of the function in a contract's `call`, the tested one last. In `APPLY(f, a, b)`, a support
// function passes on what follows `f`.
std::vector<Arguments> calls_in(const Contract& contract) {
  const std::string callee = callee_of(contract);
  const std::vector<CToken> tokens = c_tokens(contract.call);
  std::vector<Arguments> calls;
  for (size_t at = 0; at + 1 < tokens.size(); ++at) {
    if (tokens[at].text != callee || (tokens[at + 1].text != "(" && tokens[at + 1].text != ",")) continue;
    const bool is_parameter = std::ranges::count(contract.parameters, callee, &Parameter::name) > 0;
    if (is_parameter && tokens[at + 1].text == ",") continue;
    Arguments& call = calls.emplace_back();
    for (const Tokens argument : arguments_from(tokens, at + 2))
      call.emplace_back(argument.begin(), argument.end());
  }
  return calls;
}

Arguments arguments_at(size_t place, std::span<const Contract* const> forms) {
  Arguments found;
  for (const Contract* form : forms) {
    for (Arguments& call : calls_in(*form)) {
      if (place < call.size()) found.push_back(std::move(call[place]));
    }
  }
  return found;
}

std::string text_of(Tokens tokens) {
  if (tokens.empty()) return "";
  return {tokens.front().text.begin(), tokens.back().text.end()};
}

Tokens without_cast(Tokens tokens) {
  const size_t closing = closing_of(tokens, 0);
  const bool is_cast = closing > 1 && closing + 2 == tokens.size() && tokens[closing - 1].text == "*";
  return is_cast ? tokens.last(1) : tokens;
}

bool is_null(Tokens tokens) { return text_of(without_cast(tokens)) == "NULL"; }

bool is_constant(Tokens tokens, const Support& support) {
  return std::ranges::all_of(tokens, [&](const CToken& token) {
    if (token.kind != CToken::Kind::word) return token.kind != CToken::Kind::quoted && token.text != "&";
    return support.find(token.text) == nullptr && is_capitalised(token.text);
  });
}

std::vector<std::string> variables_of(const Contract& contract) {
  std::vector<std::string> names;
  names.reserve(contract.parameters.size());
  for (const Parameter& parameter : contract.parameters) names.push_back("p_" + parameter.name);
  return names;
}

bool has_outer(const std::string& text, std::string_view mark) {
  const std::vector<CToken> tokens = c_tokens(text);
  for (size_t at = 0; at < tokens.size(); at = closing_of(tokens, at) + 1) {
    if (tokens[at].text == mark || tokens[at].text == "?") return true;
  }
  return false;
}

}  // namespace

std::string c_and(const std::string& a, const std::string& b) {
  if (a == "false" || b == "true" || a == b) return a;
  if (b == "false" || a == "true") return b;
  const auto bound = [](const std::string& text) { return has_outer(text, "||") ? "(" + text + ")" : text; };
  return bound(a) + " && " + bound(b);
}

std::string c_or(const std::string& a, const std::string& b) {
  if (a == "true" || b == "false" || a == b) return a;
  if (b == "true" || a == "false") return b;
  const auto bound = [](const std::string& text) { return has_outer(text, "&&") ? "(" + text + ")" : text; };
  return bound(a) + " || " + bound(b);
}

RealCall::RealCall(const Contract& contract, std::span<const Contract* const> forms,
                   const Interposer& interposer)
    : contract_(contract),
      terms_{interposer.support()},
      text_(contract, variables_of(contract), {}),
      sources_(contract.parameters.size()) {
  const Prototype& prototype = interposer.prototype(contract.function);
  const size_t named = prototype.parameters.size();
  const std::vector<Arguments> calls = calls_in(contract);
  if (calls.empty()) {
    applies_ = "false";
    return;
  }
  if (prototype.variadic) terms_.others["REST"] = "rest";
  if (named > 0 && prototype.parameters.back().ends_with("va_list"))
    terms_.others["REST"] = fmt::format("arg{}", named);
  bool is_understood = true;
  const Arguments& arguments = calls.back();
  for (size_t i = 0; i < std::min(arguments.size(), named); ++i) {
    const std::string real = fmt::format("arg{}", i + 1);
    const Arguments all = arguments_at(i, forms);
    if (const std::optional<size_t> parameter = bind(arguments[i], real, interposer.names())) {
      if (std::ranges::any_of(all, is_null)) lawful_nulls_.insert(*parameter);
      continue;
    }
    // A constant that all forms share only spares the test a parameter. Any other may be what tells the forms
    // apart, as a command of fcntl does.
    const auto differs = [&](Tokens other) { return text_of(other) != text_of(arguments[i]); };
    if (!is_constant(arguments[i], terms_.support)) {
      is_understood = false;
    } else if (prototype.variadic || std::ranges::any_of(all, differs)) {
      applies_ =
          c_and(applies_, is_null(arguments[i]) ? fmt::format("!RB_POINTER({})", real)
                                                : fmt::format("{} == ({})", real, text_of(arguments[i])));
    }
  }
  // What a variadic function takes next depends on its named arguments.
  for (size_t i = named; prototype.variadic && is_understood && i < arguments.size(); ++i) {
    const std::optional<size_t> parameter = parameter_named(text_of(arguments[i]));
    if (!parameter || contract.parameters[*parameter].type->c.find("double") != std::string::npos) break;
    bind(arguments[i], fmt::format("rb_word_in(rest, {})", i - named), interposer.names());
  }
}

std::optional<size_t> RealCall::parameter_named(std::string_view name) const {
  const auto found = std::ranges::find(contract_.parameters, name, &Parameter::name);
  if (found == contract_.parameters.end()) return std::nullopt;
  return static_cast<size_t>(found - contract_.parameters.begin());
}

// Gives the parameter, if the argument is simply that.
std::optional<size_t> RealCall::bind(Tokens argument, const std::string& real, const SymbolNames& names) {
  argument = without_cast(argument);
  if (argument.size() == 3 && argument[1].text == "->") terms_.others[text_of(argument)] = real;
  const bool is_boxed = argument.size() == 4 && names.is_box(argument[0].text);
  const std::optional<size_t> parameter = parameter_named(is_boxed ? argument[2].text : text_of(argument));
  if (!parameter || !terms_.parameters.insert(*parameter).second) return std::nullopt;
  const std::string& type = contract_.parameters[*parameter].type->c;
  if (is_boxed) {
    applies_ = c_and(applies_, fmt::format("READABLE({0}, sizeof *{0})", real));
    sources_[*parameter] = fmt::format("({})*{}", type, real);
    return std::nullopt;
  }
  const bool may_be_union = sort_of(type) == Sort::pointer && real.starts_with("arg");
  sources_[*parameter] =
      may_be_union ? fmt::format("RB_POINTER({})", real) : fmt::format("({}){}", type, real);
  return parameter;
}

std::string RealCall::bindings(std::string_view used) const {
  const std::vector<CName> names = c_names(used);
  std::string lines;
  for (const size_t i : terms_.parameters) {
    if (std::ranges::count(names, text_.variable(i), &CName::text) == 0) continue;
    lines += fmt::format("    {} = {};\n", c_declaration(contract_.parameters[i].type->c, text_.variable(i)),
                         sources_[i]);
  }
  return lines;
}

// What must hold before the term can be evaluated.
std::string RealCall::safety_of(const Condition& condition) {
  const Term& term = *condition;
  std::string safe = "true";
  if (term.form == Form::size_of) return safe;
  for (const Condition& operand : term.operands) safe = c_and(safe, safety_of(operand));
  if (term.form == Form::old) return safe == "true" ? safe : "false";
  if (term.form == Form::index || (term.form == Form::member && term.text.starts_with("->")) ||
      (term.form == Form::unary && term.text == "*")) {
    return c_and(safe, fmt::format("READABLE(&{0}, sizeof({0}))", text_(condition)));
  }
  const bool divides = term.form == Form::binary && (term.text == "/" || term.text == "%");
  if (!divides || term.operands[1]->form == Form::literal || term.operands[1]->form == Form::size_of)
    return safe;
  return c_and(safe, fmt::format("({}) != 0", text_(term.operands[1])));
}

std::string RealCall::certain(const Condition& condition, bool value) {
  const Term& term = *condition;
  const std::vector<Condition>& operands = term.operands;
  if (term.form == Form::literal && term.sort == Sort::truth)
    return (term.text == "true") == value ? "true" : "false";
  if (term.form == Form::unary && term.text == "!") return certain(operands[0], !value);
  if (is_logic(term)) {
    const std::string left = certain(operands[0], term.text == "=>" ? !value : value);
    return ((term.text == "&&") == value ? c_and : c_or)(left, certain(operands[1], value));
  }
  if (term.form == Form::choice) {
    const std::array<std::string, 2> ways{certain(operands[1], value), certain(operands[2], value)};
    const std::string chosen =
        c_or(c_and(certain(operands[0], true), ways[0]), c_and(certain(operands[0], false), ways[1]));
    return has_unknown(operands[0]) ? c_or(chosen, c_and(ways[0], ways[1])) : chosen;
  }
  if (has_unknown(condition)) return "false";
  const std::string safe = safety_of(condition);
  if (safe == "false") return "false";
  if (!value && term.form == Form::binary && (term.text == "==" || term.text == "!=")) {
    Term opposite = term;
    opposite.text = term.text == "==" ? "!=" : "==";
    return c_and(safe, text_(std::make_shared<const Term>(std::move(opposite))));
  }
  const bool is_loose = term.form == Form::binary;
  return c_and(safe, value ? text_(condition)
                           : fmt::format(fmt::runtime(is_loose ? "!({})" : "!{}"), text_(condition)));
}

std::string RealCall::certainly(const Condition& condition, bool value) {
  if (!condition) return value ? "true" : "false";
  return certain(real_condition(condition, terms_), value);
}

std::optional<std::string> RealCall::value(const Condition& expression) {
  const Condition real = real_condition(expression, terms_);
  if (has_unknown(real) || safety_of(real) != "true") return std::nullopt;
  return text_(real);
}

std::optional<std::string> RealCall::parameter_value(size_t parameter) {
  const Parameter& declared = contract_.parameters[parameter];
  return value(parameter_term(declared.name, parameter, *declared.type));
}

std::string RealCall::passing(const Condition& expression, std::string_view function) {
  const Condition real = real_condition(expression, terms_);
  if (has_unknown(real)) return "";
  const std::string safe = safety_of(real);
  return fmt::format("{}{}((const void *){});", safe == "true" ? "" : "if (" + safe + ") ", function,
                     text_(real));
}

}  // namespace robust
