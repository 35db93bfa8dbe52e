// Child processes in each state. None outlives the case, and each is in its state before it is returned.
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/prctl.h>
#include <sys/resource.h>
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
  if (child == 0) {
    for (;;) syscall(SYS_ppoll, NULL, 0, NULL, NULL, 0);
  }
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

// A child that has run exec, and then waits for input that never comes.
static inline pid_t child_after_exec(void) {
  int done[2], input[2];
  require(pipe2(done, O_CLOEXEC) == 0 && pipe2(input, O_CLOEXEC) == 0);
  pid_t child = bare_fork();
  if (child == 0) {
    dup2(input[0], 0);
    syscall(SYS_execve, "/bin/sh", ((const char*[]){"sh", NULL}), (const char*[]){NULL});
    _exit(127);
  }
  close(done[1]);
  require(read(done[0], &(char){0}, 1) == 0);
  return child;
}

static inline pid_t child_in_own_session(void) {
  pid_t child = bare_fork();
  if (child == 0) {
    syscall(SYS_setsid);
    syscall(SYS_kill, getpid(), SIGSTOP);
    _exit(0);
  }
  require(child_event(child, WSTOPPED).si_pid == child);
  return child;
}

pid_t only_child;

static inline int with_child(pid_t child) { return only_child = child; }

// Calls setsid in a child, since the case may lead a group itself. Gives 0 if the child then leads the
// session that the call named, -1 with its errno if the call failed, and else 1.
static inline int new_session_in_child(pid_t (*call)(void), bool leads_group) {
  pid_t child = bare_fork();
  if (child == 0) {
    if (leads_group) group_led_by(0);
    pid_t result = call();
    bool leads = syscall(SYS_getsid, 0) == own_pid() && syscall(SYS_getpgid, 0) == own_pid();
    _exit(result == -1 ? errno : result == own_pid() && leads ? 0 : 255);
  }
  int status = child_event(child, WEXITED).si_status;
  if (status != 0 && status != 255) errno = status;
  return status == 0 ? 0 : status == 255 ? 1 : -1;
}

static inline int set_own_policy(int policy) {
  require(syscall(SYS_sched_setscheduler, 0, policy, &(int){0}) == 0);
  return 0;
}

// The kernel gives 20 less the nice value.
static inline int niceness_of(pid_t process) {
  return 20 - (int)syscall(SYS_getpriority, PRIO_PROCESS, process);
}

static inline int become_nicer(int step) {
  syscall(SYS_setpriority, PRIO_PROCESS, 0, (niceness_of(0) > 0 ? niceness_of(0) : 0) + step);
  return 0;
}
