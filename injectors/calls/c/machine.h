// What each architecture's file provides.
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#include "protocol.h"

#pragma GCC visibility push(hidden)

// The only system call instructions that Syscall User Dispatch lets through lie between the two labels.
extern const char exempt_start[], exempt_end[];
long raw_system_call(long number, long a, long b, long c, long d, long e, long f);  // Gives -errno.
void return_from_signal(void);

// Runs `function` on the stack that ends at `top`, until something calls leave_stack(*resume).
void enter_stack(void (*function)(void), void* top, void** resume);
_Noreturn void leave_stack(void* resume);

// Gives the scratch registers and the stack below the caller fixed contents, whatever ran before.
void scrub(void);

// clone(flags) with the child running `function` on the stack that ends at `top`.
long clone_onto(long flags, void* top, void (*function)(void));

#pragma GCC visibility pop

#if defined(__x86_64__)
#include "x86_64.h"
#elif defined(__aarch64__)
#include "aarch64.h"
#else
#error "the runner supports x86-64 and AArch64"
#endif
