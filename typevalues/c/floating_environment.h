// Raises floating-point exceptions by arithmetic, and saves environments.
#pragma once

#include <fenv.h>
#include <float.h>

#include "memory.h"

// Some machines keep separate flags for double and for long double.
static inline int divide_doubles(double dividend, double divisor) {
  volatile double top = dividend, bottom = divisor, quotient = top / bottom;
  (void)quotient;
  return 0;
}

static inline int divide_long_doubles(long double dividend, long double divisor) {
  volatile long double top = dividend, bottom = divisor, quotient = top / bottom;
  (void)quotient;
  return 0;
}

static inline int raise_every_exception(void) {
  return divide_doubles(0, 0) + divide_long_doubles(1, 0) + divide_doubles(DBL_MAX, DBL_MIN) +
         divide_long_doubles(LDBL_MIN, LDBL_MAX);
}

// The flags, with just the invalid and inexact exceptions raised, or none.
static inline fexcept_t* saved_exception_flags(bool raised) {
  fexcept_t* flags = guarded(sizeof *flags);
  require(feclearexcept(FE_ALL_EXCEPT) == 0);
  if (raised) divide_doubles(0, 0), divide_long_doubles(1, 3);
  require(fegetexceptflag(flags, FE_ALL_EXCEPT) == 0);
  return flags;
}

static inline fenv_t* saved_environment(int mode, bool raised) {
  fenv_t* environment = guarded(sizeof *environment);
  saved_exception_flags(raised);
  require(fesetround(mode) == 0 && fegetenv(environment) == 0 && fesetround(FE_TONEAREST) == 0);
  return environment;
}
