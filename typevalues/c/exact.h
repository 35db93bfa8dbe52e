// The arithmetic of conditions, in which integers never wrap.
#pragma once

// Widens an integer, and leaves a floating-point number or a pointer as it is.
#define EXACT(x) (1 ? (x) : (__int128)0)

// Stops short of overflow, far beyond any 64-bit number.
static inline __int128 saturating_product(__int128 a, __int128 b) {
  const __int128 most = (__int128)1 << 120;
  unsigned __int128 size = 0;
  if (!__builtin_mul_overflow((unsigned __int128)(a < 0 ? -a : a), (unsigned __int128)(b < 0 ? -b : b),
                              &size) &&
      size < most) {
    return a * b;
  }
  return (a < 0) == (b < 0) ? most : -most;
}

#define TIMES(a, b) _Generic(EXACT(a) * (b), __int128: saturating_product(a, b), default: (a) * (b))
