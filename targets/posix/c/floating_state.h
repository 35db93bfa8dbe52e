// What a function of fenv.h has left in the floating-point environment, or stored from it.
#pragma once

#include <fenv.h>
#include <float.h>

#include "../../../typevalues/c/floating.h"

static inline int flags_after_call(void) { return floating_aftermath.raised; }

static inline int mode_before_call(void) { return floating_aftermath.mode_before; }

static inline int mode_after_call(void) { return floating_aftermath.mode_after; }

// Raising overflow or underflow may raise inexact too.
static inline bool has_just_raised(int flags, int raised) {
  int optional = (raised & (FE_OVERFLOW | FE_UNDERFLOW)) != 0 ? FE_INEXACT : 0;
  return flags_after_call() == (flags | raised) || flags_after_call() == (flags | raised | optional);
}

static inline int mode_shown_by(bool rose, bool fell) {
  return rose ? (fell ? FE_TONEAREST : FE_UPWARD) : (fell ? FE_DOWNWARD : FE_TOWARDZERO);
}

// The mode in which both double and long double arithmetic really rounded, or -1.
int observed_rounding;

static inline int observing_rounding(int result) {
  volatile double step = DBL_EPSILON * 0.75, above = 1 + step, below = -1 - step;
  volatile long double long_step = LDBL_EPSILON * 0.75, long_above = 1 + long_step,
                       long_below = -1 - long_step;
  observed_rounding = mode_shown_by(above > 1, below < -1);
  if (observed_rounding != mode_shown_by(long_above > 1, long_below < -1)) observed_rounding = -1;
  return result;
}

static inline bool restores_flags(const fexcept_t* saved, int which, int flags) {
  return feclearexcept(FE_ALL_EXCEPT) == 0 && fesetexceptflag(saved, which) == 0 &&
         fetestexcept(FE_ALL_EXCEPT) == flags;
}

static inline bool restores_environment(const fenv_t* saved, int mode, int flags) {
  bool restored = fesetenv(FE_DFL_ENV) == 0 && fesetenv(saved) == 0 && fetestexcept(FE_ALL_EXCEPT) == flags &&
                  fegetround() == mode;
  return fesetenv(FE_DFL_ENV) == 0 && restored;
}

int observed_traps;

static inline int observing_traps(int result) {
  observed_traps = fegetexcept();
  fedisableexcept(FE_ALL_EXCEPT);
  return result;
}

// The exceptions of `wanted` that now trap: none, on a machine that cannot trap.
int traps_enabled;

static inline void enable_traps(int wanted) { traps_enabled = feenableexcept(wanted) == -1 ? 0 : wanted; }
