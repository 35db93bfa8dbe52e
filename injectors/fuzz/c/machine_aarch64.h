#pragma once

#include "registers.h"

#if defined(__aarch64__)

#define PC_OF(all) ((all).pc)
#define PC_IN(context) ((context)->uc_mcontext.pc)  // Of a signal handler.
#define SP_OF(all) ((all).sp)

static const unsigned char breakpoint_code[] = {0, 0, 0x20, 0xd4};  // brk #0
enum { BREAKPOINT_ADVANCE = 0 };  // How far past a breakpoint its trap is reported.

// again: mov x0, x9; svc #0; b again
static const unsigned char fork_loop_code[] = {0xe0, 0x03, 0x09, 0xaa, 0x01, 0x00,
                                               0x00, 0xd4, 0xfe, 0xff, 0xff, 0x17};

// Drops the system call that `thread` is entering, and sends it to the loop.
static inline bool enter_fork_loop(pid_t thread, registers at_call, uint64_t loop, uint64_t clone_flags) {
  int none = -1;
  struct iovec number = {&none, sizeof none};
  at_call.pc = loop;
  at_call.regs[1] = 0;
  at_call.regs[8] = 220;  // SYS_clone
  at_call.regs[9] = clone_flags;
  return ptrace(PTRACE_SETREGSET, thread, NT_ARM_SYSTEM_CALL, &number) == 0 &&
         set_registers(thread, &at_call);
}

// Makes a child of the loop start with the system call that was dropped.
static inline bool repeat_call(pid_t child, registers at_call) {
  // At a system call's stop the kernel hides x7 behind a marker. The child has the true value.
  registers now;
  if (!get_registers(child, &now)) return false;
  at_call.regs[7] = now.regs[7];
  at_call.pc -= 4;
  return set_registers(child, &at_call);
}

// Returns how many there are.
static inline unsigned dwarf_registers(const registers* all, uint64_t* into) {
  for (unsigned i = 0; i < 31; ++i) into[i] = all->regs[i];
  into[31] = all->sp;
  return 32;
}

#endif
