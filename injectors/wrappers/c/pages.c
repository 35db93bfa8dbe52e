#include "pages.h"

#include <signal.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

// Asking about a page brings it into memory, so of a longer range only the last page is asked about too.
enum { MOST_PROBED = 4 << 20, MOST_SEARCHED = 16 << 20 };

uint64_t rb_blocks[RB_KINDS][RB_BLOCKS];

// Where a word goes when another block takes its place. Without this, two busy blocks with one place would
// cost a system call at every turn.
static uint64_t displaced[RB_KINDS][RB_BLOCKS / 16];

static bool handles_faults;

static uint64_t load(const uint64_t* word) { return __atomic_load_n(word, __ATOMIC_RELAXED); }

// A store that another thread's overtakes loses a bit or revives one, and either is harmless.
static void store(uint64_t* word, uint64_t value) { __atomic_store_n(word, value, __ATOMIC_RELAXED); }

static uint64_t* second_place(enum rb_knowledge kind, uint64_t block) {
  return &displaced[kind][(block ^ block / RB_BLOCKS * 0x9e37) % (RB_BLOCKS / 16)];
}

static uint32_t bits_in(uint64_t word, uintptr_t block) { return word >> 32 == block ? (uint32_t)word : 0; }

static uint32_t known_pages(enum rb_knowledge kind, uintptr_t block) {
  return bits_in(load(&rb_blocks[kind][block % RB_BLOCKS]), block) |
         bits_in(load(second_place(kind, block)), block);
}

static bool knows(enum rb_knowledge kind, uintptr_t page) {
  return known_pages(kind, page / 32) >> page % 32 & 1;
}

static void learn(enum rb_knowledge kind, uintptr_t page) {
  const uintptr_t block = page / 32;
  if (block > UINT32_MAX) return;
  uint64_t* place = &rb_blocks[kind][block % RB_BLOCKS];
  const uint64_t before = load(place);
  const uint32_t pages = known_pages(kind, block) | 1U << page % 32;
  if (before >> 32 != block && (uint32_t)before != 0) store(second_place(kind, before >> 32), before);
  store(place, (uint64_t)block << 32 | pages);
}

static uintptr_t page_of(const void* address) { return (uintptr_t)address >> RB_PAGE_BITS; }

// futex needs no descriptor, and every seccomp filter allows it. With nobody to wake or move, the first
// operation only reads the word, and the second only ORs 0 into it, atomically.
static bool faults(enum rb_knowledge kind, uintptr_t page) {
  // As in <linux/futex.h>, which musl's compiler lacks. A waiter is woken if the word is an unlikely 0x7a5.
  enum { PRIVATE = 128, CMP_REQUEUE = 4 | PRIVATE, WAKE_OP = 5 | PRIVATE, OR_ZERO = 2 << 28 | 0x7a5 };
  static uint32_t unused;
  const uintptr_t word = page << RB_PAGE_BITS;
  const long result = kind == RB_WRITABLE ? syscall(SYS_futex, &unused, WAKE_OP, 0, 0, word, OR_ZERO)
                                          : syscall(SYS_futex, word, CMP_REQUEUE, 0, 0, &unused, 0);
  return result == -1 && errno == EFAULT;
}

static bool has_gap(uintptr_t first_page, uintptr_t last_page) {
  const int error = errno;
  const uintptr_t start = (first_page << RB_PAGE_BITS) & -getauxval(AT_PAGESZ);
  const uintptr_t size = (last_page << RB_PAGE_BITS) - start + 1;
  const bool gap = syscall(SYS_msync, start, size, MS_ASYNC) == -1 && errno == ENOMEM;
  errno = error;
  return gap;
}

enum answer { GOOD, BAD, UP_TO_THE_HANDLER };

static enum answer ask(enum rb_knowledge kind, uintptr_t page) {
  if (page == 0) return BAD;
  const int error = errno;
  const bool is_bad = faults(kind, page);
  errno = error;
  if (is_bad)
    return __atomic_load_n(&handles_faults, __ATOMIC_RELAXED) && !has_gap(page, page) ? UP_TO_THE_HANDLER
                                                                                      : BAD;
  learn(kind, page);
  if (kind == RB_WRITABLE) learn(RB_READABLE, page);
  return GOOD;
}

static enum answer look_up(enum rb_knowledge kind, uintptr_t page) {
  return knows(kind, page) ? GOOD : ask(kind, page);
}

bool rb_is_readable_now(const void* address) { return ask(RB_READABLE, page_of(address)) == GOOD; }

// The bits of the block's pages that lie from `first` to `last`.
static uint32_t pages_between(uintptr_t block, uintptr_t first, uintptr_t last) {
  return (block == first / 32 ? ~0U << first % 32 : ~0U) &
         (block == last / 32 ? ~0U >> (31 - last % 32) : ~0U);
}

bool rb_is_accessible(enum rb_knowledge kind, const void* start, size_t size) {
  if ((uintptr_t)start + (size - 1) < (uintptr_t)start) return false;
  const uintptr_t first = page_of(start), last = ((uintptr_t)start + size - 1) >> RB_PAGE_BITS;
  const uintptr_t last_probed = size > MOST_PROBED ? first + MOST_PROBED / RB_PAGE : last;
  if (last != last_probed && !knows(kind, last) && (has_gap(first, last) || ask(kind, last) == BAD))
    return false;
  for (uintptr_t block = first / 32; block <= last_probed / 32; block++) {
    uint32_t unknown = pages_between(block, first, last_probed) & ~known_pages(kind, block);
    for (; unknown != 0; unknown &= unknown - 1) {
      if (ask(kind, block * 32 + (unsigned)__builtin_ctz(unknown)) == BAD) return false;
    }
  }
  return true;
}

typedef uint64_t __attribute__((may_alias, aligned(1))) loose_word;
typedef uint32_t __attribute__((may_alias, aligned(1))) loose_u32;
typedef uint16_t __attribute__((may_alias, aligned(1))) loose_u16;

// The library's own memchr may be one of the wrapped. All `count` units lie in one page, or there is only
// one.
static size_t index_of(const unsigned char* units, size_t unit, uint32_t sought, size_t count) {
  size_t i = 0;
  if (unit == 1) {
    const uint64_t ones = 0x0101010101010101, pattern = ones * (unsigned char)sought;
    for (; i + 8 <= count; i += 8) {
      const uint64_t word = *(const loose_word*)(units + i) ^ pattern;
      const uint64_t matches = (word - ones) & ~word & ones << 7;
      if (matches != 0) return i + (unsigned)__builtin_ctzll(matches) / 8;
    }
    while (i < count && units[i] != (unsigned char)sought) i++;
  } else if (unit == 2) {
    while (i < count && ((const loose_u16*)units)[i] != sought) i++;
  } else {
    while (i < count && *(const loose_u32*)(units + i * unit) != sought) i++;
  }
  return i;
}

struct rb_search rb_search(const void* start, size_t unit, uint32_t sought, size_t limit) {
  const unsigned shift = (unsigned)__builtin_ctzl(unit);
  size_t count = 0;
  while (count < limit && count * unit < MOST_SEARCHED) {
    const unsigned char* here = (const unsigned char*)start + count * unit;
    size_t units = (RB_PAGE - (uintptr_t)here % RB_PAGE) >> shift;
    enum answer answer = rb_is_known(RB_READABLE, here) ? GOOD : look_up(RB_READABLE, page_of(here));
    if (answer == GOOD && units == 0) answer = look_up(RB_READABLE, page_of(here) + ++units);
    if (answer != GOOD) return (struct rb_search){count, answer == BAD};
    if (units > limit - count) units = limit - count;
    const size_t index = index_of(here, unit, sought, units);
    count += index;
    if (index < units) break;
  }
  return (struct rb_search){count, false};
}

// Were each string searched to its end, a parser that calls strtol along a long text would be quadratic.
bool rb_search_runs_out(const void* start, size_t unit, uint32_t sought, size_t limit) {
  if (limit == 0 || knows(RB_INLAND, page_of(start))) return false;
  const struct rb_search found = rb_search(start, unit, sought, limit);
  if (found.ran_out) return true;
  const uintptr_t last = ((uintptr_t)start + (found.count - (found.count == limit)) * unit) >> RB_PAGE_BITS;
  for (uintptr_t page = page_of(start); page < last; page++) learn(RB_INLAND, page);
  if (knows(RB_COASTAL, last) && !knows(RB_READABLE, last + 1)) return false;
  learn(look_up(RB_READABLE, last + 1) == GOOD ? RB_INLAND : RB_COASTAL, last);
  return false;
}

static void clear(uint64_t* place, uintptr_t first, uintptr_t last) {
  const uint64_t word = load(place), block = word >> 32;
  if ((uint32_t)word != 0 && block >= first / 32 && block <= last / 32)
    store(place, word & ~(uint64_t)pages_between(block, first, last));
}

void rb_forget(const void* start, size_t size) {
  if (size == 0 || page_of(start) == 0 || (uintptr_t)start + size < size) return;
  const uintptr_t last = ((uintptr_t)start + size - 1) >> RB_PAGE_BITS;
  for (enum rb_knowledge kind = 0; kind < RB_KINDS; kind++) {
    const uintptr_t first = page_of(start) - (kind == RB_INLAND);
    for (uintptr_t block = first / 32; block <= last / 32 && block - first / 32 < RB_BLOCKS; block++) {
      clear(&rb_blocks[kind][block % RB_BLOCKS], first, last);
      clear(second_place(kind, block), first, last);
    }
  }
}

void rb_note_handler(int signal_number, const void* handler) {
  if ((signal_number == SIGSEGV || signal_number == SIGBUS) && handler != SIG_DFL && handler != SIG_IGN)
    __atomic_store_n(&handles_faults, true, __ATOMIC_RELAXED);
}
