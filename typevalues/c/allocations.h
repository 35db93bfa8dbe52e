// Blocks of the heap, and what a fresh one must be.
#pragma once

#include <malloc.h>
#include <stddef.h>
#include <stdlib.h>

#include "text.h"

// Large blocks are marked at their start only, so that their pages stay untouched.
static inline size_t lettered_size(size_t size) { return size < 4096 ? size : 4096; }

static inline void* lettered_block(void* block, size_t size) {
  require(block != NULL);
  fill_with(block, "abcdefghijklmnopqrstuvwxyz", lettered_size(size));
  return block;
}

static inline bool keeps_its_letters(const void* block, size_t size) {
  return memcmp(block, letters(lettered_size(size)), lettered_size(size)) == 0;
}

static inline void* freed_block(size_t size) {
  void (*volatile release)(void*) = free;
  void* block = malloc(size);
  release(block);
  return block;
}

// It cannot grow where it is.
static inline void* hemmed_in_block(size_t size) {
  void* (*volatile allocate)(size_t) = malloc;
  void* block = lettered_block(allocate(size), size);
  require(allocate(size) != NULL);
  return block;
}

static inline int dirty_the_heap(void) {
  void (*volatile release)(void*) = free;
  const size_t sizes[] = {16, 48, 255, 1032, 20000};
  void* blocks[5];
  for (size_t i = 0; i < 5; i++) {
    require((blocks[i] = malloc(sizes[i])) != NULL);
    memset(blocks[i], UNWRITTEN, sizes[i]);
  }
  for (size_t i = 0; i < 5; i++) release(blocks[i]);
  return 0;
}

static inline bool is_aligned_to(const void* block, size_t alignment) {
  return (uintptr_t)block % alignment == 0;
}

// Aligned for any object that fits, known to the allocator, and writable at both ends.
static inline bool is_allocation(void* block, size_t size) {
  size_t alignment = _Alignof(max_align_t);
  while (alignment > 1 && alignment > size) alignment /= 2;
  if (block == NULL || !is_aligned_to(block, alignment)) return false;
  size_t usable = malloc_usable_size(block);
  if (usable < size || usable - size > 1 << 24) return false;
  volatile char* bytes = block;
  for (size_t i = 0; size > 0 && i < 2; i++) {
    char held = bytes[i * (size - 1)];
    bytes[i * (size - 1)] = held;
  }
  return true;
}

// Two sizes near SIZE_MAX overflow even the integers of conditions.
static inline size_t saturated_product(size_t count, size_t size) {
  size_t product;
  return __builtin_mul_overflow(count, size, &product) ? SIZE_MAX : product;
}

// A library keeps its lists in the blocks that were given back, and taking those again walks the lists.
static inline bool heap_is_usable(void) {
  for (size_t size = 24; size < 1500; size += size < 256 ? 16 : 256) {
    for (int count = 0; count < 4; count++) {
      if (malloc(size) == NULL) return false;
    }
  }
  return true;
}
