// Objects that end at a guard page, and the probes that measure them.
#pragma once

#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

// Gives up on a case whose values cannot be built.
static inline void require(bool holds) {
  if (!holds) _exit(125);
}

// Zeroed memory of its own that ends where an inaccessible page begins.
static inline char* before_guard_page(size_t size) {
  size_t page = (size_t)getpagesize(), span = (size + page - 1) / page * page;
  char* area = mmap(NULL, span + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  require(area != MAP_FAILED && mprotect(area + span, page, PROT_NONE) == 0);
  return area + span - size;
}

// The runner has its own `guarded`, which also checks the object for stray writes.
static inline void* guarded(size_t size) { return before_guard_page(size); }

static inline void* copy_of(const void* bytes, size_t size) { return memcpy(guarded(size), bytes, size); }

#define OBJECT(type, ...) ((type*)copy_of(&(type){__VA_ARGS__}, sizeof(type)))

#define ARRAY(type, ...) ((type*)copy_of((type[]){__VA_ARGS__}, sizeof((type[]){__VA_ARGS__})))

// What an output holds before the call: no terminator, and no plausible result.
enum { UNWRITTEN = 0xa5 };

static inline void* unwritten(size_t size) { return memset(guarded(size), UNWRITTEN, size); }

static inline void* read_only_copy(const void* bytes, size_t size) {
  char* copy = memcpy(before_guard_page(size), bytes, size);
  size_t into_page = (uintptr_t)copy % (size_t)getpagesize();
  require(mprotect(copy - into_page, into_page + size, PROT_READ) == 0);
  return copy;
}

// The bytes that can be read, or written too, from `start` on, up to 16 MiB.
static inline long accessible_size(const void* start, bool writing) {
  size_t page = (size_t)getpagesize(), size = 0;
  int error = errno;
  for (char byte; size < 16 << 20; size += page - ((uintptr_t)start + size) % page) {
    struct iovec here = {&byte, 1}, there = {(char*)start + size, 1};
    if (process_vm_readv(getpid(), &here, 1, &there, 1, 0) != 1) break;
    if (writing && process_vm_writev(getpid(), &here, 1, &there, 1, 0) != 1) break;
  }
  errno = error;
  return (long)size;
}

static inline long readable_size(const void* start) { return accessible_size(start, false); }

static inline long writable_size(const void* start) { return accessible_size(start, true); }
