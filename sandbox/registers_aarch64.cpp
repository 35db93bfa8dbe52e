#ifdef __aarch64__

#include <elf.h>
#include <sys/ptrace.h>
#include <sys/uio.h>

#include <algorithm>

#include "sandbox/registers.h"

namespace robust {
namespace {

constexpr std::uint64_t call_instruction_size = 4;
constexpr size_t call_number_register = 8;

}  // namespace

const int dwarf_stack_register = 31;

std::uint64_t Registers::instruction() const { return raw.pc; }
std::uint64_t Registers::stack() const { return raw.sp; }
void Registers::set_instruction(std::uint64_t address) { raw.pc = address; }
std::int64_t Registers::result() const { return static_cast<std::int64_t>(raw.regs[0]); }
void Registers::set_result(std::int64_t result) { raw.regs[0] = static_cast<std::uint64_t>(result); }

void Registers::set_arguments(const std::array<std::uint64_t, 6>& arguments) {
  std::ranges::copy(arguments, raw.regs);
}

void Registers::aim_at(const SystemCall& call) {
  set_arguments(call.arguments);
  raw.regs[call_number_register] = static_cast<std::uint64_t>(call.number);
  raw.pc = call.returns_to - call_instruction_size;
}

void Registers::skip_call(pid_t thread, std::int64_t result) {
  int no_call = -1;
  iovec set{&no_call, sizeof no_call};
  ptrace(PTRACE_SETREGSET, thread, long{NT_ARM_SYSTEM_CALL}, &set);
  set_result(result);
  store(thread);
}

// This kernel rewinds the call, and forgets that it was one, before it stops the thread.
std::optional<SystemCall> Registers::interrupted_call() const { return std::nullopt; }

std::vector<NamedRegister> Registers::general() {
  static constexpr std::array names{"x0",  "x1",  "x2",  "x3",  "x4",  "x5",  "x6",  "x7",
                                    "x8",  "x9",  "x10", "x11", "x12", "x13", "x14", "x15",
                                    "x16", "x17", "x18", "x19", "x20", "x21", "x22", "x23",
                                    "x24", "x25", "x26", "x27", "x28", "x29", "x30"};
  std::vector<NamedRegister> all{{"sp", &raw.sp}, {"pc", &raw.pc}};
  for (size_t index = 0; index < names.size(); ++index) all.push_back({names[index], &raw.regs[index]});
  return all;
}

}  // namespace robust

#endif
