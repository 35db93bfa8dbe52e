// A function's `signature` or a property's `for_all`, with its `only` and `without`.
#pragma once

#include "targets/contract.h"

namespace robust {

// Fills in the result's type, the parameters and the call.
void read_signature(Contract& contract, const Toml& table, Dictionary& dictionary);

}  // namespace robust
