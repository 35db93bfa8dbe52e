// The runner's AArch64 code. machine.h says what the routines do.
#pragma once

#ifdef __aarch64__

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <ucontext.h>

#include "machine.h"
#include "protocol.h"

#define MACHINE_ROUTINES                                                                                \
  ".text; .balign 4\n"                                                                                  \
  ".globl exempt_start, exempt_end, raw_system_call, return_from_signal\n"                              \
  ".globl enter_stack, leave_stack, scrub, clone_onto\n"                                                \
  "exempt_start:\n"                                                                                     \
  "raw_system_call:\n"                                                                                  \
  "  .cfi_startproc\n"                                                                                  \
  "  mov x8, x0; mov x0, x1; mov x1, x2; mov x2, x3; mov x3, x4; mov x4, x5; mov x5, x6\n"              \
  "  svc 0; ret\n"                                                                                      \
  "  .cfi_endproc\n"                                                                                    \
  "clone_onto:\n"                                                                                       \
  "  mov x9, x2; mov x8, 220; svc 0\n"                                                                  \
  "  cbz x0, 1f; ret\n"                                                                                 \
  "1: blr x9\n"                                                                                         \
  "return_from_signal:\n"                                                                               \
  "  mov x8, 139; svc 0; brk 0\n"                                                                       \
  "exempt_end:\n"                                                                                       \
  "enter_stack:\n"                                                                                      \
  "  .cfi_startproc; .cfi_undefined x30\n"                                                              \
  "  stp x29, x30, [sp, -160]!; stp x19, x20, [sp, 16]; stp x21, x22, [sp, 32]\n"                       \
  "  stp x23, x24, [sp, 48]; stp x25, x26, [sp, 64]; stp x27, x28, [sp, 80]\n"                          \
  "  stp d8, d9, [sp, 96]; stp d10, d11, [sp, 112]; stp d12, d13, [sp, 128]; stp d14, d15, [sp, 144]\n" \
  "  mov x9, sp; str x9, [x2]; mov sp, x1\n"                                                            \
  "  .irp n, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29; mov x\\n, 0; .endr\n"                          \
  "  blr x0; brk 0\n"                                                                                   \
  "  .cfi_endproc\n"                                                                                    \
  "leave_stack:\n"                                                                                      \
  "  mov sp, x0; ldp x19, x20, [sp, 16]; ldp x21, x22, [sp, 32]\n"                                      \
  "  ldp x23, x24, [sp, 48]; ldp x25, x26, [sp, 64]; ldp x27, x28, [sp, 80]\n"                          \
  "  ldp d8, d9, [sp, 96]; ldp d10, d11, [sp, 112]; ldp d12, d13, [sp, 128]; ldp d14, d15, [sp, 144]\n" \
  "  ldp x29, x30, [sp], 160; ret\n"                                                                    \
  "scrub:\n"                                                                                            \
  "  mov x0, sp; sub x1, x0, 4096; mov x2, 0xfefefefefefefefe\n"                                        \
  "1: stp x2, x2, [x1], 16; cmp x1, x0; b.ne 1b\n"                                                      \
  "  .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15; mov x\\n, 0; .endr\n"                \
  "  ret\n"

typedef unsigned char block __attribute__((vector_size(32), aligned(1), may_alias));

static inline void copy_bytes(void* to, const void* from, size_t size) {
  size_t at = 0;
  for (; at + sizeof(block) <= size; at += sizeof(block)) {
    *(block*)((char*)to + at) = *(const block*)((const char*)from + at);
  }
  for (; at < size; at++) ((char*)to)[at] = ((const char*)from)[at];
}

static inline void fill_bytes(void* to, int byte, size_t size) {
  size_t at = 0;
  for (; at + sizeof(block) <= size; at += sizeof(block)) {
    *(block*)((char*)to + at) = (block){0} + (unsigned char)byte;
  }
  for (; at < size; at++) ((char*)to)[at] = (char)byte;
}

// The C library's record of the thread lies within this many bytes from thread_record().
#ifdef __GLIBC__
enum { THREAD_RECORD_SIZE = 2304 };
#else
enum { THREAD_RECORD_SIZE = 200 };
#endif

// The record ends at the thread pointer, but its size varies, and the page before it may not be mapped.
static inline int32_t* thread_record(void) {
  static char* start;
  if (start != NULL) return (int32_t*)start;
  start = (char*)__builtin_thread_pointer() - THREAD_RECORD_SIZE;
  const bool is_mapped = raw_system_call(SYS_faccessat, -1, (long)start, 0, 0, 0, 0) != -EFAULT;
  if (!is_mapped) start += -(uintptr_t)start % 4096;
  return (int32_t*)start;
}

struct floating_state {
  uint64_t control, status;
};

static inline void save_floating_state(struct floating_state* state) {
  __asm__ volatile("mrs %0, fpcr; mrs %1, fpsr" : "=r"(state->control), "=r"(state->status));
}

static inline void restore_floating_state(const struct floating_state* state) {
  __asm__ volatile("msr fpcr, %0; msr fpsr, %1" : : "r"(state->control), "r"(state->status));
}

static inline uint64_t instruction_of(const ucontext_t* context) { return context->uc_mcontext.pc; }

// The kernel passes the syndrome register in one of the records that follow the registers.
static inline bool fault_was_write(const ucontext_t* context) {
  const struct record {
    uint32_t magic, size;
    uint64_t syndrome;
  }* record = (const void*)context->uc_mcontext.__reserved;
  while (record->magic != 0 && record->magic != 0x45535201) {
    record = (const void*)((const char*)record + record->size);
  }
  return record->magic != 0 && (record->syndrome & 1 << 6) != 0;
}

enum { NATIVE_SYSTEM_CALLS = (int)0xc00000b7 };  // AUDIT_ARCH_AARCH64

static inline long trapped_argument(const ucontext_t* context, int number) {
  return (long)context->uc_mcontext.regs[number];
}

static inline void set_trapped_result(ucontext_t* context, long result) {
  context->uc_mcontext.regs[0] = (unsigned long)result;
}

static inline struct real real_of(long double number) {
  union {
    long double number;
    struct {
      uint64_t low, high : 48, exponent : 15, negative : 1;
    };
  } bits = {number};
  struct real real = {.high = bits.high, .low = bits.low, .negative = bits.negative};
  bool no_fraction = bits.high == 0 && bits.low == 0;
  if (bits.exponent != 0) real.high |= 1UL << 48;
  real.exponent = (bits.exponent == 0 ? 1 : (int)bits.exponent) - 16383 - 112;
  real.kind = no_fraction && bits.exponent == 0 ? REAL_ZERO : REAL_FINITE;
  if (bits.exponent == 0x7fff) real.kind = no_fraction ? REAL_INFINITE : REAL_NAN;
  return real;
}

#endif
