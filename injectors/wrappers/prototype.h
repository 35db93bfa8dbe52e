// Reads the prototypes of functions from preprocessed C.
#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "typevalues/c_text.h"

namespace robust {

struct Prototype {
  std::string symbol;  // The function's name, unless an assembler label gives it another.
  std::string result;
  std::vector<std::string> parameters;  // Types without names, as a cast takes them.
  bool variadic = false;
  bool returns = true;  // False if it is declared never to.

  bool operator==(const Prototype&) const = default;
};

using Prototypes = std::map<std::string, Prototype, std::less<>>;  // By name.

// Static functions and those without a parameter list are left out.
Prototypes read_prototypes(std::string_view preprocessed);

using Tokens = std::span<const CToken>;

// The place of the bracket that closes the one at `opening`, or the end. Any other token closes itself.
size_t closing_of(Tokens tokens, size_t opening);

// What commas set apart, from `first` up to a closing parenthesis.
std::vector<Tokens> arguments_from(Tokens tokens, size_t first);

}  // namespace robust
