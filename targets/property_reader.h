// What a `[property.NAME]` has that a function has not: assumptions, steps and claims.
#pragma once

#include <string>
#include <vector>

#include "targets/contract.h"

namespace robust {

const std::vector<std::string>& property_keys();

// Assumptions about the parameters become `undefined` clauses, and claims `ensures` clauses.
void read_property(Contract& contract, const Toml& table, Scope scope, const std::string& family);

}  // namespace robust
