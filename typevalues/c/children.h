// Child processes in each state. None outlives the case, and each is in its state before it is returned.
#pragma once

#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "memory.h"
#include "signals.h"

static inline pid_t bare_fork(void) {
  pid_t child = (pid_t)syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
  require(child >= 0);
  if (child == 0) syscall(SYS_prctl, PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
  return child;
}

// Waits for a change of state. `si_pid` is 0 if there is none to wait for.
static inline siginfo_t child_event(pid_t child, int options) {
  siginfo_t info = {0};
  while (syscall(SYS_waitid, P_PID, child, &info, options, NULL) != 0 && errno == EINTR) continue;
  return info;
}

// Sleeps until any signal comes, and exits with its number.
static inline pid_t sleeping_child(void) {
  uint64_t all = ~0ULL, before = blocked_signals();
  block_signals(all);
  pid_t child = bare_fork();
  while (child == 0) {
    long number = syscall(SYS_rt_sigtimedwait, &all, NULL, NULL, sizeof all);
    if (number > 0) _exit((int)number);
  }
  syscall(SYS_rt_sigprocmask, SIG_SETMASK, &before, NULL, sizeof before);
  return child;
}

// The signal that a sleeping child was sent, or else the last of all, which is sent here and queues behind
// it.
static inline int signal_that_reached(pid_t child) {
  syscall(SYS_kill, child, 64);
  return child_event(child, WEXITED | WSTOPPED).si_status;
}

static inline pid_t exited_child(int status) {
  pid_t child = bare_fork();
  if (child == 0) _exit(status);
  require(child_event(child, WEXITED | WNOWAIT).si_pid == child);
  return child;
}

static inline pid_t reaped_child(void) { return child_event(exited_child(0), WEXITED).si_pid; }

// A child that SIGKILL has ended or SIGSTOP has stopped.
static inline pid_t signalled_child(int number) {
  pid_t child = sleeping_child();
  syscall(SYS_kill, child, number);
  require(child_event(child, WEXITED | WSTOPPED | WNOWAIT).si_pid == child);
  return child;
}

static inline pid_t continued_child(void) {
  pid_t child = bare_fork();
  while (child == 0) syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0);
  syscall(SYS_kill, child, SIGSTOP);
  require(child_event(child, WSTOPPED).si_pid == child);
  syscall(SYS_kill, child, SIGCONT);
  return child;
}

// Puts a process (0 for this one) in a group of its own, and gives the group's id.
static inline pid_t group_led_by(pid_t process) {
  syscall(SYS_setpgid, process, 0);
  pid_t group = (pid_t)syscall(SYS_getpgid, process);
  require(group == (process == 0 ? getpid() : process));
  return group;
}

static inline pid_t own_pid(void) { return (pid_t)syscall(SYS_getpid); }
