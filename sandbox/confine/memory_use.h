// How much memory the sandbox's processes hold. An ordinary user has no control group to count it.
#pragma once

#include <cstdint>

#include "sandbox/confine/process_tree.h"

namespace robust::confine {

// Inside, in the first process. The figure is a cheap upper estimate while it is within `limit`, and is
// measured with care before it is reported as beyond.
std::uint64_t memory_in_use(const ProcessTree& tree, std::uint64_t limit);

}  // namespace robust::confine
