// Registers, breakpoints and the fork server's code. Each architecture has a file of its own.
#pragma once

#if defined(__x86_64__)
#include "machine_x86_64.h"
#elif defined(__aarch64__)
#include "machine_aarch64.h"
#else
#error "only x86-64 and AArch64 are supported"
#endif
