// Builds and reads an atomic_flag with the compiler's own operations.
#pragma once

#include <stdatomic.h>

#include "memory.h"

static inline bool is_flag_set(atomic_flag* flag) {
  return __atomic_test_and_set((void*)flag, __ATOMIC_SEQ_CST);
}

static inline atomic_flag* new_flag(bool set) {
  atomic_flag* flag = copy_of(&(atomic_flag)ATOMIC_FLAG_INIT, sizeof *flag);
  if (set) is_flag_set(flag);
  return flag;
}
