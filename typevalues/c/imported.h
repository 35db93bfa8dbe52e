// For the values that `robust import` writes.
#pragma once

#include <string.h>

#include "text.h"

// A constructor is given one candidate after another, until the library accepts some.
#define ONE_OF(attempt, type, ...) \
  ((__typeof__(type)[]){__VA_ARGS__}[(attempt) % (sizeof((__typeof__(type)[]){__VA_ARGS__}) / sizeof(type))])

#define WITH_FIELD(structure, field, value) \
  ({                                        \
    __auto_type changed = (structure);      \
    changed->field = (value);               \
    changed;                                \
  })

// C does not tell a pointer to one object from a pointer to an array.
static inline void* room_for_several(size_t size) {
  return guarded(size <= 16 ? 256 * size : size <= 256 ? 16 * size : size);
}

static inline char* padded_text(const char* text, size_t length) {
  return memcpy(repeated(" ", length), text, strnlen(text, length));
}
