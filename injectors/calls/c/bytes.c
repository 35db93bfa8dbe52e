// The string functions that values and postconditions use in place of the library's.
#include "core.h"

typedef uint64_t word __attribute__((aligned(1), may_alias));
typedef uint64_t lanes __attribute__((vector_size(16), aligned(1), may_alias));

void* rb_copy(void* to, const void* from, size_t size) {
  if ((uintptr_t)to - (uintptr_t)from >= size) {
    copy_bytes(to, from, size);
  } else {
    while (size-- > 0) ((volatile char*)to)[size] = ((const char*)from)[size];
  }
  return to;
}

void* rb_fill(void* to, int byte, size_t size) {
  fill_bytes(to, byte, size);
  return to;
}

int rb_compare(const void* a, const void* b, size_t size) {
  const unsigned char *left = a, *right = b;
  size_t at = 0;
  for (; at + 64 <= size; at += 64) {
    const lanes *x = (const lanes*)(left + at), *y = (const lanes*)(right + at);
    lanes differ = (x[0] ^ y[0]) | (x[1] ^ y[1]) | (x[2] ^ y[2]) | (x[3] ^ y[3]);
    if ((differ[0] | differ[1]) != 0) break;
  }
  while (at + 8 <= size && *(const word*)(left + at) == *(const word*)(right + at)) at += 8;
  while (at < size && left[at] == right[at]) at++;
  return at == size ? 0 : left[at] - right[at];
}

// Reads whole aligned blocks, which never cross into another page.
size_t rb_find(const void* bytes, int byte, size_t size) {
  typedef unsigned char letters __attribute__((vector_size(16), may_alias));
  const unsigned char *start = bytes, sought = (unsigned char)byte;
  size_t at = 0;
  for (; at < size && (uintptr_t)(start + at) % 32 != 0; at++) {
    if (start[at] == sought) return at;
  }
  for (; size - at >= 32; at += 32) {
    const letters* block = (const letters*)(start + at);
    lanes found = (lanes)((block[0] == sought) | (block[1] == sought));
    if ((found[0] | found[1]) != 0) break;
  }
  while (at < size && start[at] != sought) at++;
  return at;
}

// Fletcher's, in wide lanes: any change to one word, and nearly any other, changes it.
uint64_t checksum(const void* bytes, size_t size) {
  const char* start = bytes;
  lanes sum[2] = {{0}, {0}}, weighted[2] = {{0}, {0}};
  size_t at = 0;
  for (; at + 32 <= size; at += 32) {
    weighted[0] += sum[0] += *(const lanes*)(start + at);
    weighted[1] += sum[1] += *(const lanes*)(start + at + 16);
  }
  const uint64_t odd = 0x9e3779b97f4a7c15;
  uint64_t whole = 0;
  for (int i = 0; i < 4; i++) whole = (whole + 2 * weighted[i / 2][i % 2]) * odd + sum[i / 2][i % 2];
  for (; at + 8 <= size; at += 8) whole = whole * odd + *(const word*)(start + at);
  for (; at < size; at++) whole = whole * odd + (unsigned char)start[at];
  return whole;
}
