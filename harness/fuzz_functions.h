// `robust fuzz SUITE` for a suite of functions: builds their entry point, and gives each form its turns.
#pragma once

#include "harness/fuzz_plan.h"

namespace robust {

// Whether the word is a suite of functions, and not one of utilities or a command.
bool names_functions(const std::string& suite);

int fuzz_functions(const FuzzRequest& request, const FuzzBudget& budget);

}  // namespace robust
