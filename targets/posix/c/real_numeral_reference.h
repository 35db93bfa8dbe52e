// An exact reading of floating-point numbers from text of either width, by long division. A format is
// named by its digits: FLT_MANT_DIG, DBL_MANT_DIG or LDBL_MANT_DIG.
#pragma once

#include <float.h>

#include "integer_reference.h"

// The number is `digits` times 2 or 10 to the `exponent`, and a little more if digits were `dropped`.
struct real_numeral {
  bool negative, infinite, nan, hexadecimal, dropped;
  unsigned __int128 digits;
  long exponent;
  size_t end;
};

static inline bool spells_word(const void* text, size_t at, const char* word, size_t unit) {
  for (; *word != 0; word++, at++) {
    if (letter_at(text, at, unit) != *word) return false;
  }
  return true;
}

static inline size_t after_nan(const void* text, size_t at, size_t unit) {
  if (unit_at(text, at, unit) != '(') return at;
  size_t close = at + 1;
  while (digit_value(unit_at(text, close, unit)) < 36 || unit_at(text, close, unit) == '_') close++;
  return unit_at(text, close, unit) == ')' ? close + 1 : at;
}

static inline bool starts_digits(const void* text, size_t at, int base, size_t unit) {
  return digit_value(unit_at(text, at + (unit_at(text, at, unit) == '.'), unit)) < base;
}

static inline void read_exponent(struct real_numeral* read, const void* text, size_t unit) {
  if (letter_at(text, read->end, unit) != (read->hexadecimal ? 'p' : 'e')) return;
  long sign = unit_at(text, read->end + 1, unit), exponent = 0;
  size_t at = read->end + 1 + (sign == '+' || sign == '-');
  for (int digit; (digit = digit_value(unit_at(text, at, unit))) < 10; read->end = ++at) {
    if (exponent < 1L << 40) exponent = exponent * 10 + digit;
  }
  read->exponent += sign == '-' ? -exponent : exponent;
}

// Keeps DECIMAL_DIG decimal digits, the most that must be rounded correctly, or more bits than any format.
static inline struct real_numeral read_real_numeral(const void* text, size_t unit) {
  struct real_numeral read = {0};
  size_t at = after_sign(text, &read.negative, unit);
  if (spells_word(text, at, "inf", unit)) {
    size_t end = at + (spells_word(text, at, "infinity", unit) ? 8 : 3);
    return (struct real_numeral){.negative = read.negative, .infinite = true, .end = end};
  }
  if (spells_word(text, at, "nan", unit)) {
    return (struct real_numeral){.nan = true, .end = after_nan(text, at + 3, unit)};
  }
  read.hexadecimal = spells_word(text, at, "0x", unit) && starts_digits(text, at + 2, 16, unit);
  int base = read.hexadecimal ? 16 : 10, place = read.hexadecimal ? 4 : 1;
  if (read.hexadecimal) at += 2;
  if (!starts_digits(text, at, base, unit)) return (struct real_numeral){0};
  bool after_point = false;
  for (int room = read.hexadecimal ? 31 : DECIMAL_DIG;; at++) {
    int digit = digit_value(unit_at(text, at, unit));
    if (unit_at(text, at, unit) == '.' && !after_point) {
      after_point = true;
    } else if (digit >= base) {
      break;
    } else if (room > 0) {
      read.digits = read.digits * (unsigned)base + (unsigned)digit;
      room -= read.digits != 0;
      if (after_point) read.exponent -= place;
    } else {
      read.dropped |= digit != 0;
      if (!after_point) read.exponent += place;
    }
  }
  read.end = at;
  read_exponent(&read, text, unit);
  return read;
}

// Room for 5 to the power of 5,100, beyond which every format overflows or underflows.
struct natural {
  size_t used;
  uint64_t limbs[200];
};

static inline void set_natural(struct natural* number, unsigned __int128 value) {
  number->limbs[0] = (uint64_t)value;
  number->limbs[1] = (uint64_t)(value >> 64);
  number->used = number->limbs[1] != 0 ? 2 : 1;
}

static inline void multiply_natural(struct natural* number, uint64_t factor) {
  unsigned __int128 carry = 0;
  for (size_t i = 0; i < number->used; i++, carry >>= 64) {
    carry += (unsigned __int128)number->limbs[i] * factor;
    number->limbs[i] = (uint64_t)carry;
  }
  if (carry != 0) number->limbs[number->used++] = (uint64_t)carry;
}

static inline void multiply_by_power(struct natural* number, uint64_t base, long power) {
  while (power > 0) {
    uint64_t factor = 1;
    for (; power > 0 && factor >> 60 == 0; power--) factor *= base;
    multiply_natural(number, factor);
  }
}

static inline long natural_bits(const struct natural* number) {
  return (long)number->used * 64 - __builtin_clzll(number->limbs[number->used - 1]);
}

// Subtracts, unless the difference would be negative.
static inline bool reduce_natural(struct natural* number, const struct natural* by) {
  size_t top = number->used;
  if (top < by->used) return false;
  if (top == by->used) {
    while (top > 1 && number->limbs[top - 1] == by->limbs[top - 1]) top--;
    if (number->limbs[top - 1] < by->limbs[top - 1]) return false;
  }
  __int128 borrow = 0;
  for (size_t i = 0; i < number->used; i++, borrow >>= 64) {
    borrow += (__int128)number->limbs[i] - (i < by->used ? by->limbs[i] : 0);
    number->limbs[i] = (uint64_t)borrow;
  }
  while (number->used > 1 && number->limbs[number->used - 1] == 0) number->used--;
  return true;
}

// Exact, as long as the product can be represented.
static inline long double times_power_of_two(long double number, long power) {
  for (; power >= 60; power -= 60) number *= 0x1p60L;
  for (; power <= -60; power += 60) number *= 0x1p-60L;
  return power < 0 ? number / (long double)(1ULL << -power) : number * (long double)(1ULL << power);
}

// As the type `rounding` numbers them.
enum numeral_rounding { NUMERAL_NEAREST, NUMERAL_TOWARD_ZERO, NUMERAL_UPWARD, NUMERAL_DOWNWARD };

// `tiny` is below the normal range before rounding, and `subnormal` after it.
struct rounded_numeral {
  long double value;
  bool overflows, tiny, subnormal, inexact;
};

static inline struct rounded_numeral round_numeral(struct real_numeral read, int precision, int mode) {
  long double sign = read.negative ? -1 : 1;
  if (read.infinite) return (struct rounded_numeral){.value = sign * __builtin_infl()};
  if (read.digits == 0) return (struct rounded_numeral){.value = sign * 0};
  long highest = precision == FLT_MANT_DIG   ? FLT_MAX_EXP
                 : precision == DBL_MANT_DIG ? DBL_MAX_EXP
                                             : LDBL_MAX_EXP;
  long lowest = 3 - highest, reach = read.hexadecimal ? 17000 : 5100;
  long exponent = (long)max(min(read.exponent, reach), -reach);

  // Brings the quotient into [1/2, 2), then takes its bits down to the one after the last that is kept.
  struct natural above, below;
  set_natural(&above, read.digits);
  set_natural(&below, 1);
  if (!read.hexadecimal)
    multiply_by_power(exponent > 0 ? &above : &below, 5, exponent > 0 ? exponent : -exponent);
  long excess = natural_bits(&above) - natural_bits(&below);
  multiply_by_power(excess > 0 ? &below : &above, 2, excess > 0 ? excess : -excess);
  unsigned __int128 bits = 0;
  long place = exponent + excess + 1;
  for (; bits >> precision == 0 && place >= lowest - precision; place--) {
    bits = bits * 2 + reduce_natural(&above, &below);
    multiply_natural(&above, 2);
  }
  bool half = bits & 1, rest = read.dropped || above.used > 1 || above.limbs[0] != 0;
  bits /= 2;
  place = (long)max(place + 1, lowest - precision);

  int outward = read.negative ? NUMERAL_DOWNWARD : NUMERAL_UPWARD;
  struct rounded_numeral rounded = {.tiny = bits >> (precision - 1) == 0, .inexact = half || rest};
  bits += mode == NUMERAL_NEAREST ? half && (rest || bits & 1) : mode == outward && rounded.inexact;
  rounded.subnormal = bits >> (precision - 1) == 0;
  rounded.overflows = place + precision + (long)(bits >> precision) > highest;
  if (!rounded.overflows) {
    rounded.value = sign * times_power_of_two((long double)bits, place);
  } else if (mode == NUMERAL_NEAREST || mode == outward) {
    rounded.value = sign * __builtin_infl();
  } else {
    rounded.value = sign * (precision == FLT_MANT_DIG   ? FLT_MAX
                            : precision == DBL_MANT_DIG ? DBL_MAX
                                                        : LDBL_MAX);
  }
  return rounded;
}

static inline long real_numeral_end(const void* text, size_t unit) {
  return (long)read_real_numeral(text, unit).end;
}

static inline bool is_nan_numeral(const void* text, size_t unit) { return read_real_numeral(text, unit).nan; }

enum numeral_range { NUMERAL_IN_RANGE, NUMERAL_MAY_BE_OUT, NUMERAL_OVERFLOWS, NUMERAL_UNDERFLOWS };

// An exact subnormal number need not count as underflow, and overflow must be reported only when rounding
// to nearest.
static inline int numeral_range(const void* text, int precision, int mode, size_t unit) {
  struct rounded_numeral rounded = round_numeral(read_real_numeral(text, unit), precision, mode);
  if (rounded.overflows) return mode == NUMERAL_NEAREST ? NUMERAL_OVERFLOWS : NUMERAL_MAY_BE_OUT;
  if (rounded.subnormal && rounded.inexact) return NUMERAL_UNDERFLOWS;
  return rounded.tiny ? NUMERAL_MAY_BE_OUT : NUMERAL_IN_RANGE;
}

// A decimal number with further digits may be rounded as either of its neighbours that have none.
static inline bool is_value_of_numeral(long double value, const void* text, int precision, int mode,
                                       size_t unit) {
  struct real_numeral read = read_real_numeral(text, unit);
  if (read.nan) return __builtin_isnan(value);
  if ((__builtin_signbit(value) != 0) != read.negative) return false;
  if (read.hexadecimal || !read.dropped) return value == round_numeral(read, precision, mode).value;
  read.dropped = false;
  long double inner = round_numeral(read, precision, mode).value;
  read.digits++;
  long double outer = round_numeral(read, precision, mode).value;
  return read.negative ? outer <= value && value <= inner : inner <= value && value <= outer;
}
