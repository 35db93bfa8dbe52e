#include "sandbox/registers.h"

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

namespace robust {

std::optional<Registers> Registers::of(pid_t thread) {
  Registers registers;
  iovec set{&registers.raw, sizeof registers.raw};
  if (ptrace(PTRACE_GETREGSET, thread, long{NT_PRSTATUS}, &set) != 0) return std::nullopt;
  return registers;
}

bool Registers::store(pid_t thread) const {
  user_regs_struct copy = raw;
  iovec set{&copy, sizeof copy};
  return ptrace(PTRACE_SETREGSET, thread, long{NT_PRSTATUS}, &set) == 0;
}

}  // namespace robust
