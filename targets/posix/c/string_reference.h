// Plain references for the string functions of both widths. A `unit` is the size of one character, and an
// index of -1 means that nothing was found.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "../../../typevalues/c/wide_text.h"
#include "comparison.h"

static inline long unit_at(const void* text, size_t index, size_t unit) {
  return unit == 1 ? (long)((const unsigned char*)text)[index] : (long)((const wchar_t*)text)[index];
}

static inline long as_unit(long code, size_t unit) { return unit == 1 ? code & 0xff : code; }

static inline const void* unit_address(const void* text, long index, size_t unit) {
  return index < 0 ? NULL : (const char*)text + index * (long)unit;
}

static inline size_t units_in(const void* text, size_t unit) {
  return unit == 1 ? strlen(text) : wide_length(text);
}

static inline long first_index(const void* text, size_t count, long code, size_t unit) {
  code = as_unit(code, unit);
  for (size_t i = 0; i < count; i++) {
    if (unit_at(text, i, unit) == code) return (long)i;
  }
  return -1;
}

// Whether memory ends within `count` bytes, and before that byte is found. Wrappers have a quicker form.
static inline bool runs_out(const void* bytes, long code, size_t count) {
  const size_t size = (size_t)readable_size(bytes);
  return count > size && first_index(bytes, size, code, 1) < 0;
}

static inline long last_index(const void* text, size_t count, long code, size_t unit) {
  code = as_unit(code, unit);
  while (count-- > 0) {
    if (unit_at(text, count, unit) == code) return (long)count;
  }
  return -1;
}

static inline bool all_units_are(const void* text, size_t count, long code, size_t unit) {
  return count == 0 || (unit_at(text, 0, unit) == as_unit(code, unit) &&
                        same_bytes(text, (const char*)text + unit, (count - 1) * unit));
}

static inline long folded_if(bool fold, long code) {
  return fold && code >= 'A' && code <= 'Z' ? code - 'A' + 'a' : code;
}

// -1, 0 or 1, by the first of `count` characters that differ.
static inline int order_of(const void* a, const void* b, size_t count, bool fold, size_t unit) {
  for (size_t i = 0; i < count; i++) {
    long left = folded_if(fold, unit_at(a, i, unit)), right = folded_if(fold, unit_at(b, i, unit));
    if (left != right) return left < right ? -1 : 1;
  }
  return 0;
}

// The characters that two strings both have, with the terminator.
static inline size_t shared_count(const void* a, const void* b, size_t unit) {
  return (size_t)min(units_in(a, unit), units_in(b, unit)) + 1;
}

static inline int string_order(const void* a, const void* b, size_t unit) {
  return order_of(a, b, shared_count(a, b, unit), false, unit);
}

// How many characters from the start are all in `set`, or all outside it.
static inline long span_of(const void* text, const void* set, bool inside, size_t unit) {
  uint64_t small[4] = {0};
  size_t members = 0, span = 0;
  for (long code; (code = unit_at(set, members, unit)) != 0; members++) {
    if (code == (code & 0xff)) small[code / 64] |= 1ULL << code % 64;
  }
  for (long code; (code = unit_at(text, span, unit)) != 0; span++) {
    bool member = code == (code & 0xff) ? small[code / 64] >> code % 64 & 1
                                        : first_index(set, members, code, unit) >= 0;
    if (member != inside) break;
  }
  return (long)span;
}

static inline long index_of_any(const void* text, const void* set, size_t unit) {
  long span = span_of(text, set, false, unit);
  return unit_at(text, (size_t)span, unit) == 0 ? -1 : span;
}

static inline long index_of_run(const void* text, size_t count, const void* run, size_t length, bool fold,
                                size_t unit) {
  for (size_t i = 0; length <= count && i <= count - length; i++) {
    const char* here = (const char*)text + i * unit;
    // The last character goes first, which keeps this linear on runs of one letter.
    if (length > 0 && !fold && unit_at(here, length - 1, unit) != unit_at(run, length - 1, unit)) continue;
    if (order_of(here, run, length, fold, unit) == 0) return (long)i;
  }
  return -1;
}

// Whether `into` holds `count` characters of `from` and then a terminator.
static inline bool holds_string(const void* into, const void* from, size_t count, size_t unit) {
  return same_bytes(into, from, count * unit) && unit_at(into, count, unit) == 0;
}

// Whether `area` is `before` with one stretch moved.
static inline bool is_moved(const void* area, const void* before, size_t size, size_t to, size_t from,
                            size_t bytes) {
  const char *now = area, *was = before;
  return same_bytes(now, was, to) && same_bytes(now + to, was + from, bytes) &&
         same_bytes(now + to + bytes, was + to + bytes, size - to - bytes);
}

static inline long token_start(const void* text, long from, const void* separators, size_t unit) {
  return from + span_of(unit_address(text, from, unit), separators, true, unit);
}

static inline long token_end(const void* text, long from, const void* separators, size_t unit) {
  long start = token_start(text, from, separators, unit);
  return start + span_of(unit_address(text, start, unit), separators, false, unit);
}

// Where the search for the second token begins.
static inline long after_token(const void* text, const void* separators, size_t unit) {
  long end = token_end(text, 0, separators, unit);
  return end + (unit_at(text, (size_t)end, unit) != 0);
}

// Whether `token` is the first one from index `from` on, and the rest of the string is as it was `before`.
static inline bool is_token(const void* token, const void* text, const void* before, long from,
                            const void* separators, size_t unit) {
  long start = token_start(before, from, separators, unit), end = token_end(before, from, separators, unit);
  if (start == end) return token == NULL;
  size_t rest = units_in(before, unit) - (size_t)end;
  return token == unit_address(text, start, unit) &&
         holds_string(token, unit_address(before, start, unit), (size_t)(end - start), unit) &&
         same_bytes(unit_address(text, end + 1, unit), unit_address(before, end + 1, unit), rest * unit);
}

static inline const void* a_comma(size_t unit) { return unit == 1 ? (const void*)"," : (const void*)L","; }

static inline bool is_swapped_in_pairs(const void* into, const void* from, long size) {
  for (size_t i = 0; (long)i < size / 2 * 2; i++) {
    if (unit_at(into, i, 1) != unit_at(from, i ^ 1, 1)) return false;
  }
  return true;
}

static inline int lowest_set_bit(unsigned long long bits) {
  for (int place = 0; place < 64; place++) {
    if (bits >> place & 1) return place + 1;
  }
  return 0;
}
