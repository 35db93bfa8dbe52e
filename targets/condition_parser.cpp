// Parses conditions by precedence climbing, resolving names and checking sorts as it goes.
#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "targets/condition.h"

namespace robust {
namespace {

using Form = Term::Form;

[[noreturn]] void refuse(const std::string& message) { throw std::invalid_argument(message); }

Condition make(Form form, Sort sort, std::string_view text, std::vector<Condition> operands = {},
               size_t number = 0) {
  Term term{.form = form,
            .sort = sort,
            .text = std::string(text),
            .operands = std::move(operands),
            .number = number};
  term.after_call = form == Form::outcome || form == Form::old;
  term.follows_pointers =
      form == Form::index || term.text.starts_with("->") || (form == Form::unary && text == "*");
  // Names given by `let` repeat a term, and so its text, at little cost to the writer.
  term.size += text.size() / 64;
  for (const Condition& operand : term.operands) {
    term.size += operand->size;
    term.after_call |= operand->after_call;
    if (form == Form::size_of) continue;
    term.follows_pointers |=
        operand->follows_pointers || (form == Form::call && operand->sort == Sort::pointer);
  }
  if (term.size > max_condition_size) refuse(fmt::format("more than {} terms", max_condition_size));
  return std::make_shared<const Term>(std::move(term));
}

Condition truth(const Condition& condition) {
  if (condition->sort == Sort::number || condition->sort == Sort::pointer) {
    refuse(fmt::format("\"{}\" is not a truth value: compare it with {}", to_text(condition),
                       condition->sort == Sort::number ? "0" : "NULL"));
  }
  return condition;
}

Condition number(const Condition& condition) {
  if (condition->sort == Sort::pointer)
    refuse(fmt::format("\"{}\" is a pointer, not a number", to_text(condition)));
  return condition;
}

Condition pointer(const Condition& condition) {
  if (condition->sort == Sort::number || condition->sort == Sort::truth) {
    refuse(fmt::format("\"{}\" is not a pointer", to_text(condition)));
  }
  return condition;
}

Condition binary(std::string_view mark, const Condition& left, const Condition& right) {
  if (precedence_of(mark) <= precedence_of("&&"))
    return make(Form::binary, Sort::truth, mark, {truth(left), truth(right)});
  if (precedence_of(mark) == precedence_of("==")) return make(Form::binary, Sort::truth, mark, {left, right});
  if (mark != "+" && mark != "-")
    return make(Form::binary, Sort::number, mark, {number(left), number(right)});
  Sort sort = Sort::number;
  if (left->sort == Sort::pointer || right->sort == Sort::pointer) {
    // A pointer less something unknown may be a distance.
    if (mark == "+" || right->sort == Sort::number) sort = Sort::pointer;
    if (mark == "-" && right->sort == Sort::unknown) sort = Sort::unknown;
  } else if (left->sort == Sort::unknown || right->sort == Sort::unknown) {
    sort = Sort::unknown;
  }
  return make(Form::binary, sort, mark, {left, right});
}

class Parser {
 public:
  Parser(std::string_view text, const Scope& scope) : tokens_(c_tokens(text)), scope_(scope) {}

  Condition expression() {
    Condition first = operators(1);
    if (!take("?")) return first;
    const Condition then = deeper([&] { return expression(); });
    expect(":");
    const Condition otherwise = deeper([&] { return expression(); });
    const bool has_pointer = then->sort == Sort::pointer || otherwise->sort == Sort::pointer;
    const Sort sort = has_pointer                     ? Sort::pointer
                      : then->sort == otherwise->sort ? then->sort
                                                      : Sort::unknown;
    return make(Form::choice, sort, "?", {truth(first), then, otherwise});
  }

  Application application() {
    Application applied{.name = std::string(word())};
    if (take("(")) applied.arguments = list(")");
    return applied;
  }

  void expect_end() const {
    if (next_ < tokens_.size()) refuse(fmt::format("unexpected \"{}\"", peek()));
  }

 private:
  std::string_view peek() const { return next_ < tokens_.size() ? tokens_[next_].text : ""; }

  [[noreturn]] void expected(std::string_view what) const {
    refuse(fmt::format("expected {} {}", what,
                       peek().empty() ? "at the end" : fmt::format("before \"{}\"", peek())));
  }

  bool take(std::string_view mark) {
    if (peek() != mark) return false;
    ++next_;
    return true;
  }

  void expect(std::string_view mark) {
    if (!take(mark)) expected(fmt::format("\"{}\"", mark));
  }

  std::string_view word() {
    if (!is_c_name(peek())) expected("a name");
    return tokens_[next_++].text;
  }

  template <typename Parse>
  Condition deeper(Parse parse) {
    if (++depth_ > max_condition_depth) refuse(fmt::format("nested more than {} deep", max_condition_depth));
    Condition parsed = parse();
    --depth_;
    return parsed;
  }

  std::vector<Condition> list(std::string_view closing) {
    std::vector<Condition> items;
    while (!take(closing)) {
      if (!items.empty()) expect(",");
      items.push_back(deeper([&] { return expression(); }));
    }
    return items;
  }

  Condition operators(int tightness) {
    Condition left = unary();
    for (int own = 0; (own = precedence_of(peek())) >= tightness;) {
      const std::string_view mark = tokens_[next_++].text;
      if (mark == "in") {
        left = membership(left);
      } else {
        left = binary(mark, left, deeper([&] { return operators(mark == "=>" ? own : own + 1); }));
      }
    }
    return left;
  }

  Condition membership(const Condition& sought) {
    expect("[");
    Condition any;
    for (const Condition& item : list("]")) {
      const Condition equal = binary("==", sought, item);
      any = any ? binary("||", any, equal) : equal;
    }
    if (!any) refuse("the list after \"in\" is empty");
    return any;
  }

  Condition unary() {
    const std::string_view mark = peek();
    if (!take("!") && !take("-") && !take("~") && !take("*") && !take("&")) return postfix();
    const Condition operand = deeper([&] { return unary(); });
    if (mark == "!") return make(Form::unary, Sort::truth, mark, {truth(operand)});
    if (mark == "*") return make(Form::unary, Sort::unknown, mark, {pointer(operand)});
    if (mark == "&") return make(Form::unary, Sort::pointer, mark, {operand});
    return make(Form::unary, Sort::number, mark, {number(operand)});
  }

  Condition postfix() {
    Condition left = primary();
    while (true) {
      if (take(".")) {
        left = dotted(left, word());
      } else if (take("->")) {
        left = make(Form::member, Sort::unknown, fmt::format("->{}", word()), {pointer(left)});
      } else if (take("[")) {
        left = make(Form::index, Sort::unknown, "[]", {pointer(left), number(closed("]"))});
      } else {
        return left;
      }
    }
  }

  Condition closed(std::string_view closing) {
    Condition inner = deeper([&] { return expression(); });
    expect(closing);
    return inner;
  }

  static Condition dotted(const Condition& left, std::string_view name) {
    if (left->form != Form::parameter) {
      if (left->sort != Sort::unknown)
        refuse(fmt::format("\"{}\" is not a parameter, so it has no fact \"{}\"", to_text(left), name));
      return make(Form::member, Sort::unknown, fmt::format(".{}", name), {left});
    }
    const Type& type = *left->type;
    const std::optional<size_t> fact = type.fact_named(name);
    if (!fact) refuse(type.lacks_fact(name));
    return make(Form::fact, type.facts[*fact].is_number ? Sort::number : Sort::truth, name, {left}, *fact);
  }

  Condition primary() {
    if (take("(")) return closed(")");
    if (next_ == tokens_.size() || tokens_[next_].kind == CToken::Kind::mark) expected("a value");
    const CToken token = tokens_[next_++];
    if (token.kind == CToken::Kind::word) return take("(") ? called(token.text) : named(token.text);
    if (token.kind == CToken::Kind::quoted && !is_closed(token.text))
      refuse(fmt::format("{} is not closed", token.text));
    return make(Form::literal, token.text.ends_with('"') ? Sort::pointer : Sort::number, token.text);
  }

  static bool is_closed(std::string_view quoted) {
    const size_t opening = quoted.find_first_of("\"'");
    const size_t backslashes = quoted.size() - 2 - quoted.find_last_not_of('\\', quoted.size() - 2);
    return opening + 1 < quoted.size() && quoted.back() == quoted[opening] && backslashes % 2 == 0;
  }

  static bool is_constant(std::string_view name) {
    return std::ranges::any_of(name, [](char letter) { return letter >= 'A' && letter <= 'Z'; });
  }

  Condition named(std::string_view name) const {
    if (const auto known = scope_.names.find(name); known != scope_.names.end()) return known->second;
    if (name == "true" || name == "false") return make(Form::literal, Sort::truth, name);
    if (name == "result") return make(Form::outcome, scope_.result, name);
    if (name == "errno" || name == "error") return make(Form::outcome, Sort::number, name);
    if (name == "failed") return make(Form::outcome, Sort::truth, name);
    if (name == "NULL") return make(Form::constant, Sort::pointer, name);
    if (const SupportName* support = scope_.support.find(name)) {
      return make(Form::constant, support->arity ? Sort::pointer : support->sort, name);
    }
    if (is_constant(name)) return make(Form::constant, Sort::unknown, name);
    std::vector<std::string> known{"result", "errno", "error", "failed"};
    for (const auto& [other, term] : scope_.names) known.push_back(other);
    refuse(fmt::format("unknown name \"{}\"{}", name, suggestion(name, known)));
  }

  Condition called(std::string_view name) {
    if (name == "sizeof") return size_of();
    std::vector<Condition> arguments = list(")");
    if (name == "old") {
      if (arguments.size() != 1 || arguments[0]->after_call)
        refuse("old() takes one expression that exists before the call");
      return make(Form::old, arguments[0]->sort, name, arguments);
    }
    if (const auto own = scope_.names.find(std::string(name) + "()"); own != scope_.names.end()) {
      if (own->second->number != arguments.size())
        refuse(fmt::format("\"{}\" takes {} arguments, not {}", name, own->second->number, arguments.size()));
      return make(Form::call, own->second->sort, name, std::move(arguments));
    }
    const SupportName* function = scope_.support.find(name);
    // Macros such as S_ISDIR count as constants do.
    if (function == nullptr && is_constant(name))
      return make(Form::call, Sort::unknown, name, std::move(arguments));
    if (function == nullptr) {
      refuse(
          fmt::format("unknown support function \"{}\"{}", name, suggestion(name, scope_.support.names())));
    }
    if (function->arity && *function->arity != arguments.size()) {
      refuse(fmt::format("\"{}\" takes {} arguments, not {}", name, *function->arity, arguments.size()));
    }
    return make(Form::call, function->sort, name, std::move(arguments));
  }

  Condition size_of() {
    if (!is_c_name(peek()) || scope_.names.contains(peek()) || peek() == "result") {
      return make(Form::size_of, Sort::number, "", {closed(")")});
    }
    std::string type;
    while (!take(")")) type.append(type.empty() ? "" : " ").append(take("*") ? "*" : word());
    return make(Form::size_of, Sort::number, type);
  }

  std::vector<CToken> tokens_;
  size_t next_ = 0;
  size_t depth_ = 0;
  const Scope& scope_;
};

}  // namespace

Condition parse_expression(std::string_view text, const Scope& scope) {
  Parser parser(text, scope);
  Condition parsed = parser.expression();
  parser.expect_end();
  return parsed;
}

Condition parse_condition(std::string_view text, const Scope& scope) {
  return truth(parse_expression(text, scope));
}

Application parse_application(std::string_view text, const Scope& scope) {
  Parser parser(text, scope);
  Application parsed = parser.application();
  parser.expect_end();
  return parsed;
}

}  // namespace robust
