// What memory can be read or written. The kernel is asked about a page once, and only a good answer is kept,
// so a stale entry can let a call through but never refuse one. Everything here is lock-free,
// async-signal-safe, and keeps errno.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "wrapper.h"

// Every real page size is a multiple of this.
enum { RB_PAGE_BITS = 12, RB_PAGE = 1 << RB_PAGE_BITS, RB_BLOCKS = 1 << 14 };

enum rb_knowledge {
  RB_READABLE,
  RB_WRITABLE,
  RB_INLAND,   // A string or a search that starts in the page was seen to end, and the next page is readable.
  RB_COASTAL,  // The next page was not readable, so each string here has to be looked at.
  RB_KINDS
};

// A word covers a block of 32 pages: a bit for each, below the block's number.
extern RB_HIDDEN uint64_t rb_blocks[RB_KINDS][RB_BLOCKS];

RB_INLINE bool rb_is_known(enum rb_knowledge kind, const void* address) {
  const uintptr_t page = (uintptr_t)address >> RB_PAGE_BITS, block = page >> 5;
  const uint64_t word = __atomic_load_n(&rb_blocks[kind][block % RB_BLOCKS], __ATOMIC_RELAXED);
  return RB_LIKELY(word >> 32 == block) && RB_LIKELY((uint32_t)word >> page % 32 & 1);
}

RB_HIDDEN bool rb_is_accessible(enum rb_knowledge kind, const void* start, size_t size);

RB_INLINE bool rb_accessible(enum rb_knowledge kind, const void* start, __int128 size) {
  if (size <= 0) return true;
  const size_t bytes = size > SIZE_MAX ? SIZE_MAX : (size_t)size;
  if (RB_LIKELY(bytes <= RB_PAGE - (uintptr_t)start % RB_PAGE) && rb_is_known(kind, start)) return true;
  return rb_is_accessible(kind, start, bytes);
}

struct rb_search {
  size_t count;  // Of the units before the one sought, the limit, or the end of readable memory.
  bool ran_out;  // It was the last of these.
};

// Reads nothing beyond the page of the unit that it finds. After 16 MiB it gives up as if it had found one.
RB_HIDDEN struct rb_search rb_search(const void* start, size_t unit, uint32_t sought, size_t limit);
// The same, and notes what it has learnt.
RB_HIDDEN bool rb_search_runs_out(const void* start, size_t unit, uint32_t sought, size_t limit);

RB_INLINE size_t rb_limit(__int128 limit) {
  return limit < 0 ? 0 : limit > SIZE_MAX ? SIZE_MAX : (size_t)limit;
}

RB_INLINE bool rb_runs_out(const void* start, size_t unit, uint32_t sought, __int128 limit) {
  return !rb_is_known(RB_INLAND, start) && rb_search_runs_out(start, unit, sought, rb_limit(limit));
}

// By the kernel's word, not the table's.
RB_HIDDEN bool rb_is_readable_now(const void* address);

// For those who see memory go or change its protection.
RB_HIDDEN void rb_forget(const void* start, size_t size);

// An application that handles faults may protect pages on purpose, as a garbage collector does. From then on
// only unmapped memory counts as inaccessible.
RB_HIDDEN void rb_note_handler(int signal_number, const void* handler);

// The vocabulary of generated checks, and of the dictionaries' `real` keys. Counts are of `*p`'s size.
#define READABLE(p, bytes) rb_accessible(RB_READABLE, (const void*)(p), bytes)
#define WRITABLE(p, bytes) rb_accessible(RB_WRITABLE, (const void*)(p), bytes)
#define RUNS_OUT(p, sought, count) rb_runs_out(p, sizeof *(p), (uint32_t)(sought), count)
#define TERMINATED(p) (!RUNS_OUT(p, 0, SIZE_MAX))
#define LENGTH_WITHIN(p, most) rb_search(p, sizeof *(p), 0, rb_limit(most)).count
#define LENGTH(p) LENGTH_WITHIN(p, SIZE_MAX)
