// A stack of numbers, with faults that need a history of calls.
#pragma once

#include <stdlib.h>

struct pile {
  int count, room, *items;
};

static inline struct pile* pile_new(void) { return calloc(1, sizeof(struct pile)); }

static inline int pile_push(struct pile* pile, int item) {
  if (pile->count == pile->room) {
    pile->room += 2;
    pile->items = realloc(pile->items, (size_t)pile->room * sizeof(int));  // NOLINT
  }
  pile->items[pile->count++] = item;
  return 0;
}

static inline int pile_pop(struct pile* pile) { return pile->count == 0 ? -1 : pile->items[--pile->count]; }

// It forgets that the room is gone.
static inline void pile_clear(struct pile* pile) {
  free(pile->items);
  pile->items = NULL;
  pile->count = 0;
}

static inline void pile_free(struct pile* pile) {
  free(pile->items);
  free(pile);
}
