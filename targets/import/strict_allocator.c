// Part of robust-import alone. LLVM crashes at some failed allocations and takes others for a missing file,
// so none reaches it: the program ends first.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <unistd.h>

// A sanitizer's allocator must not be passed over.
#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define __SANITIZE_ADDRESS__ 1
#endif
#endif

// Before glibc 2.34, dlsym itself allocates.
#if !defined __SANITIZE_ADDRESS__ && __GLIBC__ * 100 + __GLIBC_MINOR__ >= 234

static void* granted(void* block, size_t size) {
  static const char message[] = "out of memory";
  if (block == NULL && size != 0) _exit(write(STDERR_FILENO, message, sizeof message - 1) < 0 ? 3 : 2);
  return block;
}

#define NEXT(function)               \
  static __typeof__(function)* next; \
  if (next == NULL) *(void**)&next = dlsym(RTLD_NEXT, #function)

void* malloc(size_t size) {
  NEXT(malloc);
  return granted(next(size), size);
}

void* realloc(void* block, size_t size) {
  NEXT(realloc);
  return granted(next(block, size), size);
}

void* aligned_alloc(size_t alignment, size_t size) {
  NEXT(aligned_alloc);
  return granted(next(alignment, size), size);
}

void* calloc(size_t count, size_t size) {
  NEXT(calloc);
  return granted(next(count, size), count * size);
}

#endif
