// C cannot pass variable arguments on. So the wrapper of such a function saves the argument registers, lets
// C look at them, and then either returns C's result or restores them and jumps to the function.
#pragma once

#include <stdarg.h>

struct rb_frame {
  void* frame_pointer;
  void* caller;
  void* next;  // Where to jump. If it stays null, the wrapper returns.
  void* result_address;
  unsigned char integers[64];
  unsigned char vectors[128];
};

static inline void rb_start_arguments(struct rb_frame* frame, va_list* list) {
  struct aapcs64_list {
    void *stack, *integers_end, *vectors_end;
    int next_integer, next_vector;
  } __attribute__((may_alias));
  *(struct aapcs64_list*)list = (struct aapcs64_list){frame + 1, frame->vectors, frame + 1, -64, -128};
}

// `hint 34` is `bti c`, which older assemblers lack.
// clang-format off
#define RB_VARIADIC(wrapper, body) __asm__(                                                         \
    ".pushsection .text\n.balign 4\n.globl " #wrapper "\n.type " #wrapper ", %function\n"          \
    #wrapper ":\n.cfi_startproc\n hint 34\n stp x29, x30, [sp, -224]!\n"                           \
    ".cfi_def_cfa_offset 224\n.cfi_offset 29, -224\n.cfi_offset 30, -216\n mov x29, sp\n"          \
    "stp xzr, x8, [sp, 16]\n stp x0, x1, [sp, 32]\n stp x2, x3, [sp, 48]\n stp x4, x5, [sp, 64]\n" \
    "stp x6, x7, [sp, 80]\n stp q0, q1, [sp, 96]\n stp q2, q3, [sp, 128]\n"                        \
    "stp q4, q5, [sp, 160]\n stp q6, q7, [sp, 192]\n"                                              \
    "mov x0, sp\n bl " #body "\n ldp x16, x8, [sp, 16]\n cbz x16, 1f\n"                            \
    "ldp x0, x1, [sp, 32]\n ldp x2, x3, [sp, 48]\n ldp x4, x5, [sp, 64]\n ldp x6, x7, [sp, 80]\n"  \
    "ldp q0, q1, [sp, 96]\n ldp q2, q3, [sp, 128]\n ldp q4, q5, [sp, 160]\n ldp q6, q7, [sp, 192]\n" \
    "1:\n ldp x29, x30, [sp], 224\n.cfi_def_cfa_offset 0\n.cfi_restore 29\n.cfi_restore 30\n"      \
    "cbz x16, 2f\n br x16\n2:\n ret\n"                                                             \
    ".cfi_endproc\n.size " #wrapper ", . - " #wrapper "\n.popsection")
// clang-format on
