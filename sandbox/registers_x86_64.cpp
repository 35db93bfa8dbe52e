#ifdef __x86_64__

#include "sandbox/registers.h"

namespace robust {
namespace {

constexpr std::uint64_t call_instruction_size = 2;
constexpr std::int64_t restart_if_allowed = -512;  // The kernel's ERESTARTSYS.
constexpr auto no_call = ~0ULL;

}  // namespace

const int dwarf_stack_register = 7;

std::uint64_t Registers::instruction() const { return raw.rip; }
std::uint64_t Registers::stack() const { return raw.rsp; }
void Registers::set_instruction(std::uint64_t address) { raw.rip = address; }
std::int64_t Registers::result() const { return static_cast<std::int64_t>(raw.rax); }
void Registers::set_result(std::int64_t result) { raw.rax = static_cast<std::uint64_t>(result); }

void Registers::set_arguments(const std::array<std::uint64_t, 6>& arguments) {
  raw.rdi = arguments[0];
  raw.rsi = arguments[1];
  raw.rdx = arguments[2];
  raw.r10 = arguments[3];
  raw.r8 = arguments[4];
  raw.r9 = arguments[5];
}

void Registers::aim_at(const SystemCall& call) {
  set_arguments(call.arguments);
  raw.rax = static_cast<std::uint64_t>(call.number);
  raw.orig_rax = no_call;
  raw.rip = call.returns_to - call_instruction_size;
}

void Registers::skip_call(pid_t thread, std::int64_t result) {
  raw.orig_rax = no_call;
  set_result(result);
  store(thread);
}

std::optional<SystemCall> Registers::interrupted_call() const {
  if (raw.orig_rax == no_call || result() != restart_if_allowed) return std::nullopt;
  return SystemCall{
      static_cast<long>(raw.orig_rax), {raw.rdi, raw.rsi, raw.rdx, raw.r10, raw.r8, raw.r9}, raw.rip};
}

std::vector<NamedRegister> Registers::general() {
  return {{"rax", &raw.rax}, {"rbx", &raw.rbx}, {"rcx", &raw.rcx}, {"rdx", &raw.rdx}, {"rsi", &raw.rsi},
          {"rdi", &raw.rdi}, {"rbp", &raw.rbp}, {"rsp", &raw.rsp}, {"r8", &raw.r8},   {"r9", &raw.r9},
          {"r10", &raw.r10}, {"r11", &raw.r11}, {"r12", &raw.r12}, {"r13", &raw.r13}, {"r14", &raw.r14},
          {"r15", &raw.r15}, {"rip", &raw.rip}};
}

}  // namespace robust

#endif
