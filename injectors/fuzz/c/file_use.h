// Which file a system call is about.
#pragma once

#include <sys/ptrace.h>

#include "tasks.h"

// Whether the call would learn something of the input: its content, its size or its end.
bool touches_input(pid_t task, const struct __ptrace_syscall_info* call);

// These tell `robust` of code that is loaded and of paths that are missing.
void report_program(pid_t task);
void report_file_use(pid_t task, const struct __ptrace_syscall_info* call);
