// Support functions of which the runner has its own. They are redirected as those of plain.h are.
#pragma once

#include "case.h"

static inline void plain_require(bool holds) {
  if (!holds) rb_give_up();
}

static inline int plain_getpagesize(void) { return (int)rb_page_size(); }

static inline void* plain_guarded(size_t size) { return rb_guarded(size); }

static inline void* plain_read_only_copy(const void* bytes, size_t size) { return rb_read_only(bytes, size); }
