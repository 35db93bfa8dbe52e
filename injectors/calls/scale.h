// Lets the planners of `targets/goals` measure cases on the system under test.
#pragma once

#include "injectors/calls/arguments.h"
#include "targets/goals/pursuit.h"

namespace robust {

// Nothing if some parameter has no value that can be built. `arguments` must be new, and outlive the pursuit.
std::optional<Pursuit> pursuit_on(Arguments& arguments, const Goals& goals);

}  // namespace robust
