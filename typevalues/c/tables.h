// Arrays, trees, hash tables and queues for the functions that sort and search.
#pragma once

#include <limits.h>
#include <search.h>
#include <stdlib.h>

#include "memory.h"

enum key_pattern {
  PATTERN_ASCENDING,
  PATTERN_DESCENDING,
  PATTERN_EQUAL,
  PATTERN_SCATTERED,
  PATTERN_TWO_KEYS,
  PATTERN_RISE_AND_FALL
};

static inline void* patterned_array(enum key_pattern pattern) {
  unsigned char* bytes = guarded(1536);
  for (size_t i = 0, noise = 1; i < 1536; i++, noise = noise * 1103515245 + 12345) {
    size_t rising = i < 128 ? i : 128 + (i - 128) / 12;
    switch (pattern) {
      case PATTERN_ASCENDING: bytes[i] = (unsigned char)rising; break;
      case PATTERN_DESCENDING: bytes[i] = (unsigned char)~rising; break;
      case PATTERN_EQUAL: bytes[i] = 7; break;
      case PATTERN_SCATTERED: bytes[i] = (unsigned char)(noise >> 16); break;
      case PATTERN_TWO_KEYS: bytes[i] = noise >> 16 & 1; break;
      case PATTERN_RISE_AND_FALL: bytes[i] = (unsigned char)(i & 32 ? ~i & 31 : i & 31); break;
    }
  }
  return bytes;
}

long key_comparisons;

static inline int key_of(const void* element) { return *(const unsigned char*)element; }

static inline int keys_ascending(const void* a, const void* b) {
  key_comparisons++;
  return key_of(a) - key_of(b);
}

static inline int keys_descending(const void* a, const void* b) { return keys_ascending(b, a); }

static inline int keys_ascending_extremely(const void* a, const void* b) {
  int order = keys_ascending(a, b);
  return order < 0 ? INT_MIN : order > 0 ? INT_MAX : 0;
}

// For qsort_r, whose third argument carries the order.
static inline int keys_by_argument(const void* a, const void* b, void* order) {
  return ((int (*)(const void*, const void*))order)(a, b);
}

// Inserts the keys 1 to `count`, going round them `step` at a time.
static inline void** tree_of_keys(int count, int step) {
  void** root = guarded(sizeof *root);
  unsigned char* keys = guarded((size_t)count + 1);
  for (int i = 0; i < count; i++) {
    keys[i] = (unsigned char)(i * step % count + 1);
    require(tsearch(&keys[i], root, keys_ascending) != NULL);
  }
  return root;
}

// `depth` is the number of nodes that the walk is inside.
struct node_walk {
  int keys, last_key, depth;
  bool disordered;
} node_walk;

static inline void record_visit(const void* node, VISIT visit, int level) {
  if (visit == postorder || visit == endorder) node_walk.depth--;
  node_walk.disordered |= level != node_walk.depth;
  if (visit == preorder || visit == postorder) node_walk.depth++;
  if (visit != postorder && visit != leaf) return;
  int key = key_of(*(const void* const*)node);
  node_walk.disordered |= node_walk.keys++ > 0 && key <= node_walk.last_key;
  node_walk.last_key = key;
}

static inline int make_hash_table(size_t size, int entries) {
  require(hcreate(size) != 0);
  char* names = guarded(2 * (size_t)entries + 1);
  for (int i = 0; i < entries; i++) {
    names[2 * i] = (char)('0' + i);
    ENTRY entry = {i == 0 ? "abc" : i == 1 ? "" : &names[2 * i], "earlier"};
    require(hsearch(entry, ENTER) != NULL || i >= 2);
  }
  return 0;
}

static inline int destroyed_hash_table(void) {
  make_hash_table(10, 2);
  hdestroy();
  return 0;
}

struct queue_link {
  struct queue_link *next, *previous;
};

// Only the link that is returned is an argument, so the others are not checked for stray writes.
static inline struct queue_link* link_of_queue(size_t length, size_t index, bool ring) {
  struct queue_link* links = calloc(length, sizeof *links);
  struct queue_link* chosen = guarded(sizeof *chosen);
  require(links != NULL);
  for (size_t i = 0; i + !ring < length; i++) {
    size_t after = (i + 1) % length;
    struct queue_link* link = i == index ? chosen : &links[i];
    link->next = after == index ? chosen : &links[after];
    link->next->previous = link;
  }
  return chosen;
}
