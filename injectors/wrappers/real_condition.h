// Rewrites a contract's condition into what a wrapper can ask of real arguments.
#pragma once

#include <map>
#include <set>
#include <string>

#include "targets/condition.h"

namespace robust {

// What the arguments of a call give.
struct RealTerms {
  const Support& support;
  std::set<size_t> parameters;
  std::map<std::string, std::string> others;  // A term as it is written, such as "job->format", to its C.
  bool doubts_lengths = false;                // A length from another argument then asks only for one byte.
};

// The result has no facts. It asks about memory through the macros of c/pages.h, and has the constant UNKNOWN
// for whatever cannot be known. Throws if a type's `real` key does not parse.
Condition real_condition(const Condition& condition, const RealTerms& terms);

bool has_unknown(const Condition& condition);

bool is_capitalised(std::string_view name);  // As a constant's is.

}  // namespace robust
