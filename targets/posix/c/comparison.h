// What many conditions say about numbers and memory.
#pragma once

#include <stdbool.h>
#include <string.h>

#include "../../../typevalues/c/memory.h"

static inline __int128 min(__int128 a, __int128 b) { return a < b ? a : b; }

static inline __int128 max(__int128 a, __int128 b) { return a > b ? a : b; }

static inline int sign_of(__int128 number) { return (number > 0) - (number < 0); }

static inline bool same_bytes(const void* a, const void* b, size_t size) { return memcmp(a, b, size) == 0; }

static inline bool same_text(const char* a, const char* b) { return strcmp(a, b) == 0; }

static inline size_t length_of(const char* terminated) { return strlen(terminated); }

static inline bool all_bytes_are(const void* bytes, int byte, size_t size) {
  const unsigned char* first = bytes;
  return size == 0 || (*first == (unsigned char)byte && memcmp(first, first + 1, size - 1) == 0);
}

// Whether an output still holds what it held before the call.
static inline bool is_unwritten(const void* bytes, size_t size) {
  return all_bytes_are(bytes, UNWRITTEN, size);
}

// For `old(saved(p, n))`.
static inline const void* saved(const void* bytes, size_t size) { return copy_of(bytes, size); }

// For what the Linux manual says of the C library, by which it means this one.
static inline bool is_glibc(void) {
#ifdef __GLIBC__
  return true;
#else
  return false;
#endif
}
