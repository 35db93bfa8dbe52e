// References for the extensions to string.h and stdlib.h.
#pragma once

#include <stdlib.h>
#include <unistd.h>

#include "../../posix/c/integer_reference.h"

static inline int version_order(const char* a, const char* b) {
  size_t differs = 0;
  while (a[differs] == b[differs] && a[differs] != 0) differs++;
  int by_bytes = string_order(a + differs, b + differs, 1);
  size_t start = differs;
  while (start > 0 && digit_value(a[start - 1]) < 10) start--;
  long a_digits = span_of(a + start, "0123456789", true, 1),
       b_digits = span_of(b + start, "0123456789", true, 1);
  if (a_digits == 0 || b_digits == 0) return by_bytes;
  if (a[start] != '0' && b[start] != '0')
    return a_digits == b_digits ? by_bytes : sign_of(a_digits - b_digits);
  // After nothing but zeros, one more digit makes a smaller fraction.
  bool a_goes_on = digit_value(a[differs]) < 10, b_goes_on = digit_value(b[differs]) < 10;
  return all_bytes_are(a + start, '0', differs - start) && a_goes_on != b_goes_on ? b_goes_on - a_goes_on
                                                                                  : by_bytes;
}

static inline bool is_xor_of(const void* bytes, const void* before, int key, size_t size) {
  for (size_t i = 0; i < size; i++) {
    if (unit_at(bytes, i, 1) != (unit_at(before, i, 1) ^ key)) return false;
  }
  return true;
}

static inline bool is_page_aligned(const void* block) {
  return (uintptr_t)block % (size_t)getpagesize() == 0;
}

static inline bool has_no_environment(void) { return environ == NULL; }

static inline unsigned* holding_seed(unsigned* state, unsigned seed) {
  *state = seed;
  return state;
}

static inline int first_rand_r(unsigned seed) { return rand_r(&seed); }

void* rand48_data_in_use;

static inline void* seeded_rand48_data(long seed) {
  rand48_data_in_use = guarded(sizeof(struct drand48_data));
  require(srand48_r(seed, rand48_data_in_use) == 0);
  return rand48_data_in_use;
}

static inline long next_from_rand48_data(void) {
  long number = -1;
  lrand48_r(rand48_data_in_use, &number);
  return number;
}

long released_keys;

static inline void count_released_key(void* key) { released_keys += key != NULL; }
