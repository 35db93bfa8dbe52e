// An entry point is a runner with these parts added, and libFuzzer. Started without arguments, it is a
// runner.
//
//   main.c       process 1: starts a life, and another whenever one dies, hangs or has leaked much
//   life.c       one process that runs libFuzzer
//   input.c      takes an input apart, and puts one together
//   calls.c      makes the call that an input stands for
//   tally.c      sorts the calls into kinds, for `robust` to judge
//   mutator.c    changes one argument at a time
//   traps.c      coverage of a library without instrumentation, from a breakpoint on each basic block
#pragma once

#include "../../../calls/c/core.h"
#include "exchange.h"

#pragma GCC visibility push(hidden)

extern const struct entry_plan* plan;
extern const struct entry_code* code;
extern struct entry_tally* tally;

#define ITEMS(type, file, extent) ((const type*)((const char*)(file) + (extent).offset))

// life.c
_Noreturn void live(int count, char** arguments, uint64_t seed);

// input.c
struct given {
  uint16_t pick;
  size_t size;
  const char* data;
};
// Any bytes are some input.
void take_apart(const char* input, size_t size, struct given* arguments);
size_t put_together(const struct given* arguments, char* input);

// calls.c
void start_calls(void);
void make_call(const struct given* arguments);  // The outcome is in `observed`, with ENDING_NONE for no call.
void tidy_up(void);

// tally.c
uint64_t mixed(uint64_t hash, uint64_t more);
uint64_t count_case(const struct observation* seen, uint64_t stack);  // Of tally->input. Gives the signature.
bool is_slice_spent(void);
void note_lethal_input(void);
bool is_lethal_input(void);

// mutator.c
void seed_mutator(uint64_t seed);
void offer_clues(uint32_t first, uint32_t end);
extern bool is_stretched;  // The last input is long only to try the library's limits.

// traps.c
void set_traps(void);
bool take_trap(ucontext_t* context);
uint32_t credit_traps(void);  // How many have been sprung since the last time.
void reset_traps(void);       // Sets those again.

#pragma GCC visibility pop
