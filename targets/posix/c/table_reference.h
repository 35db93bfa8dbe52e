// What holds of arrays, trees and hash tables after they are sorted or searched.
#pragma once

#include <search.h>

#include "../../../typevalues/c/tables.h"
#include "comparison.h"

static inline const void* element_at(const void* base, long index, size_t width) {
  return index < 0 ? NULL : (const char*)base + (size_t)index * width;
}

static inline bool is_sorted_by_key(const void* base, size_t count, size_t width, int direction) {
  for (long i = 1; i < (long)count; i++) {
    if (direction * (key_of(element_at(base, i, width)) - key_of(element_at(base, i - 1, width))) < 0)
      return false;
  }
  return true;
}

// The same for any order of the same elements.
static inline uint64_t sum_of_elements(const void* base, size_t count, size_t width) {
  const unsigned char* bytes = base;
  uint64_t sum = 0;
  for (size_t i = 0; i < count; i++) {
    uint64_t hash = 1;
    for (size_t j = 0; j < width; j++) hash = hash * 33 + *bytes++;
    sum += hash * hash * hash;
  }
  return sum;
}

static inline long index_of_key(const void* key, const void* base, size_t count, size_t width) {
  for (long i = 0; i < (long)count; i++) {
    if (key_of(element_at(base, i, width)) == key_of(key)) return i;
  }
  return -1;
}

// What bsearch needs: the elements before the key, then those equal to it, then those after it.
static inline bool is_partitioned(const void* key, const void* base, size_t count, size_t width,
                                  int direction) {
  int side = -1;
  for (long i = 0; i < (long)count; i++) {
    int next = direction * sign_of(key_of(element_at(base, i, width)) - key_of(key));
    if (next < side) return false;
    side = next;
  }
  return true;
}

static inline bool is_element_with_key(const void* element, const void* key, const void* base, size_t count,
                                       size_t width) {
  size_t offset = (uintptr_t)element - (uintptr_t)base;
  return offset < count * width && offset % width == 0 && key_of(element) == key_of(key);
}

size_t* element_counter;

static inline size_t* counter_at(size_t count) { return element_counter = OBJECT(size_t, count); }

static inline const void* element_in_node(const void* node) { return *(const void* const*)node; }

static inline bool walked_in_order(int keys) {
  return node_walk.keys == keys && node_walk.depth == 0 && !node_walk.disordered;
}

static inline bool tree_has_keys(void* const* root, int keys) {
  node_walk = (struct node_walk){0};
  twalk(*root, record_visit);
  return walked_in_order(keys);
}

static inline const void* node_with_key(void* const* root, const void* key) {
  return tfind(key, root, keys_ascending);
}

static inline const ENTRY* hash_entry(const char* key) { return hsearch((ENTRY){(char*)key, NULL}, FIND); }

static inline bool hash_table_takes(size_t entries) {
  char* names = guarded(2 * entries + 1);
  for (size_t i = 0; i < entries; i++) {
    names[2 * i] = (char)('0' + i);
    if (hash_entry(&names[2 * i]) != NULL || hsearch((ENTRY){&names[2 * i], NULL}, ENTER) == NULL)
      return false;
  }
  return true;
}

static inline bool new_hash_table_is_empty(void) { return hcreate(10) != 0 && hash_entry("abc") == NULL; }
