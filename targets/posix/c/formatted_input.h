// A plain reference for the integer conversions of the scanf family, and checks of what a call has stored.
#pragma once

#include "../../../typevalues/c/scan_jobs.h"
#include "formatted_output.h"

static inline bool has_stored_items(const struct scan_job* job) {
  for (const struct scanned_item* item = job->items; item < job->items + 3; item++) {
    const void* stored = item->how == STORED_ALLOCATED ? *(char**)item->target : item->target;
    if (item->how == NOT_STORED && !is_unwritten(stored, item->size)) return false;
    if (item->answer != NULL && !same_bytes(stored, item->answer, item->size)) return false;
  }
  return true;
}

struct scanned_integer {
  int result;
  bool incomplete;
  __int128 value;
};

static inline int value_as_digit(char byte) {
  if (byte >= '0' && byte <= '9') return byte - '0';
  return (byte | 0x20) >= 'a' && (byte | 0x20) <= 'f' ? (byte | 0x20) - 'a' + 10 : 16;
}

// The item is the longest run within the width that a number could begin with. It must be a whole number.
static inline struct scanned_integer scan_integer(const char* text, int width, int conversion) {
  while (*text == ' ' || (*text >= '\t' && *text <= '\r')) text++;
  if (*text == '\0') return (struct scanned_integer){.result = EOF};
  const char* end = text + strnlen(text, width > 0 ? (size_t)width : SIZE_MAX);
  bool negative = *text == '-';
  if (*text == '-' || *text == '+') text++;
  int base = conversion == 'o' ? 8 : (conversion | 0x20) == 'x' ? 16 : 10;
  bool prefixed =
      (base == 16 || conversion == 'i') && end - text >= 2 && text[0] == '0' && (text[1] | 0x20) == 'x';
  if (conversion == 'i' && *text == '0') base = prefixed ? 16 : 8;
  struct scanned_integer scan = {0};
  for (text += prefixed ? 2 : 0; text < end && value_as_digit(*text) < base; text++) {
    scan.value = scan.value * base + (negative ? -1 : 1) * value_as_digit(*text);
    scan.result = 1;
  }
  scan.incomplete = prefixed && scan.result == 0;
  return scan;
}

static inline int integer_scan_result(const char* text, int width, int conversion) {
  return scan_integer(text, width, conversion).result;
}

static inline __int128 integer_scan_value(const char* text, int width, int conversion) {
  return scan_integer(text, width, conversion).value;
}

static inline bool integer_scan_is_incomplete(const char* text, int width, int conversion) {
  return scan_integer(text, width, conversion).incomplete;
}

// Whether an object of `size` bytes holds the value, and the rest of the 16 bytes there are untouched.
static inline bool has_stored_integer(const void* target, size_t size, __int128 value) {
  uint64_t stored = size == 1   ? *(const uint8_t*)target
                    : size == 2 ? *(const uint16_t*)target
                    : size == 4 ? *(const uint32_t*)target
                                : *(const uint64_t*)target;
  return (stored ^ (uint64_t)value) << (64 - 8 * size) == 0 &&
         is_unwritten((const char*)target + size, 16 - size);
}
