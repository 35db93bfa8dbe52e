// Which handles are certainly dead. One is if the wrapper saw it created, saw its destruction change it, and
// finds it as that left it: whatever took its address since, by a way that no wrapper sees, has changed it
// again. The table forgets old handles, which only lets calls through. Lock-free, and keeps errno.
#pragma once

#include <stdint.h>

#include "wrapper.h"

enum { RB_HANDLE_BITS = 14 };

// Any other state is the fingerprint of a dead handle's first bytes.
enum { RB_UNSEEN, RB_LIVE, RB_DYING };

// A word has a handle's tag above its state.
extern RB_HIDDEN uint64_t rb_handles[1 << RB_HANDLE_BITS];

// The handle that this thread is destroying, until that is passed to `free`.
extern RB_HIDDEN __thread uintptr_t rb_unfreed __attribute__((tls_model("initial-exec")));

RB_INLINE uint64_t rb_scattered(const void* handle) { return (uintptr_t)handle * 0x9e3779b97f4a7c15; }

RB_INLINE uint64_t* rb_place_of(const void* handle) {
  return &rb_handles[rb_scattered(handle) >> (64 - RB_HANDLE_BITS)];
}

RB_INLINE uint64_t rb_tag_of(const void* handle) {
  return rb_scattered(handle) << RB_HANDLE_BITS >> 32 << 32;
}

RB_INLINE uint32_t rb_state_of(const void* handle) {
  const uint64_t word = __atomic_load_n(rb_place_of(handle), __ATOMIC_RELAXED) ^ rb_tag_of(handle);
  return word >> 32 == 0 ? (uint32_t)word : RB_UNSEEN;
}

RB_INLINE void rb_note_created(const void* handle) {
  if (handle) __atomic_store_n(rb_place_of(handle), rb_tag_of(handle) | RB_LIVE, __ATOMIC_RELAXED);
}

// A library may keep a word or two of its own before what it hands out.
RB_INLINE void rb_note_freed(const void* block) {
  if (rb_unfreed - (uintptr_t)block <= 16) rb_unfreed = 0;
}

struct rb_destruction {
  const void* handle;  // Null if it is not followed.
  uint32_t fingerprint;
  uintptr_t outer;  // Of a destruction that this one is part of.
};

RB_HIDDEN struct rb_destruction rb_begin_destruction(const void* handle);

// Where the function may only have dropped a reference, `must_be_freed` asks for proof.
RB_HIDDEN void rb_end_destruction(struct rb_destruction begun, bool succeeded, bool must_be_freed);

RB_HIDDEN __attribute__((cold)) bool rb_is_still_dead(const void* handle);

#define DESTROYED(handle) \
  (rb_state_of((const void*)(handle)) > RB_DYING && rb_is_still_dead((const void*)(handle)))
