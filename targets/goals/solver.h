// Finds cases for a contract's goals in a few rounds, by looking at which terms stand in the way.
#pragma once

#include <cstdint>

#include "targets/goals/pursuit.h"

namespace robust {

// It tries each value once. Then, for each goal, it takes the values for an unmet term from a case that met
// it, and moves numbers and lengths by as much as a comparison missed.
void solve(Pursuit& pursuit, std::uint64_t seed);

}  // namespace robust
