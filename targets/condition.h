// The condition language of docs/contracts.md, as a tree.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "typevalues/c_text.h"
#include "typevalues/dictionary.h"
#include "typevalues/support.h"

namespace robust {

struct Term;
using Condition = std::shared_ptr<const Term>;

struct Term {
  enum class Form : std::uint8_t {
    literal,
    constant,   // Of the system's headers, or a support name that is not called.
    parameter,  // `text` is its name.
    fact,       // `text` is its name; the operand is the parameter.
    outcome,    // result, errno, failed or error.
    old,
    call,
    member,  // `text` is ".name" or "->name".
    index,
    size_of,  // Of the operand, or else of the type in `text`.
    unary,
    binary,
    choice,
  };

  Form form = Form::literal;
  Sort sort = Sort::unknown;
  std::string text;
  std::vector<Condition> operands;
  size_t number = 0;           // Of a parameter in the signature, or of a fact in its type.
  const Type* type = nullptr;  // Of a parameter.

  // These cover the operands too.
  size_t size = 1;
  bool after_call = false;
  bool follows_pointers = false;
};

Condition parameter_term(const std::string& name, size_t number, const Type& type);

struct Scope {
  const Support& support;
  Sort result = Sort::unknown;
  std::map<std::string, Condition, std::less<>> names;  // Parameters, a group's arguments and `let` names.
};

inline constexpr size_t max_condition_depth = 64;
inline constexpr size_t max_condition_size = 4096;

// Both throw std::invalid_argument, with a message that names the fault but not the place.
Condition parse_expression(std::string_view text, const Scope& scope);
Condition parse_condition(std::string_view text, const Scope& scope);  // It must give a truth value.

// "name(argument, ...)", as in `uses`.
struct Application {
  std::string name;
  std::vector<Condition> arguments;
};
Application parse_application(std::string_view text, const Scope& scope);

// How tightly a binary operator binds: higher is tighter, and 0 is no operator.
int precedence_of(std::string_view mark);

// Text that parses to the same tree.
std::string to_text(const Condition& condition);

}  // namespace robust
