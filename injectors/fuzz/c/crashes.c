#include "crashes.h"

#include <sys/syscall.h>
#include <sys/wait.h>

#include "machine.h"

// The kernel blocks a signal while its handler runs.
static bool is_in_handler(const struct crash_watch* watch) {
  uint64_t blocked = 0;
  ptrace(PTRACE_GETSIGMASK, watch->task, sizeof blocked, &blocked);
  return (blocked >> (watch->crash.signal - 1) & 1) != 0;
}

// A write past the top of the stack is near the stack pointer too, but leaves that in good memory.
static bool is_stack_overflow(pid_t task, uint64_t address, uint64_t sp) {
  char byte = 0;
  if (address <= sp) return sp - address < (64 << 10);
  return address - sp < (16 << 20) && read_memory(task, sp, &byte, 1) == 0;
}

static void recover(struct crash_watch* watch) {
  watch->crash = (struct crash){0};
  watch->task = 0;
}

static void settle(struct crash_watch* watch, bool caught) {
  watch->crash.caught = caught;
  watch->settled = true;
  watch->task = 0;
}

bool note_signal(struct crash_watch* watch, pid_t task, const siginfo_t* signal, bool in_child) {
  const bool fault = signal->si_code > 0;
  // What a handler raises, or its own fault, is a consequence of the first signal.
  if (watch->settled || (watch->task != 0 && (watch->task != task || !fault || is_in_handler(watch)))) {
    return false;
  }
  registers all;
  if (!get_registers(task, &all)) return false;
  const uint64_t address = (uint64_t)signal->si_addr;
  watch->task = task;
  watch->crash = (struct crash){
      .signal = signal->si_signo,
      .sender = sender_of(signal),
      .in_child = in_child,
      .stack_overflow = fault && signal->si_signo == SIGSEGV && is_stack_overflow(task, address, SP_OF(all))};
  // A handler that returns without mending the cause gets the same fault for ever.
  const uint64_t place = PC_OF(all) * 31 + address;
  watch->repeats = fault && place == watch->last_fault ? watch->repeats + 1 : 0;
  watch->last_fault = place;
  if (watch->repeats == 100) settle(watch, true);
  return true;
}

void note_call(struct crash_watch* watch, pid_t task, uint64_t number, uint64_t first_argument) {
  if (task != watch->task) return;
  if (number == SYS_rt_sigreturn && watch->crash.signal != SIGABRT) recover(watch);
  if (number == SYS_exit_group && (first_argument & 0xff) == 0 && !is_in_handler(watch)) recover(watch);
}

void note_death(struct crash_watch* watch, pid_t task, int status) {
  if (task != watch->task) return;
  if (WIFSIGNALED(status) && is_crash_signal(WTERMSIG(status))) {
    settle(watch, false);
  } else if (watch->crash.sender == SENT_BY_KILL) {
    recover(watch);
  } else {
    settle(watch, true);
  }
}

void note_end_of_run(struct crash_watch* watch) {
  if (!watch->settled) recover(watch);
}
