// Searches and rewrites the trees of conditions. A null condition has no terms.
#pragma once

#include <functional>
#include <set>

#include "targets/condition.h"

namespace robust {

// Whether `test` holds for the term or one below it.
bool any_term(const Condition& condition, const std::function<bool(const Term&)>& test);

bool mentions_outcome(const Condition& condition, std::string_view name);  // Such as "errno".

std::set<size_t> parameters_in(const Condition& condition);

// A copy in which each outermost term for which `replacement` gives a condition is replaced by that.
Condition replace_terms(const Condition& condition,
                        const std::function<Condition(const Condition&)>& replacement);

}  // namespace robust
