// The general registers of a thread that is stopped.
#pragma once

#include <elf.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/ptrace.h>
#include <sys/types.h>
#include <sys/uio.h>
#include <sys/user.h>

typedef struct user_regs_struct registers;

static inline bool get_registers(pid_t thread, registers* into) {
  struct iovec vector = {into, sizeof *into};
  return ptrace(PTRACE_GETREGSET, thread, NT_PRSTATUS, &vector) == 0;
}

static inline bool set_registers(pid_t thread, registers* from) {
  struct iovec vector = {from, sizeof *from};
  return ptrace(PTRACE_SETREGSET, thread, NT_PRSTATUS, &vector) == 0;
}
