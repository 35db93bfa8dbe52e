// What the contracts of processes, their limits and their scheduling observe.
#pragma once

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/times.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "../../../typevalues/c/children.h"
#include "../../../typevalues/c/programs.h"
#include "../../../typevalues/c/timers.h"

// The kernel's answer to a call with at most one argument.
static inline long kernel_answer(long number, long argument) { return syscall(number, argument); }

static inline pid_t group_of_process(pid_t process) { return (pid_t)syscall(SYS_getpgid, process); }

static inline bool leads_session(void) { return syscall(SYS_getsid, 0) == own_pid(); }

static inline int policy_of_process(pid_t process) { return (int)syscall(SYS_sched_getscheduler, process); }

static inline int priority_of_process(pid_t process) {
  int priority = -1;
  syscall(SYS_sched_getparam, process, &priority);
  return priority;
}

static inline bool suits_policy(long priority, int policy) {
  long least = syscall(SYS_sched_get_priority_min, policy);
  return least >= 0 && priority >= least && priority <= syscall(SYS_sched_get_priority_max, policy);
}

static inline long time_slice_of(pid_t process) {
  struct timespec slice = {-1, 0};
  syscall(SYS_sched_rr_get_interval, process, &slice);
  return (long)nanoseconds_in(&slice);
}

static inline bool claims_option(int name) { return sysconf(name) > 0; }

static inline const struct rlimit* limits_of(pid_t process, int resource) {
  struct rlimit* limits = OBJECT(struct rlimit, 0, 0);
  syscall(SYS_prlimit64, process, resource, NULL, limits);
  return limits;
}

static inline bool same_limits(const struct rlimit* a, const struct rlimit* b) {
  return a->rlim_cur == b->rlim_cur && a->rlim_max == b->rlim_max;
}

static inline bool may_have_niceness(long niceness) {
  return niceness >= niceness_of(0) || (rlim_t)(20 - niceness) <= limits_of(0, RLIMIT_NICE)->rlim_cur;
}

static inline long time_in_usage(const struct rusage* usage) {
  return (long)(microseconds_in(&usage->ru_utime) + microseconds_in(&usage->ru_stime));
}

static inline long time_used_by(int who) {
  struct rusage usage = {0};
  syscall(SYS_getrusage, who, &usage);
  return time_in_usage(&usage);
}

static inline long own_ticks(void) {
  struct tms ticks = {0};
  syscall(SYS_times, &ticks);
  return ticks.tms_utime + ticks.tms_stime;
}

static inline const struct utsname* system_names(void) {
  static struct utsname names;
  syscall(SYS_uname, &names);
  return &names;
}

static inline bool names_this_system(const struct utsname* names) {
  const struct utsname* right = system_names();
  return !strcmp(names->sysname, right->sysname) && !strcmp(names->nodename, right->nodename) &&
         !strcmp(names->release, right->release) && !strcmp(names->version, right->version) &&
         !strcmp(names->machine, right->machine);
}

static inline bool lists_own_groups(const gid_t* groups, long count) {
  gid_t* right = guarded(count * sizeof *right + 1);
  return syscall(SYS_getgroups, count, right) == count && memcmp(groups, right, count * sizeof *right) == 0;
}

static inline const char* configuration_text(int name) {
  static char text[4096];
  text[0] = '\0';
  confstr(name, text, sizeof text);
  return text;
}

// Chance leaves no eight bytes in a row as they were.
static inline bool looks_random(const char* bytes, size_t size) {
  static const char untouched[8] = {(char)UNWRITTEN, (char)UNWRITTEN, (char)UNWRITTEN, (char)UNWRITTEN,
                                    (char)UNWRITTEN, (char)UNWRITTEN, (char)UNWRITTEN, (char)UNWRITTEN};
  for (size_t i = 0; i + 8 <= size; i++) {
    if (memcmp(bytes + i, untouched, 8) == 0 || memcmp(bytes + i, &(long){0}, 8) == 0) return false;
  }
  return true;
}

static inline bool status_says(int status, int code, int detail) {
  if (code == CLD_EXITED) return WIFEXITED(status) && WEXITSTATUS(status) == detail;
  if (code == CLD_KILLED) return WIFSIGNALED(status) && WTERMSIG(status) == detail;
  return code == CLD_STOPPED ? WIFSTOPPED(status) && WSTOPSIG(status) == detail : WIFCONTINUED(status);
}

static inline bool has_event(pid_t child, int event) {
  return child_event(child, event | WNOHANG | WNOWAIT).si_pid == child;
}

static inline bool describes_child(const siginfo_t* info, int code, int status) {
  return info->si_signo == SIGCHLD && info->si_pid == only_child && info->si_code == code &&
         info->si_status == status;
}

static inline bool describes_no_child(const siginfo_t* info) {
  return info->si_signo == 0 && info->si_pid == 0;
}

// Waits for a child, or for any if `child` is null. -1 if it did not exit.
static inline int exit_status_of(const pid_t* child) {
  siginfo_t info = {0};
  syscall(SYS_waitid, child ? P_PID : P_ALL, child ? *child : 0, &info, WEXITED | WNOWAIT, NULL);
  return info.si_code == CLD_EXITED ? info.si_status : -1;
}

static inline bool has_no_children(void) {
  return syscall(SYS_waitid, P_ALL, 0, &(siginfo_t){0}, WEXITED | WNOHANG | WNOWAIT, NULL) != 0;
}

enum { FORKED_WELL = 42 };

// Ends the child of `split`, with FORKED_WELL if it got 0, its parent's mask, and no pending signal or alarm.
static inline pid_t parent_after(pid_t (*split)(void)) {
  pid_t parent = own_pid();
  uint64_t mask = blocked_signals();
  pid_t result = split();
  if (own_pid() == parent) return result;
  struct itimerval alarm_left;
  syscall(SYS_getitimer, ITIMER_REAL, &alarm_left);
  bool well =
      result == 0 && blocked_signals() == mask && pending_signals() == 0 && alarm_left.it_value.tv_sec == 0;
  _exit(well ? FORKED_WELL : 1);
}

static inline bool forked_well(pid_t child) {
  return child > 0 && child_event(child, WEXITED).si_status == FORKED_WELL;
}

int ending_trace_fd;

static inline void trace_first_handler(void) { require(write(ending_trace_fd, "first ", 6) == 6); }

static inline void trace_second_handler(void) { require(write(ending_trace_fd, "second ", 7) == 7); }

static inline void trace_quick_handler(void) { require(write(ending_trace_fd, "quick ", 6) == 6); }

// What a child writes as `end` ends it. With `prepared`, it has three handlers and a stream with unwritten
// data.
static inline const char* trace_of_ending(void (*end)(int), bool prepared) {
  ending_trace_fd = opened(file_with_text(""), O_RDWR | O_APPEND);
  pid_t child = bare_fork();
  if (child == 0 && prepared) {
    atexit(trace_first_handler);
    atexit(trace_second_handler);
    at_quick_exit(trace_quick_handler);
    fputs("flushed", fdopen(ending_trace_fd, "a"));
  }
  if (child == 0) end(0), _exit(1);
  child_event(child, WEXITED);
  char* trace = guarded(64);
  require(pread(ending_trace_fd, trace, 63, 0) >= 0);
  return trace;
}

static inline bool handler_runs_at(bool quick) {
  return strncmp(trace_of_ending(quick ? quick_exit : exit, false), "first ", 6) == 0;
}

static inline int register_handlers(int (*add)(void (*)(void)), int count) {
  for (int i = 0; i < count; i++) add(count_run);
  return 0;
}

// Whether a shell command succeeds in a child that is spawned with these actions.
static inline bool holds_in_child(const posix_spawn_file_actions_t* actions, const char* command) {
  pid_t child;
  return posix_spawn(&child, "/bin/sh", actions, NULL, (char*[]){"sh", "-c", (char*)command, NULL},
                     (char*[]){NULL}) == 0 &&
         exit_status_of(&child) == 0;
}

// Whether a child that is spawned with these actions has `fd` open.
static inline bool child_has_descriptor(posix_spawn_file_actions_t* actions, int fd) {
  return holds_in_child(WITH_ACTION(actions, dup2, fd, 9), ":");
}

static inline uint64_t spawn_signals(const posix_spawnattr_t* attributes, bool mask) {
  sigset_t* set = unwritten(sizeof *set);
  (mask ? posix_spawnattr_getsigmask : posix_spawnattr_getsigdefault)(attributes, set);
  return signals_in(set);
}

static inline int spawn_priority(const posix_spawnattr_t* attributes) {
  struct sched_param parameters = {.sched_priority = -99};
  posix_spawnattr_getschedparam(attributes, &parameters);
  return parameters.sched_priority;
}

static inline long host_identifier(void) { return gethostid(); }
