// The stack of a thread that ptrace has stopped, without the frames of the preloaded wrappers.
#pragma once

#include <sys/types.h>

#include "classifiers/program_run.h"

namespace robust::inject {

ProgramStack program_stack(pid_t thread);
ProgramStack stack_at_fault(
    pid_t thread);  // Nor what a wrapper calls, to ask its question or to do the work.

}  // namespace robust::inject
