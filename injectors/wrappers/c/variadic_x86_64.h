// C cannot pass variable arguments on. So the wrapper of such a function saves the argument registers, lets
// C look at them, and then either returns C's result or restores them and jumps to the function.
#pragma once

#include <stdarg.h>

struct rb_frame {
  unsigned char registers[176];  // As the ABI lays out a register save area.
  void* vector_count;
  void* next;  // Where to jump. If it stays null, the wrapper returns.
  void* padding;
  void* caller;
};

static inline void rb_start_arguments(struct rb_frame* frame, va_list* list) {
  struct system_v_list {
    unsigned next_integer, next_vector;
    void *stack, *registers;
  } __attribute__((may_alias));
  *(struct system_v_list*)list = (struct system_v_list){0, 48, frame + 1, frame->registers};
}

// clang-format off
#define RB_VARIADIC(wrapper, body) __asm__(                                                       \
    ".pushsection .text\n.globl " #wrapper "\n.type " #wrapper ", @function\n" #wrapper ":\n"    \
    ".cfi_startproc\n endbr64\n sub $200, %rsp\n.cfi_adjust_cfa_offset 200\n"                     \
    "mov %rdi, (%rsp)\n mov %rsi, 8(%rsp)\n mov %rdx, 16(%rsp)\n mov %rcx, 24(%rsp)\n"            \
    "mov %r8, 32(%rsp)\n mov %r9, 40(%rsp)\n mov %rax, 176(%rsp)\n movq $0, 184(%rsp)\n"          \
    "movups %xmm0, 48(%rsp)\n movups %xmm1, 64(%rsp)\n movups %xmm2, 80(%rsp)\n"                  \
    "movups %xmm3, 96(%rsp)\n movups %xmm4, 112(%rsp)\n movups %xmm5, 128(%rsp)\n"                \
    "movups %xmm6, 144(%rsp)\n movups %xmm7, 160(%rsp)\n"                                         \
    "mov %rsp, %rdi\n call " #body "\n mov 184(%rsp), %r11\n test %r11, %r11\n jnz 1f\n"          \
    "add $200, %rsp\n.cfi_adjust_cfa_offset -200\n ret\n.cfi_adjust_cfa_offset 200\n1:\n"         \
    "mov (%rsp), %rdi\n mov 8(%rsp), %rsi\n mov 16(%rsp), %rdx\n mov 24(%rsp), %rcx\n"            \
    "mov 32(%rsp), %r8\n mov 40(%rsp), %r9\n mov 176(%rsp), %rax\n"                               \
    "movups 48(%rsp), %xmm0\n movups 64(%rsp), %xmm1\n movups 80(%rsp), %xmm2\n"                  \
    "movups 96(%rsp), %xmm3\n movups 112(%rsp), %xmm4\n movups 128(%rsp), %xmm5\n"                \
    "movups 144(%rsp), %xmm6\n movups 160(%rsp), %xmm7\n"                                         \
    "add $200, %rsp\n.cfi_adjust_cfa_offset -200\n jmp *%r11\n"                                   \
    ".cfi_endproc\n.size " #wrapper ", . - " #wrapper "\n.popsection")
// clang-format on
