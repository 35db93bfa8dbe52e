// What the supervisors of `fuzz` and `inject` must agree on, as both follow a program with ptrace. C++ reads
// this header too.
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <sys/ptrace.h>

#define TRACE_OPTIONS                                                                    \
  (PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | \
   PTRACE_O_TRACESYSGOOD | PTRACE_O_EXITKILL)

// In the order of ProgramCrash::Sender.
enum { SENT_BY_KERNEL, SENT_BY_RAISE, SENT_BY_KILL };

static inline bool is_crash_signal(int signal) {
  return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL || signal == SIGABRT ||
         signal == SIGTRAP;
}

static inline unsigned char sender_of(const siginfo_t* signal) {
  if (signal->si_code > 0) return SENT_BY_KERNEL;
  return signal->si_code == SI_TKILL ? SENT_BY_RAISE : SENT_BY_KILL;
}
