// Builds strings and byte arrays, each ending at a guard page.
#pragma once

#include <string.h>

#include "memory.h"

static inline char* text_of(const char* literal) { return copy_of(literal, strlen(literal) + 1); }

static inline char* text_from(const void* bytes, size_t size) {
  return memcpy(guarded(size + 1), bytes, size);
}

// Fills `size` bytes with `pattern` over and over, and returns their end.
static inline char* fill_with(char* into, const char* pattern, size_t size) {
  size_t done = strnlen(pattern, size);
  memcpy(into, pattern, done);
  for (; done < size; done *= 2) memcpy(into + done, into, done < size - done ? done : size - done);
  return into + size;
}

// `depth` times `before`, then `core`, then `depth` times `after`.
static inline char* nested(const char* before, const char* core, const char* after, size_t depth) {
  size_t head = strlen(before) * depth, tail = strlen(after) * depth;
  char* whole = guarded(head + strlen(core) + tail + 1);
  fill_with(fill_with(fill_with(whole, before, head), core, strlen(core)), after, tail);
  return whole;
}

static inline char* repeated(const char* part, size_t times) { return nested(part, "", "", times); }

// Letters, with no terminator.
static inline char* letters(size_t size) {
  return fill_with(guarded(size), "abcdefghijklmnopqrstuvwxyz", size) - size;
}

// A string at the start of a larger buffer.
static inline char* text_with_room(const char* literal, size_t size) {
  return memcpy(unwritten(size), literal, strlen(literal) + 1);
}
