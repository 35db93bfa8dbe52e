#include "targets/machines/formula.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <stdexcept>

#include "targets/term_building.h"

namespace robust {

// The operators come in the order of `marks`, and the functions in that of `functions`.
// clang-format off
enum class Formula::Operation : std::uint8_t {
  implies, either, both, equal, unequal, less, at_most, greater, at_least, bit_or, bit_xor, bit_and, left, right,
  plus, minus, times, quotient, remainder,
  length, part, join, overwrite, repeat, find, byte, min, max,
  literal, variable, choice, negation, negative, complement, index, same_text, other_text,
};
// clang-format on

namespace {

using Form = Term::Form;

constexpr std::array<std::string_view, 19> marks{"=>", "||", "&&", "==", "!=", "<", "<=", ">", ">=", "|",
                                                 "^",  "&",  "<<", ">>", "+",  "-", "*",  "/", "%"};

struct Function {
  std::string_view name;
  Sort result;
  std::string_view parameters;  // t for a text, n for a number.
};

constexpr std::array<Function, 9> functions{{{"length", Sort::number, "t"},
                                             {"part", Sort::pointer, "tnn"},
                                             {"join", Sort::pointer, "tt"},
                                             {"overwrite", Sort::pointer, "tnt"},
                                             {"repeat", Sort::pointer, "tn"},
                                             {"find", Sort::number, "tn"},
                                             {"byte", Sort::pointer, "n"},
                                             {"min", Sort::number, "nn"},
                                             {"max", Sort::number, "nn"}}};

const Type& model_type() {
  static const Type type{.name = "model"};
  return type;
}

std::string unquoted(std::string_view literal) { return c_unescaped(literal.substr(1, literal.size() - 2)); }

std::optional<std::int64_t> number_of(std::string_view literal) {
  if (literal == "true" || literal == "false") return literal == "true";
  if (literal.starts_with('\'')) {
    const std::string bytes = unquoted(literal);
    if (bytes.size() != 1) return std::nullopt;
    return static_cast<unsigned char>(bytes.front());
  }
  return c_integer_in(literal);
}

bool is_known_here(const Term& term) {
  switch (term.form) {
    case Form::literal: return term.text.starts_with('"') || number_of(term.text).has_value();
    case Form::parameter: return term.type == &model_type();
    case Form::call: return std::ranges::count(functions, term.text, &Function::name) > 0;
    case Form::unary: return term.text != "*" && term.text != "&";
    case Form::index:
    case Form::binary:
    case Form::choice: return true;
    default: return false;
  }
}

}  // namespace

Condition variable_term(const std::string& name, size_t number, Sort sort) {
  return std::make_shared<const Term>(
      Term{.form = Form::parameter, .sort = sort, .text = name, .number = number, .type = &model_type()});
}

void add_model_functions(Scope& scope) {
  for (const Function& function : functions) {
    const std::string name(function.name);
    scope.names[name + "()"] = std::make_shared<const Term>(Term{
        .form = Form::call, .sort = function.result, .text = name, .number = function.parameters.size()});
  }
}

const Term* beyond_model(const Term& term) {
  if (!is_known_here(term)) return &term;
  for (const Condition& operand : term.operands) {
    if (const Term* unknown = beyond_model(*operand)) return unknown;
  }
  return nullptr;
}

class Formula::Builder {
 public:
  explicit Builder(Formula& formula) : formula_(formula) {}

  std::uint32_t add(const Condition& condition) {
    formula_.nodes_.push_back(node_of(condition));
    return static_cast<std::uint32_t>(formula_.nodes_.size() - 1);
  }

 private:
  Sort sort_at(std::uint32_t node) const { return formula_.nodes_[node].sort; }
  bool is_text(std::uint32_t node) const { return sort_at(node) == Sort::pointer; }

  std::uint32_t operand(const Condition& condition, bool text) {
    const std::uint32_t node = add(condition);
    if (is_text(node) == text) return node;
    throw std::invalid_argument(fmt::format("\"{}\" is {}a text", to_text(condition), text ? "not " : ""));
  }

  Node literal(const Term& term) {
    if (term.sort != Sort::pointer)
      return {.operation = Operation::literal, .sort = term.sort, .literal = {*number_of(term.text)}};
    const std::string& bytes =
        *formula_.literals_.emplace_back(std::make_shared<std::string>(unquoted(term.text)));
    return {
        .operation = Operation::literal, .sort = Sort::pointer, .literal = {std::ssize(bytes), bytes.data()}};
  }

  Node call(const Term& term) {
    const auto* function = std::ranges::find(functions, term.text, &Function::name);
    std::array<std::uint32_t, 3> given{};
    for (size_t i = 0; i < term.operands.size(); ++i)
      given.at(i) = operand(term.operands[i], function->parameters[i] == 't');
    return {static_cast<Operation>(std::ssize(marks) + (function - functions.begin())), function->result,
            given[0], given[1], given[2]};
  }

  Node binary(const Term& term) {
    auto operation = static_cast<Operation>(std::ranges::find(marks, term.text) - marks.begin());
    const bool takes_texts = operation == Operation::equal || operation == Operation::unequal;
    const std::uint32_t left = takes_texts ? add(term.operands[0]) : operand(term.operands[0], false);
    const Sort sort = operation <= Operation::at_least ? Sort::truth : Sort::number;
    if (is_text(left))
      operation = operation == Operation::equal ? Operation::same_text : Operation::other_text;
    return {operation, sort, left, operand(term.operands[1], is_text(left))};
  }

  Node node_of(const Condition& condition) {
    const Term& term = *condition;
    const std::vector<Condition>& operands = term.operands;
    switch (term.form) {
      case Form::literal: return literal(term);
      case Form::parameter: return {Operation::variable, term.sort, static_cast<std::uint32_t>(term.number)};
      case Form::call: return call(term);
      case Form::binary: return binary(term);
      case Form::index:
        return {Operation::index, Sort::number, operand(operands[0], true), operand(operands[1], false)};
      case Form::unary: {
        const Operation arithmetic = term.text == "-" ? Operation::negative : Operation::complement;
        return {term.text == "!" ? Operation::negation : arithmetic, term.sort, operand(operands[0], false)};
      }
      default: break;
    }
    const std::uint32_t test = operand(operands[0], false);
    const std::uint32_t then = add(operands[1]);
    const std::uint32_t otherwise = operand(operands[2], is_text(then));
    return {Operation::choice, sort_at(then) == sort_at(otherwise) ? sort_at(then) : Sort::number, test, then,
            otherwise};
  }

  Formula& formula_;
};

class Formula::Evaluation {
 public:
  Evaluation(const Formula& formula, std::span<const Datum> variables, std::pmr::memory_resource& memory)
      : formula_(formula), variables_(variables), memory_(memory) {}

  // Most nodes are leaves, and need no call.
  Datum at(std::uint32_t number) {
    const Node& node = formula_.nodes_[number];
    if (node.operation == Operation::variable) return variables_[node.first];
    return node.operation == Operation::literal ? node.literal : computed(node);
  }

 private:
  std::int64_t number(std::uint32_t node) { return at(node).number; }
  bool holds(std::uint32_t node) { return number(node) != 0; }
  static Datum truth(bool holds) { return {holds ? 1 : 0}; }

  [[noreturn]] void fail(std::string_view what) const {
    throw std::runtime_error(fmt::format("{}: the model {}", formula_.place_, what));
  }

  Datum checked(__int128 exact) const {
    if (exact != static_cast<std::int64_t>(exact)) fail("makes a number of more than 64 bits");
    return {static_cast<std::int64_t>(exact)};
  }

  std::span<char> new_text(__int128 size) {
    if (size > max_text_size) fail(fmt::format("makes a text of more than {} bytes", max_text_size));
    const auto count = static_cast<size_t>(size);
    return {static_cast<char*>(memory_.allocate(count + 1, 1)), count};
  }

  Datum overwritten(Datum text, std::int64_t offset, Datum added) {
    if (added.number == 0 || (text.number == 0 && offset == 0)) return added.number == 0 ? text : added;
    if (offset < 0) fail("writes before the start of a text");
    const std::span<char> made = new_text(std::max<__int128>(text.number, __int128{offset} + added.number));
    std::fill(std::ranges::copy(text.text(), made.begin()).out, made.end(), '\0');
    std::ranges::copy(added.text(), made.begin() + offset);
    return {std::ssize(made), made.data()};
  }

  Datum repeated(Datum text, std::int64_t times) {
    const std::span<char> made = new_text(__int128{text.number} * std::max<std::int64_t>(times, 0));
    for (auto place = made.begin(); place != made.end();) place = std::ranges::copy(text.text(), place).out;
    return {std::ssize(made), made.data()};
  }

  Datum of_text(const Node& node, Datum text) {
    if (node.operation == Operation::length) return {text.number};
    const Datum second = at(node.second);
    switch (node.operation) {
      case Operation::same_text: return truth(text.text() == second.text());
      case Operation::other_text: return truth(text.text() != second.text());
      case Operation::join: return overwritten(text, text.number, second);
      case Operation::overwrite: return overwritten(text, second.number, at(node.third));
      case Operation::repeat: return repeated(text, second.number);
      case Operation::find:
        return {std::ranges::find(text.text(), static_cast<char>(second.number)) - text.text().begin()};
      case Operation::part: {
        const std::int64_t start = std::clamp<std::int64_t>(second.number, 0, text.number);
        return {std::clamp<std::int64_t>(number(node.third), 0, text.number - start), text.bytes + start};
      }
      default: break;
    }
    if (second.number < 0 || second.number >= text.number) return {-1};
    return {static_cast<unsigned char>(text.bytes[second.number])};
  }

  Datum of_numbers(Operation operation, std::int64_t left, std::int64_t right) const {
    switch (operation) {
      case Operation::equal: return truth(left == right);
      case Operation::unequal: return truth(left != right);
      case Operation::less: return truth(left < right);
      case Operation::at_most: return truth(left <= right);
      case Operation::greater: return truth(left > right);
      case Operation::at_least: return truth(left >= right);
      case Operation::bit_or: return {left | right};
      case Operation::bit_xor: return {left ^ right};
      case Operation::bit_and: return {left & right};
      case Operation::plus: return checked(__int128{left} + right);
      case Operation::minus: return checked(__int128{left} - right);
      case Operation::times: return checked(__int128{left} * right);
      case Operation::min: return {std::min(left, right)};
      case Operation::max: return {std::max(left, right)};
      case Operation::left:
      case Operation::right:
        if (right < 0 || right > 63) fail(fmt::format("shifts by {} bits", right));
        return checked(operation == Operation::left ? __int128{left} << right : left >> right);
      default: break;
    }
    if (right == 0) fail("divides by zero");
    return checked(operation == Operation::quotient ? __int128{left} / right : __int128{left} % right);
  }

  Datum computed(const Node& node) {
    const Datum first = at(node.first);
    switch (node.operation) {
      case Operation::implies: return truth(first.number == 0 || holds(node.second));
      case Operation::either: return truth(first.number != 0 || holds(node.second));
      case Operation::both: return truth(first.number != 0 && holds(node.second));
      case Operation::choice: return at(first.number != 0 ? node.second : node.third);
      case Operation::negation: return truth(first.number == 0);
      case Operation::negative: return checked(-__int128{first.number});
      case Operation::complement: return {~first.number};
      case Operation::byte: return {1, &(new_text(1)[0] = static_cast<char>(first.number))};
      default: break;
    }
    if (formula_.nodes_[node.first].sort == Sort::pointer) return of_text(node, first);
    return of_numbers(node.operation, first.number, number(node.second));
  }

  const Formula& formula_;
  std::span<const Datum> variables_;
  std::pmr::memory_resource& memory_;
};

Formula::Formula(const Condition& condition, std::string place) : place_(std::move(place)) {
  if (const Term* unknown = beyond_model(*condition)) {
    throw std::invalid_argument(fmt::format("the model alone must settle this, and it cannot know \"{}\"",
                                            to_text(Condition(condition, unknown))));
  }
  nodes_.reserve(condition->size);
  Builder(*this).add(condition);
}

Datum Formula::operator()(std::span<const Datum> variables, std::pmr::memory_resource& memory) const {
  return Evaluation(*this, variables, memory).at(static_cast<std::uint32_t>(nodes_.size() - 1));
}

}  // namespace robust
