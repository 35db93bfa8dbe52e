// The runner's x86-64 code. machine.h says what the routines do.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <ucontext.h>

#include "protocol.h"

#define MACHINE_ROUTINES                                                                               \
  ".text\n"                                                                                            \
  ".globl exempt_start, exempt_end, raw_system_call, return_from_signal\n"                             \
  ".globl enter_stack, leave_stack, scrub, clone_onto\n"                                               \
  "exempt_start:\n"                                                                                    \
  "raw_system_call:\n"                                                                                 \
  "  .cfi_startproc\n"                                                                                 \
  "  mov %rdi, %rax; mov %rsi, %rdi; mov %rdx, %rsi; mov %rcx, %rdx\n"                                 \
  "  mov %r8, %r10; mov %r9, %r8; mov 8(%rsp), %r9\n"                                                  \
  "  syscall; ret\n"                                                                                   \
  "  .cfi_endproc\n"                                                                                   \
  "clone_onto:\n"                                                                                      \
  "  mov %rdx, %r9; mov $56, %eax; syscall\n"                                                          \
  "  test %eax, %eax; jz 1f; ret\n"                                                                    \
  "1: call *%r9\n"                                                                                     \
  "return_from_signal:\n"                                                                              \
  "  mov $15, %rax; syscall; ud2\n"                                                                    \
  "exempt_end:\n"                                                                                      \
  "enter_stack:\n"                                                                                     \
  "  .cfi_startproc; .cfi_undefined rip\n"                                                             \
  "  push %rbx; push %rbp; push %r12; push %r13; push %r14; push %r15\n"                               \
  "  mov %rsp, (%rdx); mov %rsi, %rsp\n"                                                               \
  "  xor %ebx, %ebx; xor %ebp, %ebp; xor %r12, %r12; xor %r13, %r13; xor %r14, %r14; xor %r15, %r15\n" \
  "  call *%rdi; ud2\n"                                                                                \
  "  .cfi_endproc\n"                                                                                   \
  "leave_stack:\n"                                                                                     \
  "  mov %rdi, %rsp\n"                                                                                 \
  "  pop %r15; pop %r14; pop %r13; pop %r12; pop %rbp; pop %rbx; ret\n"                                \
  "scrub:\n"                                                                                           \
  "  lea -4096(%rsp), %rdi; mov $4096, %ecx; mov $0xfe, %eax; rep stosb\n"                             \
  "  xor %eax, %eax; xor %edx, %edx; xor %esi, %esi; xor %edi, %edi\n"                                 \
  "  xor %r8, %r8; xor %r9, %r9; xor %r10, %r10; xor %r11, %r11; ret\n"

static inline void copy_bytes(void* to, const void* from, size_t size) {
  __asm__ volatile("rep movsb" : "+D"(to), "+S"(from), "+c"(size) : : "memory");
}

static inline void fill_bytes(void* to, int byte, size_t size) {
  __asm__ volatile("rep stosb" : "+D"(to), "+c"(size) : "a"(byte) : "memory");
}

// The C library's record of the thread lies within this many bytes from thread_record().
enum { THREAD_RECORD_SIZE = 768 };

static inline int32_t* thread_record(void) {
  int32_t* record = NULL;
  __asm__("mov %%fs:0, %0" : "=r"(record));
  return record;
}

struct floating_state {
  uint32_t sse;
  uint16_t x87;
};

static inline void save_floating_state(struct floating_state* state) {
  __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(state->sse), "=m"(state->x87));
}

static inline void restore_floating_state(const struct floating_state* state) {
  __asm__ volatile("fninit; ldmxcsr %0; fldcw %1" : : "m"(state->sse), "m"(state->x87));
}

static inline uint64_t instruction_of(const ucontext_t* context) {
  return (uint64_t)context->uc_mcontext.gregs[REG_RIP];
}

static inline bool fault_was_write(const ucontext_t* context) {
  return (context->uc_mcontext.gregs[REG_ERR] & 2) != 0;
}

enum { NATIVE_SYSTEM_CALLS = (int)0xc000003e };  // AUDIT_ARCH_X86_64

static inline long trapped_argument(const ucontext_t* context, int number) {
  static const int registers[] = {REG_RDI, REG_RSI, REG_RDX, REG_R10, REG_R8, REG_R9};
  return context->uc_mcontext.gregs[registers[number]];
}

static inline void set_trapped_result(ucontext_t* context, long result) {
  context->uc_mcontext.gregs[REG_RAX] = result;
}

static inline struct real real_of(long double number) {
  union {
    long double number;
    struct {
      uint64_t significand;
      uint16_t exponent : 15, negative : 1;
    };
  } bits = {number};
  struct real real = {.low = bits.significand, .negative = bits.negative};
  real.exponent = (bits.exponent == 0 ? 1 : bits.exponent) - 16383 - 63;
  real.kind = real.low == 0 ? REAL_ZERO : REAL_FINITE;
  if (bits.exponent == 0x7fff) real.kind = real.low << 1 == 0 ? REAL_INFINITE : REAL_NAN;
  return real;
}
