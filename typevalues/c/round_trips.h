// What the steps of properties build their arguments with.
#pragma once

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <string.h>

#include "memory.h"

// Random integers crowd around the boundaries; this spreads them over all bits.
static inline uint64_t scrambled(int64_t number) {
  const uint64_t product = (uint64_t)number * 0x9e3779b97f4a7c15;
  return product ^ product >> 29;
}

static inline unsigned char* address_of_fields(unsigned zero_fields, unsigned field) {
  unsigned char* address = guarded(16);
  for (size_t i = 0; i < 16; i++)
    address[i] = zero_fields >> i / 2 & 1 ? 0 : (unsigned char)(i % 2 == 0 ? field >> 8 : field);
  return address;
}

// With a backslash before each of `specials`.
static inline char* escaped(const char* text, const char* specials) {
  char* copy = guarded(2 * strlen(text) + 1);
  for (char* end = copy; *text != 0; *end++ = *text++) {
    if (strchr(specials, *text) != NULL) *end++ = '\\';
  }
  return copy;
}

// As one word for the shell.
static inline char* single_quoted(const char* text) {
  char *copy = guarded(4 * strlen(text) + 3), *end = copy;
  for (*end++ = '\''; *text != 0; text++) {
    const size_t size = *text == '\'' ? 4 : 1;
    end = (char*)memcpy(end, *text == '\'' ? "'\\''" : text, size) + size;
  }
  *end = '\'';
  return copy;
}

enum { RECODED_ROOM = 512 };

struct recoded {
  char* bytes;
  size_t size;
  size_t inexact;  // The sum of what the calls returned.
  bool whole;      // All was converted, and the shift state ended.
};

// Calls iconv as a program does that reads `piece` bytes, and has room for `room`, at a time. Either grows
// while no progress is made.
static inline struct recoded recoded(iconv_t cd, const char* text, size_t size, size_t piece, size_t room) {
  struct recoded made = {guarded(RECODED_ROOM), 0, 0, false};
  char* in = (char*)text;
  for (size_t offered = piece, given = room; made.size + given < RECODED_ROOM;) {
    const size_t rest = size - (size_t)(in - text);
    size_t left = offered < rest ? offered : rest, room_left = given;
    char *const in_before = in, *out = made.bytes + made.size;
    const size_t result = iconv(cd, rest > 0 ? &in : NULL, &left, &out, &room_left);
    const bool moved = in != in_before || room_left != given, is_full = result == SIZE_MAX && errno == E2BIG;
    made.size += given - room_left;
    if (result != SIZE_MAX) made.inexact += result;
    made.whole = result != SIZE_MAX && rest == 0;
    if (made.whole || (result == SIZE_MAX && !is_full && (errno != EINVAL || offered >= rest))) break;
    offered = moved ? piece : offered + !is_full;
    given = moved ? room : given + is_full;
  }
  return made;
}

static inline struct recoded recoded_at_once(iconv_t cd, const char* text, size_t size) {
  return recoded(cd, text, size, size, RECODED_ROOM / 2);
}

static inline bool same_recoding(struct recoded a, struct recoded b) {
  return a.whole == b.whole && a.size == b.size && memcmp(a.bytes, b.bytes, a.size) == 0;
}
