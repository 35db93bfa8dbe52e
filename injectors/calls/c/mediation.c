// Stands between a case that runs in place and the kernel. A system call whose effects can be undone is
// made and noted. At any other, the case is abandoned before the kernel sees it, to be run a rung higher.
#include <sys/resource.h>
#include <sys/time.h>

#include "core.h"
#include "system_calls.h"

enum { DISPATCH = 59, DISPATCH_OFF = 0, DISPATCH_ON = 1, TRAPPED_BY_DISPATCH = 2, MAX_MAPPINGS = 32 };

#define SIGNAL(number) (1UL << ((number) - 1))

// The runner needs these itself, so a case may block them only in appearance, and not handle them.
static const uint64_t reserved_signals = SIGNAL(SIGSEGV) | SIGNAL(SIGBUS) | SIGNAL(SIGILL) | SIGNAL(SIGFPE) |
                                         SIGNAL(SIGTRAP) | SIGNAL(SIGSYS) | SIGNAL(SIGALRM);
// System calls raise these, and it is quicker to catch them than to start again.
static const uint64_t raised_signals = SIGNAL(SIGPIPE) | SIGNAL(SIGXFSZ);

static long initial_break;
static struct rlimit initial_limits[RLIM_NLIMITS];

// Restoring the image clears this.
static struct {
  unsigned effects;
  bool moved_break, changed_umask, changed_mask;
  uint64_t apparent_mask, changed_signals, changed_limits;
  size_t mapping_count;
  struct mapping {
    unsigned long start, size;
  } mappings[MAX_MAPPINGS];
} done;

static volatile bool ticked;

static long pass(long number, const long* a) {
  return raw_system_call(number, a[0], a[1], a[2], a[3], a[4], a[5]);
}

static void tick(int signal, siginfo_t* info, void* context) {
  (void)signal, (void)info, (void)context;
  ticked = true;
}

// Only a call that sleeps is interrupted. With no other thread, child or timer, nothing else would wake it.
static long pass_unless_it_sleeps(long number, const long* arguments) {
  static const struct itimerval soon = {{0, 50}, {0, 15}}, never;
  RAW(setitimer, ITIMER_REAL, &soon);
  ticked = false;
  const long result = pass(number, arguments);
  const bool interrupted = ticked;
  RAW(setitimer, ITIMER_REAL, &never);
  if (interrupted && result == -EINTR && observed->phase == PHASE_CALLING) end_case(ENDING_BLOCKED, 0);
  if (interrupted && (result == -EINTR || result > 0))
    abandon_case(RUNG_FORK);  // It may have been cut short.
  return result;
}

// Other waits are left to the supervisor's watch, because arming a timer costs more than most calls.
static long pass_as(unsigned effect, long number, const long* arguments) {
  done.effects |= effect;
  if (effect & SLEEPS && case_may_wait(observed)) return pass_unless_it_sleeps(number, arguments);
  return pass(number, arguments);
}

static void fork_unless(bool undoable) {
  if (!undoable) abandon_case(RUNG_FORK);
}

static bool is_own_mapping(long start, long size) {
  for (const struct mapping* own = done.mappings; own < done.mappings + done.mapping_count; own++) {
    const unsigned long offset = (unsigned long)start - own->start;
    if (offset <= own->size && (unsigned long)size <= own->size - offset) return true;
  }
  return false;
}

static long map(long number, const long* arguments, long size) {
  fork_unless(done.mapping_count < MAX_MAPPINGS);
  const long start = pass(number, arguments);
  const unsigned long span = ((unsigned long)size + page_size - 1) / page_size * page_size;
  if (start >= 0 && !is_own_mapping(start, size))
    done.mappings[done.mapping_count++] = (struct mapping){(unsigned long)start, span};
  return start;
}

static long open_file(long number, const long* arguments, const char* path, long flags) {
  const bool changes = (flags & (O_ACCMODE | O_CREAT | O_TRUNC)) != 0;
  const long result = pass_as(OPENS | SLEEPS | (changes ? FILES | OUTWARD : 0), number, arguments);
  // Writing below /proc changes the process, unless the path only leads on to one of its descriptors.
  if (result >= 0 && changes && rb_find(path, 0, 6) == 6 && rb_compare(path, "/proc/", 6) == 0) {
    fork_unless(rb_find(path, 0, 14) == 14 && rb_compare(path, "/proc/self/fd/", 14) == 0);
  }
  return result;
}

static long control_file(const long* arguments) {
  const long command = arguments[1];
  const bool only_asks = command == F_GETFD || command == F_GETFL || command == F_GETLK;
  return pass_as(only_asks ? 0 : OPENS | RETUNES | SLEEPS, SYS_fcntl, arguments);
}

static long set_limit(long number, const long* arguments, long resource) {
  if ((unsigned)resource >= RLIM_NLIMITS) return pass(number, arguments);
  fork_unless(resource != RLIMIT_CPU && resource != RLIMIT_STACK);
  done.changed_limits |= 1UL << resource;
  return pass(number, arguments);
}

static long set_action(const long* arguments) {
  const int signal = (int)arguments[0];
  if (signal < 1 || signal > 64) return pass(SYS_rt_sigaction, arguments);
  fork_unless(!(SIGNAL(signal) & reserved_signals));
  if (SIGNAL(signal) & raised_signals & ~done.changed_signals) handle_signal(signal, NULL);
  done.changed_signals |= SIGNAL(signal);
  return pass(SYS_rt_sigaction, arguments);
}

static long set_mask(const long* arguments) {
  done.changed_mask = true;
  RAW(rt_sigprocmask, SIG_SETMASK, &done.apparent_mask, NULL, 8);
  const long result = pass(SYS_rt_sigprocmask, arguments);
  RAW(rt_sigprocmask, SIG_UNBLOCK, &reserved_signals, &done.apparent_mask, 8);
  return result;
}

static long use_futex(const long* arguments) {
  enum { WAIT = 0, WAKE = 1, CMP_REQUEUE = 4, WAKE_OP = 5, WAIT_BITSET = 9 };
  const long command = arguments[1] & 0x7f;
  if (command == WAKE || command == CMP_REQUEUE || command == WAKE_OP) return pass(SYS_futex, arguments);
  fork_unless(command == WAIT || command == WAIT_BITSET);
  return arguments[3] == 0 ? pass_unless_it_sleeps(SYS_futex, arguments)
                           : pass_as(SLEEPS, SYS_futex, arguments);
}

static long mediate_special(long number, const long* a) {
  switch (number) {
    case SYS_exit:
    case SYS_exit_group: end_case(ENDING_EXITED, (int)a[0] & 0xff);
    case SYS_openat: return open_file(number, a, (const char*)a[1], a[2]);
#ifdef SYS_open
    case SYS_open: return open_file(number, a, (const char*)a[0], a[1]);
    case SYS_creat: return open_file(number, a, (const char*)a[0], O_CREAT);
    case SYS_dup2:
#endif
    case SYS_dup3: done.effects |= (unsigned)a[1] <= 2 ? RETUNES : 0; break;
    case SYS_close: done.effects |= (unsigned)a[0] <= 2 ? RETUNES : 0; break;
    case SYS_fcntl: return control_file(a);
    case SYS_futex: return use_futex(a);
    case SYS_ppoll: fork_unless(a[3] == 0); break;
    case SYS_epoll_pwait: fork_unless(a[4] == 0); break;
    case SYS_pselect6: fork_unless(a[5] == 0 || *(const long*)a[5] == 0); break;
    case SYS_brk: done.moved_break = true; break;
    case SYS_mmap:
      fork_unless(!(a[3] & MAP_GROWSDOWN) && (!(a[3] & MAP_FIXED) || is_own_mapping(a[0], a[1])));
      return map(number, a, a[1]);
    case SYS_mremap:
      fork_unless(is_own_mapping(a[0], a[1]) && !(a[3] & MREMAP_FIXED));
      return map(number, a, a[2]);
    case SYS_munmap:
    case SYS_mprotect:
    case SYS_madvise: fork_unless(is_own_mapping(a[0], a[1])); break;
    case SYS_process_vm_writev: fork_unless((int)a[0] == RAW(getpid)); break;
    case SYS_umask: done.changed_umask = true; break;
    case SYS_setrlimit: return set_limit(number, a, a[0]);
    case SYS_prlimit64:
      if (a[2] == 0) break;
      fork_unless((int)a[0] == 0);
      return set_limit(number, a, a[1]);
    case SYS_rt_sigaction: return set_action(a);
    case SYS_rt_sigprocmask: return set_mask(a);
    case SYS_setpriority: fork_unless((int)a[0] == PRIO_PROCESS && (int)a[1] == 0); break;
    default: fork_unless((int)a[0] == 0);  // The sched_set calls, on itself.
  }
  return pass_as(effects[number], number, a);
}

// A child that shares memory has another parent than a forked one.
long mediate(long number, const long* arguments) {
  const unsigned effect = (unsigned long)number < COUNT(effects) ? effects[number] : 0;
  fork_unless(effect & LISTED && (rung == RUNG_IN_PLACE || number != SYS_getppid));
  if (effect & PERSONAL && rung == RUNG_IN_PLACE) abandon_case(RUNG_SHARED_MEMORY);
  return effect & SPECIAL ? mediate_special(number, arguments) : pass_as(effect, number, arguments);
}

static void answer_trap(siginfo_t* info, ucontext_t* context, long (*answer)(long, const long*)) {
  long arguments[6];
  for (int i = 0; i < 6; i++) arguments[i] = trapped_argument(context, i);
  set_trapped_result(context, answer(info->si_syscall, arguments));
}

static void trap(int signal, siginfo_t* info, void* interrupted) {
  (void)signal;
  ucontext_t* context = interrupted;
  fork_unless(info->si_code == TRAPPED_BY_DISPATCH && (int)info->si_arch == NATIVE_SYSTEM_CALLS);
  answer_trap(info, context, mediate);
  if (done.changed_mask) *(uint64_t*)&context->uc_sigmask = done.apparent_mask & ~reserved_signals;
}

static long dispatch(void) {
  return RAW(prctl, DISPATCH, DISPATCH_ON, exempt_start, exempt_end - exempt_start);
}

bool can_mediate(void) { return dispatch() == 0 && RAW(prctl, DISPATCH, DISPATCH_OFF) == 0; }

static long pass_without_chance(long number, const long* arguments) {
  const long result = pass(number, arguments);
  if (number == SYS_getrandom && result > 0) fill_bytes((void*)arguments[0], 0x5a, (size_t)result);
  return result;
}

static void trap_chance(int signal, siginfo_t* info, void* context) {
  (void)signal;
  answer_trap(info, context, pass_without_chance);
}

void run_without_chance(void (*action)(void)) {
  handle_signal(SIGSYS, trap_chance);
  dispatch();
  action();
  RAW(prctl, DISPATCH, DISPATCH_OFF);
  handle_signal(SIGSYS, NULL);
}

void start_mediation(void) {
  if (dispatch() != 0) end_process(1);
}

static void restore_signal(int signal) {
  handle_signal(signal, SIGNAL(signal) & raised_signals ? report_signal : NULL);
}

void prepare_mediation(void) {
  initial_break = RAW(brk);
  for (int resource = 0; resource < RLIM_NLIMITS; resource++)
    RAW(prlimit64, 0, resource, NULL, &initial_limits[resource]);
  handle_signal(SIGSYS, trap);
  handle_signal(SIGALRM, tick);
  restore_signal(SIGPIPE);
  restore_signal(SIGXFSZ);
}

static void undo_signals(void) {
  const uint64_t all = ~0UL, none = 0;
  RAW(rt_sigprocmask, SIG_SETMASK, &all, NULL, 8);
  while (RAW(rt_sigtimedwait, &all, NULL, (&(struct timespec){0, 0}), 8) > 0) continue;
  for (int signal = 1; signal <= 64; signal++) {
    if (done.changed_signals & SIGNAL(signal)) restore_signal(signal);
  }
  RAW(rt_sigprocmask, SIG_SETMASK, &none, NULL, 8);
}

// False if something cannot be undone after all, such as a lowered hard limit.
bool undo_system_calls(void) {
  observed->contained = !(done.effects & OUTWARD);
  for (int resource = 0; done.changed_limits >> resource != 0; resource++) {
    if (done.changed_limits >> resource & 1 && RAW(prlimit64, 0, resource, &initial_limits[resource]) != 0)
      return false;
  }
  if (done.effects & RETUNES) {
    open_standard_descriptors();
  } else if (done.effects & OPENS) {
    close_from(3);
  }
  for (size_t i = 0; i < done.mapping_count; i++) RAW(munmap, done.mappings[i].start, done.mappings[i].size);
  if (done.moved_break && RAW(brk, initial_break) != initial_break) return false;
  if (done.changed_mask || done.changed_signals != 0) undo_signals();
  if (done.changed_umask) RAW(umask, 022);
  return !(done.effects & FILES) || reset_files();
}
