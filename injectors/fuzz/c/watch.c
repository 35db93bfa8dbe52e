#include "watch.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <time.h>

#include "activity.h"
#include "crashes.h"
#include "terminal.h"

enum {
  MILLISECOND = 1000000,
  TICK_NS = MILLISECOND,
  SLOWEST_LOOK_NS = 20 * MILLISECOND,
  SAMPLES = 24,
  SAMPLE_GAP_NS = 2 * MILLISECOND,
  // What a process that lives between two looks is charged, so that a loop of forks uses up its time.
  SHORT_LIFE_NS = 300000,
  // What a breakpoint is credited.
  TRAP_NS = 30000,
};

struct run {
  pid_t first;
  struct run_limits limits;
  const struct watchers* watchers;
  struct run_observation* seen;
  struct crash_watch crashes;
  uint64_t started_ns, looked_ns, cpu_ns, allowed_ns, slept_ns;
  bool was_asleep, was_prodded, over, broken_off;
  bool hung;  // Its end is decided, and it only goes on to be sampled.
  unsigned samples;
  pid_t to_sample;
  uint64_t sampled_at_ns;
};

bool timer_was_set;
static volatile sig_atomic_t interrupted;

static void interrupt(int signal) {
  (void)signal;
  interrupted = 1;
}

void run_clock(bool running) {
  const struct sigaction without_restart = {.sa_handler = interrupt};
  sigaction(SIGALRM, &without_restart, NULL);
  sigaction(SIGIO, &without_restart, NULL);
  const struct timeval period = {.tv_usec = running ? TICK_NS / 1000 : 0};
  setitimer(ITIMER_REAL, &(struct itimerval){period, period}, NULL);
}

static uint64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static void sample(struct run* run, pid_t task) {
  run->to_sample = task;
  run->sampled_at_ns = run->cpu_ns;
  if (ptrace(PTRACE_INTERRUPT, task, 0, 0) != 0) run->over = true;
}

static void decide(struct run* run, uint32_t end, pid_t telling) {
  run->seen->end = end;
  run->hung = true;
  run->over = run->watchers->sampled == NULL || end == END_SLEEPING || end == END_AWAITING_INPUT;
  if (!run->over) sample(run, telling);
}

static void consider_sleep(struct run* run, uint64_t interval_ns, bool motionless) {
  pid_t telling = 0;
  uint32_t reason = reason_for_sleep(&telling);
  if (serve_terminal(true)) {
    run->was_asleep = false;
    return;
  }
  if (reason == END_DEADLOCK && timer_was_set) reason = END_SLEEPING;
  run->slept_ns += interval_ns;
  // A run that is explained must stay as it is for longer: the kernel hands keys over in its own time.
  const bool lasting = run->watchers->sampled == NULL || run->slept_ns > 50 * MILLISECOND;
  if (reason == END_SLEEPING ? run->slept_ns > (uint64_t)run->limits.patience_ms * MILLISECOND
                             : motionless && lasting) {
    decide(run, reason, telling);
  }
}

// A program that polls the keyboard without pause is busy, but only waits for input. One more key tells.
static void consider_time(struct run* run, pid_t busiest) {
  if (!terminal_is_drained()) return decide(run, END_TIME, busiest);
  if (run->was_prodded) return decide(run, END_AWAITING_INPUT, busiest);
  press_enter();
  run->was_prodded = true;
  run->allowed_ns = run->cpu_ns + run->allowed_ns / 16;
}

static void look(struct run* run) {
  const uint64_t now = now_ns();
  const uint64_t interval_ns = now - run->looked_ns;
  const uint64_t due_ns = (now - run->started_ns) / 8;
  if (interval_ns < TICK_NS * 3 / 4 ||
      (!run->hung && interval_ns < (due_ns < SLOWEST_LOOK_NS ? due_ns : SLOWEST_LOOK_NS))) {
    return;
  }
  run->looked_ns = now;
  if (run->watchers->ticked != NULL) run->watchers->ticked();
  const struct activity activity = look_at_tasks();
  run->cpu_ns += activity.new_cpu_ns;
  // A task that has just died looks asleep, and to end the run there would lose its crash.
  const bool is_asleep = activity.running == 0 && !has_news();
  // On a busy machine looks are far apart, so one alone says nothing of the time before it.
  const bool has_slept = is_asleep && run->was_asleep;
  const bool motionless = has_slept && activity.new_cpu_ns == 0;
  run->was_asleep = is_asleep;
  const pid_t busiest = activity.running != 0 ? activity.running : run->first;
  if (run->hung) {
    if (motionless || activity.memory > run->limits.memory + run->limits.memory / 8) run->over = true;
    if (run->cpu_ns > run->sampled_at_ns + SAMPLE_GAP_NS) sample(run, busiest);
  } else if (activity.memory > run->limits.memory) {
    decide(run, END_MEMORY, busiest);
  } else if (run->cpu_ns > run->allowed_ns) {
    consider_time(run, busiest);
  } else if (is_asleep) {
    consider_sleep(run, has_slept ? interval_ns : 0, motionless);
  }
}

static bool sets_timer(const struct __ptrace_syscall_info* call) {
#ifdef SYS_alarm
  if (call->entry.nr == SYS_alarm) return call->entry.args[0] != 0;
#endif
  return call->entry.nr == SYS_setitimer || call->entry.nr == SYS_timer_create;
}

static void enter_call(struct run* run, pid_t id) {
  struct __ptrace_syscall_info call;
  if (ptrace(PTRACE_GET_SYSCALL_INFO, id, sizeof call, &call) <= 0 || call.op != PTRACE_SYSCALL_INFO_ENTRY) {
    return;
  }
  note_call(&run->crashes, id, call.entry.nr, call.entry.args[0]);
  timer_was_set |= sets_timer(&call);
  if (run->watchers->calls != NULL && run->watchers->calls(id, &call)) run->over = run->broken_off = true;
}

// Returns the signal to deliver.
static int take_signal(struct run* run, pid_t id, int number) {
  siginfo_t signal;
  if (!is_crash_signal(number) || ptrace(PTRACE_GETSIGINFO, id, 0, &signal) != 0) return number;
  if (number == SIGTRAP && signal.si_code > 0 && run->watchers->trapped != NULL &&
      run->watchers->trapped(id)) {
    run->allowed_ns += TRAP_NS;
    return 0;
  }
  clockid_t unused = 0;
  const bool in_child = id != run->first && clock_getcpuclockid(id, &unused) == 0;
  if (note_signal(&run->crashes, id, &signal, in_child) && run->watchers->crashed != NULL) {
    run->watchers->crashed(id, &run->crashes.crash);
  }
  return number;
}

static void take_stop(struct run* run, pid_t id, int status) {
  struct task* task = add_task(id);
  const int event = status >> 16;
  const int number = WSTOPSIG(status);
  long signal = 0;
  task->stopped = event == PTRACE_EVENT_STOP && number != SIGTRAP;
  if (task->stopped) {
    ptrace(PTRACE_LISTEN, id, 0, 0);
    return;
  }
  if (id == run->to_sample) {
    run->watchers->sampled(id);
    run->to_sample = 0;
    if (++run->samples == SAMPLES || run->seen->end == END_DEADLOCK) run->over = true;
  }
  if (event == PTRACE_EVENT_EXEC) {
    if (run->watchers->executed != NULL) run->watchers->executed(id);
  } else if (event == PTRACE_EVENT_FORK || event == PTRACE_EVENT_VFORK || event == PTRACE_EVENT_CLONE) {
    unsigned long child = 0;
    // It may have come and gone already.
    if (ptrace(PTRACE_GETEVENTMSG, id, 0, &child) == 0 && is_ours((pid_t)child)) add_task((pid_t)child);
  } else if (number == (SIGTRAP | 0x80)) {
    enter_call(run, id);
  } else if (event == 0) {
    signal = take_signal(run, id, number);
  }
  const bool stepwise = run->watchers->calls != NULL || id == run->crashes.task;
  if (!run->broken_off) ptrace(stepwise ? PTRACE_SYSCALL : PTRACE_CONT, id, 0, signal);
}

static void take_death(struct run* run, pid_t id, int status, const struct rusage* usage) {
  if (find_task(id) != NULL) run->cpu_ns += SHORT_LIFE_NS;
  forget_task(id);
  note_death(&run->crashes, id, status);
  if (id != run->first) return;
  run->over = true;
  if (run->hung && run->seen->end == END_MEMORY) return;
  run->seen->end = WIFEXITED(status) ? END_EXITED : END_SIGNALLED;
  run->seen->status = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
  run->cpu_ns = (uint64_t)(usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * 1000000000 +
                (uint64_t)(usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) * 1000;
}

bool watch(pid_t first, struct run_limits limits, const struct watchers* watchers,
           struct run_observation* seen) {
  struct run run = {.first = first, .limits = limits, .watchers = watchers, .seen = seen};
  run.started_ns = run.looked_ns = now_ns();
  run.allowed_ns = (uint64_t)limits.cpu_ms * MILLISECOND;
  *seen = (struct run_observation){0};
  timer_was_set = false;
  while (!run.over && !run.crashes.settled) {
    int status = 0;
    struct rusage usage;
    const pid_t id = wait4(-1, &status, __WALL, &usage);
    if (id < 0 && errno != EINTR) give_up("cannot wait for the program");
    if (id > 0 && !WIFSTOPPED(status)) take_death(&run, id, status, &usage);
    if (id > 0 && WIFSTOPPED(status) && id != parked_task) take_stop(&run, id, status);
    if (interrupted && !run.over) {
      interrupted = 0;
      if (serve_terminal(false)) run.was_asleep = false;
      look(&run);
    }
  }
  note_end_of_run(&run.crashes);
  seen->crash = run.crashes.crash;
  seen->cpu_us = (uint32_t)(run.cpu_ns / 1000);
  seen->slept_ms = (uint32_t)(run.slept_ns / MILLISECOND);
  if (!run.broken_off) end_tasks();
  return !run.broken_off;
}
