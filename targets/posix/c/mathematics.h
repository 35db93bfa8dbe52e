// How a mathematical function reports errors, and what its conditions say about numbers.
#pragma once

#include <complex.h>
#include <errno.h>
#include <fenv.h>
#include <float.h>
#include <limits.h>
#include <math.h>

#include "../../../typevalues/c/floating.h"

static inline bool has_raised(int exceptions) { return (floating_aftermath.raised & exceptions) != 0; }

static inline bool raised_an_error(void) { return has_raised(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW); }

// Whether the exception was raised, if the system promises to raise it.
static inline bool signals_exception(int exception) {
  return (math_errhandling & MATH_ERREXCEPT) == 0 || has_raised(exception);
}

// errno, or on a system that only raises exceptions, what it would have been. An overflow must set errno
// only under default rounding (XBD 4.23.3.1).
static inline int math_error(int error) {
  bool directed_overflow = floating_aftermath.mode_before != FE_TONEAREST && has_raised(FE_OVERFLOW);
  if (error != 0 || ((math_errhandling & MATH_ERRNO) != 0 && !directed_overflow)) return error;
  return has_raised(FE_INVALID) ? EDOM : ERANGE;
}

static inline bool kept_rounding_mode(void) {
  return floating_aftermath.mode_after == floating_aftermath.mode_before;
}

static inline bool is_nan(long double x) { return __builtin_isnan(x); }

static inline bool is_infinite(long double x) { return __builtin_isinf(x); }

static inline bool has_sign_bit(long double x) { return __builtin_signbit(x) != 0; }

static inline bool same_real(long double a, long double b) {
  return is_nan(a) ? is_nan(b) : a == b && has_sign_bit(a) == has_sign_bit(b);
}

static inline long double magnitude_of(long double x) { return __builtin_fabsl(x); }

// Formats are told apart by their size.
static inline bool is_tiny(long double x, size_t size) {
  return magnitude_of(x) <= (size == sizeof(float) ? FLT_MIN : size == sizeof(double) ? DBL_MIN : LDBL_MIN);
}

static inline bool is_subnormal_or_zero(long double x, size_t size) {
  return magnitude_of(x) < (size == sizeof(float) ? FLT_MIN : size == sizeof(double) ? DBL_MIN : LDBL_MIN);
}

static inline bool is_huge(long double x, size_t size) {
  return magnitude_of(x) >= (size == sizeof(float) ? FLT_MAX : size == sizeof(double) ? DBL_MAX : LDBL_MAX);
}

// Whether x, once rounded, is outside `long`. Direction 4 rounds halves away from zero.
static inline bool rounds_outside_long(long double x, int direction) {
  long double above = x - (long double)LONG_MAX, below = (long double)LONG_MIN - x;
  if (is_nan(x) || above >= 1 || below >= 1) return true;
  if (above > 0) return direction == 2 || (direction % 4 == 0 && above >= 0.5);
  return below > 0 && (direction == 3 || (direction == 0 && below > 0.5) || (direction == 4 && below >= 0.5));
}

// Whether the system says that it follows Annex G of ISO C.
static inline bool has_iec_complex(void) {
#if defined __STDC_IEC_559_COMPLEX__ || defined __STDC_IEC_60559_COMPLEX__
  return true;
#else
  return false;
#endif
}

// Conditions have no complex numbers, so a call leaves the parts of its result here.
float real_partf, imaginary_partf;

double real_part, imaginary_part;

long double real_partl, imaginary_partl;

#define COMPLEX_OF(real, imaginary) __builtin_complex(real, imaginary)

#define SPLIT_COMPLEX(call, real, imaginary) \
  ({                                         \
    __auto_type whole_result = (call);       \
    (imaginary) = __imag__ whole_result;     \
    (real) = __real__ whole_result;          \
  })

static inline int gamma_sign(void) { return signgam; }
