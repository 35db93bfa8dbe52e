// What holds of any way to hash a password or encode a block.
#pragma once

#include <unistd.h>

#include "../../../typevalues/c/text.h"
#include "comparison.h"

// A hash is its own salt.
static inline bool verifies_only(const char* hash, const char* key) {
  hash = text_of(hash);
  return same_text(crypt(key, hash), hash) && !same_text(crypt("another key", hash), hash);
}

static inline bool are_bits(const char* bytes, size_t size) {
  while (size > 0 && (unsigned char)bytes[size - 1] <= 1) size--;
  return size == 0;
}
