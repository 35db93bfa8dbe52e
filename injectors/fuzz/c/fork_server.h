// Runs the program once up to its first look at the input, parks it there, and forks each run from it.
// It is all done with ptrace, so static programs and scripts need nothing else.
#pragma once

#include "protocol.h"
#include "tasks.h"

struct command {
  char** arguments;
  char** environment;
  int standard[3];
};

// Returns the run's first task, which is running, or 0 if the program cannot soundly be forked.
// `start` is the latest point that is wanted, and becomes the one that was possible. `place` puts the input
// in a clean folder.
pid_t fork_run(const struct command* command, struct run_limits limits, void (*place)(void), uint32_t* start);

void stop_fork_server(void);
// Call this after writing to the parked task's code.
void mend_fork_server(void);
