// What a reproducer uses in place of the runner's core. It takes only the definitions that it needs.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <unistd.h>

#include "../../../../typevalues/c/memory.h"

static inline long rb_system_call(long number, long a, long b, long c, long d, long e, long f) {
  return (syscall)(number, a, b, c, d, e, f);
}

static inline void* rb_copy(void* to, const void* from, size_t size) {
  for (size_t i = 0; i < size; i++) {
    size_t at = (uintptr_t)to < (uintptr_t)from ? i : size - 1 - i;
    ((volatile char*)to)[at] = ((const char*)from)[at];
  }
  return to;
}

static inline void* rb_fill(void* to, int byte, size_t size) {
  while (size-- > 0) ((volatile char*)to)[size] = (char)byte;
  return to;
}

static inline int rb_compare(const void* a, const void* b, size_t size) {
  const volatile unsigned char *left = a, *right = b;
  for (size_t at = 0; at < size; at++) {
    if (left[at] != right[at]) return left[at] - right[at];
  }
  return 0;
}

static inline size_t rb_find(const void* bytes, int byte, size_t size) {
  size_t at = 0;
  while (at < size && ((const volatile unsigned char*)bytes)[at] != (unsigned char)byte) at++;
  return at;
}

// A digest of the bytes around the `allowed` ones at `start`: some before, and all up to the guard page.
static inline uint64_t surroundings(const void* start, size_t allowed) {
  const unsigned char* bytes = start;
  const long size = readable_size(start);
  uint64_t digest = 0;
  for (long at = readable_size(bytes - 16) > size ? -16 : 0; at < size; at++) {
    if (at < 0 || (size_t)at >= allowed) digest = digest * 1099511628211 + bytes[at];
  }
  return digest;
}
