#include "handles.h"

#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include "pages.h"

enum { FINGERPRINTED = 64 };

uint64_t rb_handles[1 << RB_HANDLE_BITS];
__thread uintptr_t rb_unfreed __attribute__((tls_model("initial-exec")));

static size_t fingerprinted_size(const void* handle) {
  const size_t rest_of_page = RB_PAGE - (uintptr_t)handle % RB_PAGE;
  return rest_of_page < FINGERPRINTED ? rest_of_page : FINGERPRINTED;
}

static uint32_t fingerprint_of(const unsigned char* bytes, size_t size) {
  uint32_t hash = 2166136261;
  for (size_t i = 0; i < size; i++) hash = (hash ^ bytes[i]) * 16777619;
  return hash > RB_DYING ? hash : UINT32_MAX;
}

extern char __libc_single_threaded __attribute__((weak));

// Another thread may unmap freed memory at any moment, so then the kernel does the reading. Otherwise that
// call is avoided, as some seccomp filters forbid it.
static uint32_t fingerprint_of_remains(const void* handle) {
  unsigned char bytes[FINGERPRINTED];
  const size_t size = fingerprinted_size(handle);
  if (&__libc_single_threaded && __libc_single_threaded)
    return rb_is_readable_now(handle) ? fingerprint_of(handle, size) : RB_UNSEEN;
  const struct iovec here = {bytes, size}, there = {(void*)handle, size};
  const int error = errno;
  const long read = syscall(SYS_process_vm_readv, syscall(SYS_gettid), &here, 1L, &there, 1L, 0L);
  errno = error;
  return read == (long)size ? fingerprint_of(bytes, size) : RB_UNSEEN;
}

// Fails if the address has become a new handle meanwhile.
static bool change_state(const void* handle, uint32_t from, uint32_t to) {
  uint64_t word = rb_tag_of(handle) | from;
  return __atomic_compare_exchange_n(rb_place_of(handle), &word, rb_tag_of(handle) | to, false,
                                     __ATOMIC_RELAXED, __ATOMIC_RELAXED);
}

struct rb_destruction rb_begin_destruction(const void* handle) {
  if (!change_state(handle, RB_LIVE, RB_DYING) || !READABLE(handle, 1)) return (struct rb_destruction){0};
  const struct rb_destruction begun = {handle, fingerprint_of(handle, fingerprinted_size(handle)),
                                       rb_unfreed};
  rb_unfreed = (uintptr_t)handle;
  return begun;
}

void rb_end_destruction(struct rb_destruction begun, bool succeeded, bool must_be_freed) {
  if (!begun.handle) return;
  const bool is_gone = rb_unfreed == 0 || (succeeded && !must_be_freed);
  rb_unfreed = begun.outer;
  const uint32_t state = is_gone ? fingerprint_of_remains(begun.handle) : RB_LIVE;
  change_state(begun.handle, RB_DYING, state == begun.fingerprint ? RB_UNSEEN : state);
}

bool rb_is_still_dead(const void* handle) {
  const uint32_t state = rb_state_of(handle);
  if (state <= RB_DYING) return false;
  if (fingerprint_of_remains(handle) == state) return true;
  change_state(handle, state, RB_UNSEEN);
  return false;
}
