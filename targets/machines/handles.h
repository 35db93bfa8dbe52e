// Derives a machine for each type of handle that a suite's functions create, use and destroy.
#pragma once

#include <span>
#include <vector>

#include "targets/machines/machine.h"

namespace robust {

// A type has one if some function destroys it. Its model knows only which handles are live.
std::vector<Machine> handle_machines(std::span<const Contract> contracts, const Support& support);

}  // namespace robust
