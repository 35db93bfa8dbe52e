// The lists and sets of descriptors that poll and select watch.
#pragma once

#include <poll.h>
#include <stdint.h>
#include <sys/select.h>

#include "descriptors.h"

struct pollfd* watched_descriptor;

static inline struct pollfd* watching(int fd, int events) {
  watched_descriptor = OBJECT(struct pollfd, fd, (short)events, -1);
  return watched_descriptor;
}

// `count` entries, of which every third is ready, every third is not, and every third is to be skipped.
static inline struct pollfd* mixed_poll_list(size_t count) {
  int kinds[] = {with_input(pipe_end(0)), pipe_end(0), -1};
  struct pollfd* list = guarded(count * sizeof *list);
  for (size_t i = 0; i < count; i++) list[i] = (struct pollfd){kinds[i % 3], POLLIN, -1};
  return list;
}

static inline bool is_polled_mixture(const struct pollfd* list, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (list[i].events != POLLIN || list[i].revents != (i % 3 == 0 ? POLLIN : 0)) return false;
  }
  return true;
}

static inline bool set_has(const fd_set* set, int fd) {
  return (((const uint64_t*)set)[fd / 64] >> (fd % 64) & 1) != 0;
}

static inline fd_set* set_with(fd_set* set, int fd) {
  ((uint64_t*)set)[fd / 64] |= 1UL << (fd % 64);
  return set;
}

static inline fd_set* empty_descriptor_set(void) { return guarded(sizeof(fd_set)); }

static inline fd_set* set_of(int fd) { return set_with(empty_descriptor_set(), fd); }

static inline fd_set* patterned_set(int byte) { return memset(empty_descriptor_set(), byte, sizeof(fd_set)); }

// The members below `limit`. No value of select's has one above 63.
static inline uint64_t members_below(const fd_set* set, long limit) {
  if (set == NULL || limit <= 0) return 0;
  return *(const uint64_t*)set & (limit < 64 ? (1UL << limit) - 1 : UINT64_MAX);
}

static inline uint64_t members_with(const fd_set* set, long limit, int events) {
  uint64_t chosen = 0;
  for (uint64_t left = members_below(set, limit); left != 0; left &= left - 1) {
    if ((events_of(__builtin_ctzl(left)) & events) != 0) chosen |= left & -left;
  }
  return chosen;
}

static inline int member_count(const fd_set* set, long limit) {
  return __builtin_popcountl(members_below(set, limit));
}

static inline bool differ_only_in(const fd_set* a, const fd_set* b, int fd) {
  fd_set first = *a, second = *b;
  return memcmp(set_with(&first, fd), set_with(&second, fd), sizeof first) == 0;
}
