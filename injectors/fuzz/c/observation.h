// The limits of one run of a program, and what is seen of it. C++ reads this header too.
#pragma once

#include <stdint.h>
#include <time.h>

#include "../../c/tracing.h"

#ifndef __cplusplus
// The times that a run's files are given, so that any use of one shows.
static const struct timespec long_ago[2] = {{.tv_sec = 1000000000}, {.tv_sec = 1000000000}};
#endif

enum { USUAL_STACK = 8 << 20 };

struct run_limits {
  uint64_t memory;       // Bytes in use by all its processes.
  uint32_t cpu_ms;       // Processor time, so that a busy machine makes no hang.
  uint32_t patience_ms;  // How long it may sleep in all.
  uint64_t stack;        // Its size in bytes.
};

// In the order of ProgramEnd.
enum { END_EXITED, END_SIGNALLED, END_TIME, END_MEMORY, END_DEADLOCK, END_SLEEPING, END_AWAITING_INPUT };

struct crash {
  int32_t signal;  // 0 if there was none.
  uint8_t sender;
  uint8_t caught;
  uint8_t in_child;
  uint8_t stack_overflow;
};

struct run_observation {
  uint32_t end;
  int32_t status;
  struct crash crash;
  uint32_t cpu_us;
  uint32_t slept_ms;
};
