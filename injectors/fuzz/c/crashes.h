// Follows a crash signal to its end, as a handler may exit, raise another or recover.
#pragma once

#include <signal.h>

#include "observation.h"
#include "tasks.h"

struct crash_watch {
  struct crash crash;
  pid_t task;  // The one that got the signal, while it is not known what comes of it.
  bool settled;
  uint64_t last_fault;
  unsigned repeats;
};

// Each takes one kind of event. The first says whether this signal is now the one that is followed.
bool note_signal(struct crash_watch* watch, pid_t task, const siginfo_t* signal, bool in_child);
void note_call(struct crash_watch* watch, pid_t task, uint64_t number, uint64_t first_argument);
void note_death(struct crash_watch* watch, pid_t task, int status);
void note_end_of_run(struct crash_watch* watch);
