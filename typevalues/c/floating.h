// Probes floating-point numbers without the mathematical library, and sets the scene for a call to it.
#pragma once

#include <fenv.h>
#include <float.h>

#include "memory.h"

static inline bool is_whole_number(long double x) {
  long double size = __builtin_fabsl(x);
  if (!__builtin_isfinite(x)) return false;
  return size >= 1 / LDBL_EPSILON || (long double)(unsigned __int128)size == size;
}

// What the call did to the floating-point environment, before any condition could add to it.
struct floating_aftermath {
  int raised;
  int mode_before, mode_after;
} floating_aftermath;

static inline int enter_rounding(int mode) {
  require(fesetround(mode) == 0 && feclearexcept(FE_ALL_EXCEPT) == 0);
  floating_aftermath.mode_before = mode;
  return mode;
}

static inline void leave_rounding(void) {
  floating_aftermath.raised = fetestexcept(FE_ALL_EXCEPT);
  floating_aftermath.mode_after = fegetround();
  fesetround(FE_TONEAREST);
}
