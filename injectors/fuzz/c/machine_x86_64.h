#pragma once

#include "registers.h"

#if defined(__x86_64__)

#define PC_OF(all) ((all).rip)
#define PC_IN(context) ((context)->uc_mcontext.gregs[REG_RIP])  // Of a signal handler.
#define SP_OF(all) ((all).rsp)

static const unsigned char breakpoint_code[] = {0xcc};
enum { BREAKPOINT_ADVANCE = 1 };  // How far past a breakpoint its trap is reported.

// again: mov $SYS_clone, %eax; syscall; jmp again
static const unsigned char fork_loop_code[] = {0xb8, 0x38, 0, 0, 0, 0x0f, 0x05, 0xeb, 0xf7};

// Drops the system call that `thread` is entering, and sends it to the loop.
static inline bool enter_fork_loop(pid_t thread, registers at_call, uint64_t loop, uint64_t clone_flags) {
  at_call.orig_rax = ~0ULL;
  at_call.rip = loop;
  at_call.rdi = clone_flags;
  at_call.rsi = 0;
  return set_registers(thread, &at_call);
}

// Makes a child of the loop start with the system call that was dropped.
static inline bool repeat_call(pid_t child, registers at_call) {
  at_call.rax = at_call.orig_rax;
  at_call.orig_rax = ~0ULL;
  at_call.rip -= 2;
  return set_registers(child, &at_call);
}

// Returns how many there are.
static inline unsigned dwarf_registers(const registers* all, uint64_t* into) {
  const uint64_t ordered[] = {all->rax, all->rdx, all->rcx, all->rbx, all->rsi, all->rdi,
                              all->rbp, all->rsp, all->r8,  all->r9,  all->r10, all->r11,
                              all->r12, all->r13, all->r14, all->r15, all->rip};
  for (unsigned i = 0; i < sizeof ordered / sizeof *ordered; ++i) into[i] = ordered[i];
  return sizeof ordered / sizeof *ordered;
}

#endif
