// What mutation.py's wrappers do to a call. They know a function's prototype, and nothing of its contract.
#pragma once

#include <dlfcn.h>
#include <errno.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

enum fault { SWALLOWED, CHANGED, OFF_BY_ONE, UNWRITTEN, OVERRUN };
enum result_kind { NO_RESULT, INTEGER, POINTER, REAL };

static enum fault fault;
static int which_output;
static bool announcing;  // Trap at the first change, to show that the mutant makes one.
static uintptr_t runner_base;

struct output {
  unsigned char* start;
  size_t element;  // 0 for bytes and characters.
  size_t length;   // In bytes, if the next parameter is a size.
};

static struct output output;
static unsigned char before[32768];
static size_t before_size;
static int errno_before;

static inline void* real_of(void* wrapper) {
  Dl_info found;
  return dladdr(wrapper, &found) ? dlsym(RTLD_NEXT, found.dli_sname) : NULL;
}

// The runner calls the function under test through a pointer. Its values and conditions call others by
// name, and libraries call each other: those are left alone, so that each catch is the contract's own.
static inline bool is_under_test(const void* returns_to) {
  if ((uintptr_t)returns_to - runner_base > 256 << 20 || (uintptr_t)returns_to < runner_base) return false;
#ifdef __x86_64__
  const unsigned char* after = returns_to;
  return after[-5] != 0xe8 || (after[-2] == 0xff && after[-1] >= 0xd0 && after[-1] <= 0xd7);
#else
  return (((const uint32_t*)returns_to)[-1] & 0xfffffc1f) == 0xd63f0000;
#endif
}

static inline void changes_call(void) {
  if (announcing) __builtin_trap();
}

static inline void enter(const struct output* outputs, int count) {
  errno_before = errno;
  before_size = 0;
  if (fault < UNWRITTEN || which_output >= count) return;
  output = outputs[which_output];
  struct iovec here = {before, sizeof before}, there = {output.start, sizeof before};
  const long size = syscall(SYS_process_vm_readv, syscall(SYS_getpid), &here, 1, &there, 1, 0);
  // Where no guard page ends the object, what follows it is not the function's output.
  before_size = size < 0                       ? 0
                : (size_t)size < sizeof before ? (size_t)size
                : output.element               ? output.element
                                               : 256;
  errno = errno_before;
}

static inline void spoil_output(void) {
  size_t end = before_size;
  while (end > 0 && output.start[end - 1] == before[end - 1]) end--;
  if (end == 0) return;
  changes_call();
  if (fault == UNWRITTEN) {
    for (size_t i = 0; i < end; i++) ((volatile unsigned char*)output.start)[i] = before[i];
    return;
  }
  if (output.element != 0) end = (end + output.element - 1) / output.element * output.element;
  if (output.length > end && output.length <= before_size) end = output.length;
  output.start[end] = (end < before_size ? before[end] : 0) ^ 0x55;
}

// True if the wrapper is to add 1 to its floating-point result.
static inline bool leave(enum result_kind kind, void* result, size_t size) {
  static long something[64];
  unsigned char *bytes = result, all = 0xff, any = 0;
  for (size_t i = 0; i < size; i++) all &= bytes[i], any |= bytes[i];
  const bool has_error = errno != errno_before && errno != 0;
  const bool failed =
      has_error && kind != REAL && kind != NO_RESULT && (all == 0xff || (kind == POINTER && any == 0));
  // One that returns the error that it also left in errno is read by its result.
  if (fault <= CHANGED && has_error && kind == INTEGER && size == sizeof(int) && *(int*)result == errno) {
    changes_call();
    *(int*)result = fault == CHANGED ? EBADSLT : 0;
    return false;
  }
  if (fault >= UNWRITTEN && !failed) spoil_output();
  if (fault == CHANGED && has_error && (failed || errno == ERANGE || errno == EDOM)) {
    changes_call();
    errno = EBADSLT;
  } else if (fault == SWALLOWED && has_error && (failed || errno == ERANGE || errno == EDOM)) {
    changes_call();
    errno = errno_before;
    for (size_t i = 0; failed && i < size; i++) bytes[i] = 0;
    if (failed && kind == POINTER) *(void**)result = something;
  } else if (fault == OFF_BY_ONE && !failed && kind != NO_RESULT && (kind != POINTER || any != 0)) {
    changes_call();
    for (size_t i = 0; kind != REAL && i < size && ++bytes[i] == 0;) i++;
    return kind == REAL;
  }
  return false;
}

// MUTATION is three digits: the fault, the output that it concerns, and whether to announce.
static inline void choose_fault(char** environment) {
  runner_base = getauxval(AT_PHDR);
  for (; *environment != NULL; environment++) {
    const char *text = *environment, *name = "MUTATION=";
    while (*name != '\0' && *name == *text) name++, text++;
    if (*name != '\0') continue;
    fault = (enum fault)(text[0] - '0');
    which_output = text[1] - '0';
    announcing = text[2] == '1';
  }
}
