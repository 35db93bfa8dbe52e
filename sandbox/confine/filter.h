// The system calls that the sandbox refuses.
#pragma once

#include <linux/filter.h>

#include <span>

namespace robust::confine {

using Filter = std::span<const sock_filter>;

// Each is compiled on first use.
Filter namespace_filter();
Filter fence_filter(bool sets_attributes);  // Also denies what Landlock cannot cover.
Filter gate_filter(bool sets_attributes);   // Holds up the calls of gate.h.

// Inside.
void install_filter(Filter filter);
int install_gate(Filter filter);  // Returns the listener.

}  // namespace robust::confine
