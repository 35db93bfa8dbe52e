// Watches one run, with all the processes that it starts, until it ends or has to be ended.
#pragma once

#include <sys/ptrace.h>

#include "observation.h"
#include "tasks.h"

// Any of these may be null. Each is called while the task is stopped.
struct watchers {
  void (*executed)(pid_t task);
  bool (*trapped)(pid_t task);  // Whether the trap was a breakpoint, which is now out of the way.
  void (*crashed)(pid_t task, const struct crash* crash);  // The last call counts, if the run has a crash.
  void (*sampled)(pid_t task);                             // Some dozen times, before a hang is ended.
  // At the start of each system call. If it returns true, watch() returns and leaves the tasks alive.
  bool (*calls)(pid_t task, const struct __ptrace_syscall_info* call);
  void (*ticked)(void);  // Every few milliseconds, while the tasks run.
};

// The clock that interrupts waiting. It must run during watch().
void run_clock(bool running);

// `first` is among the tasks, and runs. Returns false if `calls` broke the run off.
bool watch(pid_t first, struct run_limits limits, const struct watchers* watchers,
           struct run_observation* seen);

// Whether the last run set a timer. That is only seen with a `calls` watcher.
extern bool timer_was_set;
