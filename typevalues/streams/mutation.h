// Small random changes to an input that has proved interesting.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "typevalues/streams/grammar.h"

namespace robust {

// What a mutation may put in.
struct Material {
  std::span<const std::string> tokens;
  std::span<const std::string> clues;  // What the code that this input reaches compares with.
  const Grammar& values;               // The built-in grammar of that name.
  const Grammar& grammar;
  std::string_view other;  // Another input.
};

// It grows by a few kilobytes at most.
std::string mutated(std::string bytes, const Material& material, Random& random);

// Repeats a short part of the input, or two around a middle as in nesting, to add about `growth` bytes.
std::string stretched(std::string bytes, size_t growth, Random& random);

}  // namespace robust
