#include "activity.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "observation.h"

enum waits_for { PEER, CHILD, DATA, CONNECTION, TIME };
enum timeout { NO_TIMEOUT, POINTER, MILLISECONDS };

// Any other call waits for a peer, with no timeout.
static const struct {
  long number;
  enum waits_for waits_for;
  enum timeout timeout;
  int argument;
} waiting_calls[] = {
    {SYS_nanosleep, TIME, NO_TIMEOUT, 0},
    {SYS_clock_nanosleep, TIME, NO_TIMEOUT, 0},
    {SYS_restart_syscall, TIME, NO_TIMEOUT, 0},
    {SYS_rt_sigtimedwait, PEER, POINTER, 2},
    {SYS_futex, PEER, POINTER, 3},
    {SYS_semtimedop, PEER, POINTER, 3},
    {SYS_wait4, CHILD, NO_TIMEOUT, 0},
    {SYS_waitid, CHILD, NO_TIMEOUT, 0},
    {SYS_rt_sigsuspend, CHILD, NO_TIMEOUT, 0},
    {SYS_accept, CONNECTION, NO_TIMEOUT, 0},
    {SYS_accept4, CONNECTION, NO_TIMEOUT, 0},
    {SYS_read, DATA, NO_TIMEOUT, 0},
    {SYS_readv, DATA, NO_TIMEOUT, 0},
    {SYS_recvfrom, DATA, NO_TIMEOUT, 0},
    {SYS_recvmsg, DATA, NO_TIMEOUT, 0},
    {SYS_ppoll, DATA, POINTER, 2},
    {SYS_pselect6, DATA, POINTER, 4},
    {SYS_epoll_pwait, DATA, MILLISECONDS, 3},
#ifdef SYS_epoll_pwait2
    {SYS_epoll_pwait2, DATA, POINTER, 3},
#endif
#ifdef SYS_poll
    {SYS_poll, DATA, MILLISECONDS, 2},
    {SYS_select, DATA, POINTER, 4},
    {SYS_epoll_wait, DATA, MILLISECONDS, 3},
#endif
};

struct activity look_at_tasks(void) {
  struct activity activity = {0};
  uint64_t most_ns = 0;
  for (struct task* task = tasks; task < tasks + task_count; ++task) {
    const char* fields = strrchr(proc_text(task->id, "stat", NULL), ')');
    if (fields == NULL) continue;
    uint64_t new_ns = 0;
    clockid_t clock = 0;
    struct timespec used;
    // Only a process's first thread has a clock, and it counts for all of them. So does its memory.
    if (clock_getcpuclockid(task->id, &clock) == 0 && clock_gettime(clock, &used) == 0) {
      new_ns = (uint64_t)used.tv_sec * 1000000000 + (uint64_t)used.tv_nsec - task->cpu_ns;
      task->cpu_ns += new_ns;
      const char* resident = fields;
      for (int field = 2; field < 24 && resident != NULL; ++field) resident = strchr(resident + 1, ' ');
      if (resident != NULL) activity.memory += strtoumax(resident, NULL, 10) * (uint64_t)getpagesize();
    }
    activity.new_cpu_ns += new_ns;
    const char state = fields[2];
    const bool asleep = state == 'S' || state == 'Z' || task->stopped;
    if (!asleep && (activity.running == 0 || new_ns > most_ns)) {
      activity.running = task->id;
      most_ns = new_ns;
    }
  }
  return activity;
}

static bool is_fed_from_within(pid_t id, int descriptor, const char* target) {
  (void)id;
  (void)descriptor;
  static const char* const outside[] = {"/dev/pts/", "/dev/tty", "socket:", "anon_inode:inotify",
                                        "anon_inode:[timerfd]"};
  for (size_t i = 0; i < sizeof outside / sizeof *outside; ++i) {
    if (strncmp(target, outside[i], strlen(outside[i])) == 0) return false;
  }
  return true;
}

static enum waits_for wait_of(const struct task* task) {
  long number = -1;
  uint64_t given[5] = {0};
  sscanf(proc_text(task->id, "syscall", NULL), "%ld %" SCNx64 " %" SCNx64 " %" SCNx64 " %" SCNx64 " %" SCNx64,
         &number, &given[0], &given[1], &given[2], &given[3], &given[4]);
  if (task->stopped || number < 0) return TIME;
  for (size_t i = 0; i < sizeof waiting_calls / sizeof *waiting_calls; ++i) {
    if (waiting_calls[i].number != number) continue;
    const uint64_t timeout = given[waiting_calls[i].argument];
    const bool timed = (waiting_calls[i].timeout == POINTER && timeout != 0) ||
                       (waiting_calls[i].timeout == MILLISECONDS && (int)timeout >= 0);
    if (waiting_calls[i].waits_for == DATA && !all_descriptors(task->id, is_fed_from_within)) {
      return CONNECTION;
    }
    return timed ? TIME : waiting_calls[i].waits_for;
  }
  return PEER;
}

uint32_t reason_for_sleep(pid_t* telling) {
  uint32_t reason = END_DEADLOCK;
  *telling = tasks[0].id;
  for (size_t i = task_count; i-- > 0;) {
    const enum waits_for wait = wait_of(&tasks[i]);
    if (wait == TIME) return END_SLEEPING;
    if (wait == CONNECTION) reason = END_AWAITING_INPUT;
    if (wait != CHILD) *telling = tasks[i].id;
  }
  return reason;
}
