// Makes the terms of conditions that nobody wrote, and takes written ones apart.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "targets/condition.h"

namespace robust {

using Rewrite = std::function<Condition(const Condition&)>;

Condition new_term(Term::Form form, Sort sort, std::string_view text, std::vector<Condition> operands = {});

// The same term, with each operand rewritten.
Condition with_operands(Term term, const Rewrite& rewrite);

bool is_logic(const Term& term);  // `&&`, `||` or `=>`.

// A decimal, octal or hexadecimal literal without a suffix, if it fits.
std::optional<std::int64_t> c_integer_in(std::string_view literal);

}  // namespace robust
