// Coverage without source: a breakpoint on each basic block that no run has been credited with yet.
#pragma once

#include "protocol.h"
#include "tasks.h"

void add_module(const char* record, size_t size);

// Sets the breakpoints in the fork server, and from then on keeps them up to date there.
void arm_parked_task(void);
void disarm(const struct block* blocks, size_t count);

// A program's libraries are not loaded before its entry point, so it is armed when it gets there.
void arm_at_entry(pid_t task);
uint64_t entry_point(pid_t task);

// `forked` is a child of the fork server, or 0.
void begin_coverage(pid_t forked);
bool take_breakpoint(pid_t task);
const struct block* reached_blocks(size_t* count);

// Stands for the site of a crash without unwinding: the nearest addresses of the modules' code on the stack.
uint64_t crash_signature(pid_t task, const struct crash* crash);
