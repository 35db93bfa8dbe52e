// Preloaded for the `memory` faults. It is linked to no C library, so that it loads beside glibc and musl.
#include <dlfcn.h>
#include <stddef.h>

#include "fault_point.h"

// Before glibc 2.34, only a program that links libdl has dlsym.
#pragma weak dlsym
#define GLIBC_OWN(name) extern char __libc_##name __attribute__((weak))
GLIBC_OWN(malloc);
GLIBC_OWN(calloc);
GLIBC_OWN(realloc);
GLIBC_OWN(memalign);

// The allocator that the program would have had. It is null while dlsym itself allocates, which copes.
static void* next(void** known, const char* name, void* glibc_own) {
  static __thread bool looking __attribute__((tls_model("initial-exec")));
  if (*known == NULL && !looking) {
    looking = true;
    *known = dlsym != NULL ? dlsym(RTLD_NEXT, name) : glibc_own;
    looking = false;
  }
  return *known;
}

#define FAILS(size) \
  ((size) != 0 && robust_should_fail(0, "malloc", __builtin_return_address(0), 0, ROBUST_ALLOCATES))

// For component_call.h: the allocations of a call that is watched are of interest, whatever their numbers.
void robust_ask_about_allocations(void) {
  __atomic_store_n(&robust_counters[0].next_question, 0, __ATOMIC_RELAXED);
}

void* malloc(size_t size) {
  static void* known;
  void* (*real)(size_t) = next(&known, "malloc", &__libc_malloc);
  return real == NULL || FAILS(size) ? NULL : real(size);
}

void* calloc(size_t count, size_t size) {
  static void* known;
  void* (*real)(size_t, size_t) = next(&known, "calloc", &__libc_calloc);
  return real == NULL || FAILS(count * size) ? NULL : real(count, size);
}

void* realloc(void* block, size_t size) {
  static void* known;
  void* (*real)(void*, size_t) = next(&known, "realloc", &__libc_realloc);
  return real == NULL || FAILS(size) ? NULL : real(block, size);
}

void* aligned_alloc(size_t alignment, size_t size) {
  static void* known;
  void* (*real)(size_t, size_t) = next(&known, "aligned_alloc", &__libc_memalign);
  return real == NULL || FAILS(size) ? NULL : real(alignment, size);
}
