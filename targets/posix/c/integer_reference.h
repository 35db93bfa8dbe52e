// A plain reading of integers from text of either width.
#pragma once

#include <stdlib.h>

#include "string_reference.h"

// 36 for what is no digit in any base.
static inline int digit_value(long code) {
  code = folded_if(true, code);
  if (code >= '0' && code <= '9') return (int)(code - '0');
  return code >= 'a' && code <= 'z' ? (int)(code - 'a' + 10) : 36;
}

static inline long letter_at(const void* text, size_t index, size_t unit) {
  return folded_if(true, unit_at(text, index, unit));
}

// The index after white space and a sign.
static inline size_t after_sign(const void* text, bool* negative, size_t unit) {
  size_t at = 0;
  for (long code; (code = unit_at(text, at, unit)) == ' ' || (code >= '\t' && code <= '\r');) at++;
  *negative = unit_at(text, at, unit) == '-';
  return at + (*negative || unit_at(text, at, unit) == '+');
}

// C23 adds the prefix 0b, which glibc's headers select from 2.38 on.
static inline bool reads_binary_prefix(void) {
#if __GLIBC_USE_C2X_STRTOL || __GLIBC_USE_C23_STRTOL
  return true;
#else
  return false;
#endif
}

struct read_integer {
  __int128 value;  // stops growing far beyond 64 bits
  size_t end;      // 0 if there is no number
};

static inline struct read_integer read_integer(const void* text, int base, size_t unit) {
  bool negative;
  size_t at = after_sign(text, &negative, unit);
  if (unit_at(text, at, unit) == '0') {
    long letter = letter_at(text, at + 1, unit);
    int named = letter == 'x' ? 16 : letter == 'b' && reads_binary_prefix() ? 2 : 0;
    if (named != 0 && (base == 0 || base == named) && digit_value(unit_at(text, at + 2, unit)) < named) {
      base = named;
      at += 2;
    }
    if (base == 0) base = 8;
  }
  if (base == 0) base = 10;
  struct read_integer read = {0, 0};
  for (int digit; (digit = digit_value(unit_at(text, at, unit))) < base; read.end = ++at) {
    if (read.value >> 100 == 0) read.value = read.value * base + digit;
  }
  if (negative) read.value = -read.value;
  return read;
}

static inline __int128 integer_in(const void* text, int base, size_t unit) {
  return read_integer(text, base, unit).value;
}

static inline long integer_end(const void* text, int base, size_t unit) {
  return (long)read_integer(text, base, unit).end;
}

// The first six digits, lowest first, or -1 if they are not what l64a writes.
static inline long radix_64_value(const char* text) {
  const char* digits = "./0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
  long value = 0;
  for (size_t i = 0; i < 6 && text[i] != 0; i++) {
    long digit = first_index(digits, 64, text[i], 1);
    if (digit < 0) return -1;
    value |= digit << 6 * i;
  }
  return value >> 32 == 0 ? value : -1;
}

// The number whose bytes lie in memory with the highest first, or the lowest.
static inline uint64_t in_byte_order(uint64_t number, size_t size, bool highest_first) {
  if (highest_first == (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)) return number;
  uint64_t reversed = 0;
  for (size_t i = 0; i < size; i++, number >>= 8) reversed = reversed << 8 | (number & 0xff);
  return reversed;
}
