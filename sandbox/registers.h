// The general registers of a thread that ptrace has stopped. Each architecture has a file of its own.
#pragma once

#include <sys/types.h>
#include <sys/user.h>

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

namespace robust {

struct SystemCall {
  long number = 0;
  std::array<std::uint64_t, 6> arguments{};
  std::uint64_t returns_to = 0;  // The address after the instruction that makes it.

  bool operator==(const SystemCall&) const = default;
};

extern const int dwarf_stack_register;  // The stack pointer's number in unwinding tables.

struct NamedRegister {
  std::string_view name;
  unsigned long long* value;
};

struct Registers {
  user_regs_struct raw{};

  // Each fails only if the thread is not stopped, which SIGKILL can bring about at any moment.
  static std::optional<Registers> of(pid_t thread);
  bool store(pid_t thread) const;

  std::uint64_t instruction() const;
  std::uint64_t stack() const;
  void set_instruction(std::uint64_t address);

  std::int64_t result() const;  // Of the system call that has just ended: -errno for a failure.
  void set_result(std::int64_t result);
  void set_arguments(const std::array<std::uint64_t, 6>& arguments);

  // Makes `call` the next thing that the thread does, in place of any call that the kernel would restart.
  void aim_at(const SystemCall& call);
  // At a seccomp stop: the call is not made, and gives `result`. This stores the registers.
  void skip_call(pid_t thread, std::int64_t result);
  // At a signal's stop: the call that a handler without SA_RESTART would now turn into EINTR, if the
  // architecture still tells.
  std::optional<SystemCall> interrupted_call() const;

  std::vector<NamedRegister> general();  // The integer registers, the stack pointer and the program counter.
};

}  // namespace robust
