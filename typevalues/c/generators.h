// States of the pseudo-random generators, and the sequences that they must give.
#pragma once

#include <stdlib.h>

#include "memory.h"

static inline int seed_rand48(long seed) {
  srand48(seed);
  return 0;
}

static inline int set_rand48(uint64_t state, uint64_t multiplier, unsigned short addend) {
  unsigned short parts[7] = {[6] = addend};
  for (int i = 0; i < 3; i++) {
    parts[i] = (unsigned short)(state >> 16 * i);
    parts[3 + i] = (unsigned short)(multiplier >> 16 * i);
  }
  lcong48(parts);
  return 0;
}

static inline uint64_t joined_48(const unsigned short* parts) {
  return parts[0] | (uint64_t)parts[1] << 16 | (uint64_t)parts[2] << 32;
}

static inline uint64_t stepped_48(uint64_t state, uint64_t multiplier, uint64_t addend) {
  return (state * multiplier + addend) & 0xffffffffffff;
}

static inline double fraction_48(uint64_t state) { return (double)state * 0x1p-48; }

static inline long unsigned_48(uint64_t state) { return (long)(state >> 17); }

static inline long signed_48(uint64_t state) { return (int32_t)(state >> 16); }

// Reading the state also brings back the standard constants.
static inline uint64_t rand48_state(void) { return joined_48(seed48((unsigned short[3]){0})); }

static inline bool rand48_goes_on(uint64_t state, uint64_t multiplier, uint64_t addend) {
  (void)lrand48();
  return rand48_state() == stepped_48(state, multiplier, addend);
}

static inline long first_rand(unsigned seed) {
  srand(seed);
  return rand();
}

char* random_state_in_use;

// The first number from a state of `size` bytes, which then stays in use.
static inline long first_random(unsigned seed, size_t size) {
  random_state_in_use = malloc(256);
  require(random_state_in_use != NULL &&
          initstate(seed, random_state_in_use, size < 256 ? size : 256) != NULL);
  return random();
}

// A state that was seeded with 7 and then set aside.
static inline char* random_state_of(size_t size) {
  char* state = guarded(size);
  require(initstate(7, state, size) != NULL);
  first_random(1, 128);
  return state;
}

static inline bool next_rand_is_first(unsigned seed) {
  long next = rand();
  (void)rand();
  return next == first_rand(seed);
}

static inline bool next_random_is_first(unsigned seed, size_t size) {
  long next = random();
  return next == first_random(seed, size);
}
