// Scatter and gather lists.
#pragma once

#include <limits.h>
#include <sys/uio.h>

#include "memory.h"
#include "text.h"

// Parts of these sizes, each in memory of its own. No two begin with the same letter.
static inline struct iovec* vector_of(const size_t* sizes, size_t count) {
  struct iovec* vector = guarded(count * sizeof *vector);
  for (size_t i = 0; i < count; i++) {
    vector[i] = (struct iovec){letters(sizes[i]), sizes[i]};
    if (sizes[i] > 0) *(char*)vector[i].iov_base = (char)('Z' - i);
  }
  return vector;
}

#define VECTOR(...) vector_of((size_t[]){__VA_ARGS__}, sizeof((size_t[]){__VA_ARGS__}) / sizeof(size_t))

static inline struct iovec* single_bytes(size_t count) {
  struct iovec* vector = guarded(count * sizeof *vector);
  char* bytes = letters(count);
  for (size_t i = 0; i < count; i++) vector[i] = (struct iovec){bytes + i, 1};
  return vector;
}

static inline __int128 vector_length(const struct iovec* vector, long count) {
  __int128 length = 0;
  for (long i = 0; i < count; i++) length += vector[i].iov_len;
  return length;
}

// The first `size` bytes of the parts, in one piece.
static inline const void* gathered(const struct iovec* vector, long count, size_t size) {
  char* whole = guarded(size);
  for (size_t done = 0; count > 0 && done < size; vector++, count--) {
    size_t part = vector->iov_len < size - done ? vector->iov_len : size - done;
    if (part > 0) memcpy(whole + done, vector->iov_base, part);
    done += part;
  }
  return whole;
}
