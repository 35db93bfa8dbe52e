// What the tasks of a run are doing at one moment.
#pragma once

#include "tasks.h"

struct activity {
  uint64_t new_cpu_ns;  // Since the last look.
  uint64_t memory;
  pid_t running;  // A task that computes, or 0 if all are asleep.
};
struct activity look_at_tasks(void);

// Why tasks that are all asleep do not go on: END_DEADLOCK, END_SLEEPING or END_AWAITING_INPUT.
// `telling` becomes the task whose stack says most about that.
uint32_t reason_for_sleep(pid_t* telling);
