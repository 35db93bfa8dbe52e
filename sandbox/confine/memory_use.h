// How much memory the sandbox's processes hold. An ordinary user has no control group to count it.
#pragma once

#include <cstdint>

namespace robust::confine {

// Inside, in the first process. `proc` is the sandbox's /proc. The figure is a cheap upper estimate while it
// is within `limit`, and is measured with care before it is reported as beyond.
std::uint64_t memory_in_use(int proc, std::uint64_t limit);

}  // namespace robust::confine
