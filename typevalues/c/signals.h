// Builds signal sets, masks and actions, and reads them back from the kernel.
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "memory.h"

// Linux has 64 signals. Every C library keeps them in the first word of a set, as the kernel does.
static inline uint64_t signal_bit(long number) {
  return number >= 1 && number <= 64 ? 1ULL << (number - 1) : 0;
}

static inline uint64_t signals_in(const sigset_t* set) { return *(const uint64_t*)set; }

// All but those between the standard and the realtime signals, which the C library keeps for itself.
static inline uint64_t application_signals(void) { return 0x7fffffff | ~(signal_bit(SIGRTMIN) - 1); }

static inline uint64_t blockable_signals(void) {
  return application_signals() & ~signal_bit(SIGKILL) & ~signal_bit(SIGSTOP);
}

static inline sigset_t* signal_set(uint64_t signals) {
  return memcpy(guarded(sizeof(sigset_t)), &signals, sizeof signals);
}

static inline int block_signals(uint64_t signals) {
  require(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &signals, NULL, sizeof signals) == 0);
  return 0;
}

static inline uint64_t blocked_signals(void) {
  uint64_t signals = 0;
  syscall(SYS_rt_sigprocmask, SIG_BLOCK, NULL, &signals, sizeof signals);
  return signals;
}

static inline uint64_t pending_signals(void) {
  uint64_t signals = 0;
  syscall(SYS_rt_sigpending, &signals, sizeof signals);
  return signals;
}

// Blocks a signal and sends it to this process.
static inline int make_pending(int number) {
  block_signals(signal_bit(number));
  require(syscall(SYS_kill, getpid(), number) == 0);
  return number;
}

// Takes a blocked signal, waiting up to `seconds` for it. `si_signo` is 0 if none came.
static inline siginfo_t taken_signal(int number, long seconds) {
  uint64_t set = signal_bit(number);
  siginfo_t info = {0};
  syscall(SYS_rt_sigtimedwait, &set, &info, &(struct timespec){.tv_sec = seconds}, sizeof set);
  return info;
}

volatile sig_atomic_t last_caught_signal;

static inline void note_signal(int number) { last_caught_signal = number; }

static inline void note_signal_with_info(int number, siginfo_t* info, void* context) {
  last_caught_signal = context != NULL && info->si_signo == number ? number : -1;
}

static inline struct sigaction* signal_action(void (*handler)(int), unsigned flags, uint64_t mask) {
  struct sigaction* action = OBJECT(struct sigaction, .sa_handler = handler, .sa_flags = (int)flags);
  memcpy(&action->sa_mask, &mask, sizeof mask);
  return action;
}

static inline int handle_signal(int number, void (*handler)(int)) {
  sigaction(number, &(struct sigaction){.sa_handler = handler}, NULL);
  return number;
}

// The kernel's own record of an action, which has this layout on x86-64 and AArch64.
struct kernel_signal_action {
  void (*handler)(int);
  unsigned long flags;
  void (*restorer)(void);
  uint64_t mask;
};

static inline struct kernel_signal_action action_of_signal(int number) {
  struct kernel_signal_action action = {0};
  syscall(SYS_rt_sigaction, number, NULL, &action, sizeof action.mask);
  return action;
}

// Gives a signal a handler, or takes the runner's away, wherever the number allows it.
static inline int try_to_handle_signal(int number, void (*handler)(int)) {
  if (signal_bit(number) & blockable_signals()) handle_signal(number, handler);
  return number;
}

static inline int install_assorted_actions(void) {
  sigaction(SIGUSR1, signal_action(note_signal, SA_RESTART, signal_bit(SIGINT)), NULL);
  sigaction(SIGRTMIN, signal_action(note_signal, SA_NODEFER, signal_bit(SIGRTMAX)), NULL);
  return handle_signal(SIGUSR2, SIG_IGN);
}

// Leaves these signals pending, with handlers, and all others but the interrupting one blocked.
static inline int hold_pending(uint64_t signals) {
  block_signals(blockable_signals() & ~signal_bit(SIGALRM));
  for (int number = 1; number <= 64; number++) {
    if (signals & signal_bit(number)) make_pending(handle_signal(number, note_signal));
  }
  return 0;
}

static inline stack_t* alternate_stack(size_t size, int flags) {
  return OBJECT(stack_t, .ss_sp = before_guard_page(size), .ss_size = size, .ss_flags = flags);
}

static inline int use_alternate_stack(const stack_t* stack) {
  require(syscall(SYS_sigaltstack, stack, NULL) == 0);
  return 0;
}

// Interrupts whichever call is waiting. It repeats, so that it cannot come too early.
static inline int keep_interrupting(void) {
  struct timeval times[2] = {{0, 300}, {0, 300}};
  handle_signal(SIGALRM, note_signal);
  require(syscall(SYS_setitimer, 0, times, NULL) == 0);
  return 0;
}

static inline void stop_interrupting(void) { syscall(SYS_setitimer, 0, (struct timeval[2]){0}, NULL); }

// A notification by thread turns into the signal that the other kind sends, so one check serves both.
// It goes to the first thread, since the library's own may not block it.
static inline void forward_notification(union sigval value) {
  siginfo_t info = {.si_signo = SIGURG, .si_code = SI_QUEUE};
  info.si_value = value;
  syscall(SYS_rt_tgsigqueueinfo, getpid(), getpid(), SIGURG, &info);
}

enum { NOTIFICATION_VALUE = 4711 };

static inline struct sigevent* notification(int kind, int number) {
  struct sigevent* event = OBJECT(struct sigevent, .sigev_notify = kind, .sigev_signo = number);
  event->sigev_value.sival_int = NOTIFICATION_VALUE;
  if (kind == SIGEV_THREAD) event->sigev_notify_function = forward_notification;
  if (kind != SIGEV_NONE) block_signals(signal_bit(SIGURG));
  return event;
}

static inline bool notification_arrives(void) {
  return taken_signal(SIGURG, 60).si_value.sival_int == NOTIFICATION_VALUE;
}
