// Takes a resource away for the length of one call.
#pragma once

#include <stdlib.h>
#include <sys/resource.h>

#include "memory.h"

struct lowered_limit {
  bool lowered;
  int resource;
  struct rlimit before;
} lowered_limit;

static inline int lower_limit(int resource, rlim_t limit) {
  require(getrlimit(resource, &lowered_limit.before) == 0);
  lowered_limit.lowered = true;
  lowered_limit.resource = resource;
  require(setrlimit(resource, &(struct rlimit){limit, lowered_limit.before.rlim_max}) == 0);
  return 0;
}

static inline void restore_limit(void) {
  if (lowered_limit.lowered) setrlimit(lowered_limit.resource, &lowered_limit.before);
}

// No new mapping succeeds, and the allocator's reserve is used up.
static inline int exhaust_memory(void) {
  void* (*volatile allocate)(size_t) = malloc;
  lower_limit(RLIMIT_AS, 0);
  for (size_t size = 1 << 16; size > 0; size = size > 1024 ? size / 4 : size - 16) {
    while (allocate(size) != NULL) continue;
  }
  return 0;
}
