// How a preloaded wrapper asks `robust inject` whether a function should fail. The wrapper counts the calls
// and asks only about those that the supervisor wants to hear of, so most cost no system call.
#pragma once

// The question is getsid() of this number, which no process has. Its further arguments are the function's
// name, the caller's address, the number of this call, a bit for each error that it may give, and what it
// asks. The answer is minus the error to fail with, or the number of the next call to ask about.
#define ROBUST_QUESTION 0x726f6275

// For a function of a suite, these stand for the error. A call that is watched is made, and tells of its
// return: with an empty name, how it ended, the name of its error, its result, and ROBUST_LEAVES.
enum { ROBUST_WATCH = 4000, ROBUST_OWN_ERROR };
enum { ROBUST_ALLOCATES, ROBUST_ENTERS, ROBUST_LEAVES };
enum { ROBUST_RETURNED, ROBUST_GAVE_NUMBER, ROBUST_SUCCEEDED, ROBUST_FAILED };

enum { ROBUST_MOST_FUNCTIONS = 4096 };

#ifndef __cplusplus

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { robust_largest_page = 65536, robust_wipe_on_fork = 18 };

struct robust_counter {
  long calls;
  long next_question;
};

// Whole pages, which the kernel zeroes in a child: each process counts its own calls.
static struct robust_counter robust_counters[ROBUST_MOST_FUNCTIONS]
    __attribute__((aligned(robust_largest_page)));

_Static_assert(sizeof robust_counters % robust_largest_page == 0, "they share a page");

// `function` numbers the wrapper's functions from 0, and `name` is the one in the fault model. If the call
// is to fail, errno is set to the fault's error.
static inline bool robust_should_fail(int function, const char* name, void* caller, unsigned long possible,
                                      long what) {
  struct robust_counter* counter = &robust_counters[function];
  const long call = __atomic_add_fetch(&counter->calls, 1, __ATOMIC_RELAXED);
  if (call < __atomic_load_n(&counter->next_question, __ATOMIC_RELAXED)) return false;
  const int earlier_errno = errno;
  if (call == 1) madvise(robust_counters, sizeof robust_counters, robust_wipe_on_fork);
  long answer = syscall(SYS_getsid, (long)ROBUST_QUESTION, name, caller, call, possible, what);
  // The fork server forks in the middle of the question, which wipes the count.
  long wiped = 0;
  __atomic_compare_exchange_n(&counter->calls, &wiped, call, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
  if (answer < 0 && errno == ESRCH) answer = LONG_MAX;  // Nobody listens.
  if (answer < 0) return true;
  __atomic_store_n(&counter->next_question, answer, __ATOMIC_RELAXED);
  errno = earlier_errno;
  return false;
}

#endif
