// The macros of stdarg.h work only inside a variadic function, so each is tried in one of these.
#pragma once

#include <stdarg.h>
#include <stdbool.h>

// Calls `function` with `skipped`, and then twelve pairs of a long and a double: more than go in registers.
#define WITH_PAIRS(function, skipped, value)                                                              \
  function(skipped, (value), 0.5, (value) ^ 1, 1.5, (value) ^ 2, 2.5, (value) ^ 3, 3.5, (value) ^ 4, 4.5, \
           (value) ^ 5, 5.5, (value) ^ 6, 6.5, (value) ^ 7, 7.5, (value) ^ 8, 8.5, (value) ^ 9, 9.5,      \
           (value) ^ 10, 10.5, (value) ^ 11, 11.5)

// The long of the pair after `skipped` others, or its complement if a double is wrong.
static inline long long_after_pairs(int skipped, va_list* pairs) {
  long found = 0;
  for (int i = 0; i <= skipped; i++) {
    found = va_arg(*pairs, long);
    if (va_arg(*pairs, double) != i + 0.5) return ~found;
  }
  return found;
}

static inline long argument_after(int skipped, ...) {
  va_list pairs;
  va_start(pairs, skipped);
  long found = long_after_pairs(skipped, &pairs);
  va_end(pairs);
  return found;
}

// Ends the list part of the way through, and starts it again.
static inline long argument_after_restart(int skipped, ...) {
  va_list pairs;
  va_start(pairs, skipped);
  long_after_pairs(skipped, &pairs);
  va_end(pairs);
  va_start(pairs, skipped);
  long found = long_after_pairs(skipped, &pairs);
  va_end(pairs);
  return found;
}

// The copy must not move with the original.
static inline long argument_from_copy(int skipped, ...) {
  va_list pairs, copy;
  va_start(pairs, skipped);
  va_copy(copy, pairs);
  long_after_pairs(11, &pairs);
  va_end(pairs);
  long found = long_after_pairs(skipped, &copy);
  va_end(copy);
  return found;
}
