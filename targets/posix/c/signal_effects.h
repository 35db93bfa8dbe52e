// What the contracts of signal.h and setjmp.h observe.
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>
#include <wchar.h>

#include "../../../typevalues/c/signals.h"

static inline bool signal_is_pending(int number) { return (pending_signals() & signal_bit(number)) != 0; }

static inline bool signal_is_blocked(int number) { return (blocked_signals() & signal_bit(number)) != 0; }

static inline void* handler_of_signal(int number) { return (void*)action_of_signal(number).handler; }

static inline uint64_t mask_of_signal(int number) { return action_of_signal(number).mask; }

static inline unsigned standard_action_flags(unsigned long flags) {
  return flags &
         (SA_NOCLDSTOP | SA_NOCLDWAIT | SA_NODEFER | SA_ONSTACK | SA_RESETHAND | SA_RESTART | SA_SIGINFO);
}

static inline unsigned flags_of_signal(int number) {
  return standard_action_flags(action_of_signal(number).flags);
}

static inline uint64_t mask_in_action(const struct sigaction* action) { return signals_in(&action->sa_mask); }

static inline bool handler_runs(int number) {
  syscall(SYS_kill, getpid(), number);
  return last_caught_signal == number;
}

static inline bool queued_with(int number, int value) {
  siginfo_t info = taken_signal(number, 0);
  return info.si_signo == number && info.si_code == SI_QUEUE && info.si_value.sival_int == value;
}

static inline union sigval signal_value(int number) { return (union sigval){.sival_int = number}; }

// Among realtime signals the lowest must be taken first. Otherwise the order is free.
static inline bool is_next_signal(int number, uint64_t ready) {
  uint64_t earlier_realtime = ready & (signal_bit(number) - 1) & ~(signal_bit(SIGRTMIN) - 1);
  return (ready & signal_bit(number)) != 0 && earlier_realtime == 0;
}

static inline const stack_t* current_signal_stack(void) {
  stack_t* stack = guarded(sizeof *stack);
  syscall(SYS_sigaltstack, NULL, stack);
  return stack;
}

static inline bool same_signal_stack(const stack_t* a, const stack_t* b) {
  if (a->ss_flags & SS_DISABLE) return (b->ss_flags & SS_DISABLE) != 0;
  return a->ss_sp == b->ss_sp && a->ss_size == b->ss_size && !(b->ss_flags & SS_DISABLE);
}

struct stack_change {
  int (*change)(const stack_t*, stack_t*);
  const stack_t* stack;
  stack_t* before;
  int result, error;
} stack_change;

static inline void change_stack_in_handler(int number) {
  (void)number;
  stack_change.result = stack_change.change(stack_change.stack, stack_change.before);
  stack_change.error = errno;
}

static inline int while_on_signal_stack(int (*change)(const stack_t*, stack_t*), const stack_t* stack,
                                        stack_t* before) {
  stack_change = (struct stack_change){change, stack, before, 0, 0};
  sigaction(SIGUSR1, &(struct sigaction){.sa_handler = change_stack_in_handler, .sa_flags = SA_ONSTACK},
            NULL);
  syscall(SYS_kill, getpid(), SIGUSR1);
  errno = stack_change.error;
  return stack_change.result;
}

// A signal's name without SIG, or null where the standard gives it none.
static inline const char* standard_signal_name(int number) {
  static const char* const names[32] = {
      [SIGABRT] = "ABRT", [SIGALRM] = "ALRM",  [SIGBUS] = "BUS",   [SIGCHLD] = "CHLD",     [SIGCONT] = "CONT",
      [SIGFPE] = "FPE",   [SIGHUP] = "HUP",    [SIGILL] = "ILL",   [SIGINT] = "INT",       [SIGKILL] = "KILL",
      [SIGPIPE] = "PIPE", [SIGQUIT] = "QUIT",  [SIGSEGV] = "SEGV", [SIGSTOP] = "STOP",     [SIGTERM] = "TERM",
      [SIGTSTP] = "TSTP", [SIGTTIN] = "TTIN",  [SIGTTOU] = "TTOU", [SIGUSR1] = "USR1",     [SIGUSR2] = "USR2",
      [SIGSYS] = "SYS",   [SIGTRAP] = "TRAP",  [SIGURG] = "URG",   [SIGVTALRM] = "VTALRM", [SIGXCPU] = "XCPU",
      [SIGXFSZ] = "XFSZ", [SIGWINCH] = "WINCH"};
  return number > 0 && number < 32 ? names[number] : NULL;
}

static inline bool names_signal(const char* name, int number) {
  if (standard_signal_name(number)) return strcmp(name, standard_signal_name(number)) == 0;
  if (number < SIGRTMIN) return name[0] != '\0' && name[0] != (char)UNWRITTEN;
  if (number == SIGRTMIN || number == SIGRTMAX)
    return strcmp(name, number == SIGRTMIN ? "RTMIN" : "RTMAX") == 0;
  char from_first[24], from_last[24];
  snprintf(from_first, sizeof from_first, "RTMIN+%d", number - SIGRTMIN);
  snprintf(from_last, sizeof from_last, "RTMAX-%d", SIGRTMAX - number);
  return strcmp(name, from_first) == 0 ||
         (number > (SIGRTMIN + SIGRTMAX) / 2 && strcmp(name, from_last) == 0);
}

static inline int capture_report(void) {
  int file = open("report", O_RDWR | O_CREAT, 0600);
  require(file >= 0 && dup2(file, 2) == 2);
  return close(file);
}

static inline const char* captured_report(void) {
  static char text[16384];
  fflush(stderr);
  ssize_t size = pread(2, text, sizeof text - 1, 0);
  text[size > 0 ? size : 0] = '\0';
  return text;
}

// Whether a report is "PREFIX: description\n", or without a prefix just "description\n".
static inline bool is_signal_report(const char* text, const char* prefix) {
  size_t length = prefix ? strlen(prefix) : 0;
  if (length > 0 && (strncmp(text, prefix, length) != 0 || strncmp(text + length, ": ", 2) != 0))
    return false;
  const char* description = text + (length > 0 ? length + 2 : 0);
  const char* end = strchr(description, '\n');
  return end != NULL && end > description && end[1] == '\0' && *description != ':';
}

static inline int report_orientation(void) { return fwide(stderr, 0); }

static inline bool report_failed(void) { return ferror(stderr) != 0; }

// What setjmp returns when `jump` comes back to it, through `depth` frames.
static inline void jump_from_depth(void (*jump)(jmp_buf, int), jmp_buf target, int value, int depth) {
  volatile char frames[64 * depth + 1];
  frames[0] = 0;
  jump(target, value + frames[0]);
}

static inline int value_after_jump(void (*jump)(jmp_buf, int), int value, int depth) {
  jmp_buf target;
  volatile int jumps = 0;
  int seen = setjmp(target);
  if (jumps++ == 0) jump_from_depth(jump, target, value, depth);
  return seen;
}

// The same for sigsetjmp. SIGTERM is blocked between the two.
static inline int value_after_signal_jump(void (*jump)(sigjmp_buf, int), sigjmp_buf target, int save_mask,
                                          int value) {
  volatile int jumps = 0;
  int seen = sigsetjmp(target, save_mask);
  if (jumps++ > 0) return seen;
  block_signals(signal_bit(SIGTERM));
  jump(target, value);
  return 0;
}
