// How the wrapper of a component asks `robust inject` what is to become of a call, and tells how it ended.
#pragma once

#include "component.h"
#include "fault_point.h"

// Of allocator.c, if that is loaded too.
extern void robust_ask_about_allocations(void) __attribute__((weak, visibility("default")));

// 0, ROBUST_WATCH, or ROBUST_OWN_ERROR plus the number of the error. `possible` has a bit for each error that
// the function may give for these arguments.
static inline int robust_enter(int function, const char* name, void* caller, unsigned long possible) {
  const int earlier_errno = errno;
  const int answer = robust_should_fail(function, name, caller, possible, ROBUST_ENTERS) ? errno : 0;
  errno = earlier_errno;
  if (answer == ROBUST_WATCH && robust_ask_about_allocations) robust_ask_about_allocations();
  return answer;
}

static inline void robust_leave(long ending, const char* error_name, long number) {
  syscall(SYS_getsid, (long)ROBUST_QUESTION, "", ending, error_name, number, (long)ROBUST_LEAVES);
}
