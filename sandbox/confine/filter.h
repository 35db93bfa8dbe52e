// The system calls that the sandbox refuses.
#pragma once

#include <linux/filter.h>

#include <span>

namespace robust::confine {

// Compiled on first use.
std::span<const sock_filter> system_call_filter();

// Inside.
void install_filter(std::span<const sock_filter> filter);

}  // namespace robust::confine
