// What every wrapper needs: to be exported under the library's name, and to find the function behind it.
#pragma once

#include <errno.h>
#include <stdarg.h>
#include <stdbool.h>

#if defined __x86_64__
#include "variadic_x86_64.h"
#elif defined __aarch64__
#include "variadic_aarch64.h"
#else
#error wrappers need x86-64 or AArch64
#endif

#define RB_HIDDEN __attribute__((visibility("hidden")))
#define RB_PUBLIC __attribute__((visibility("default")))
#define RB_INLINE static inline __attribute__((always_inline))
#define RB_LIKELY(truth) __builtin_expect(!!(truth), 1)

struct rb_symbol {
  void* quick;  // The same as `next`, but null while calls are counted, so that counting costs nothing else.
  void* next;
  const char* name;
  const char* version;  // Null if the name alone says which function is meant.
  bool only_watches;
  unsigned long calls;
  unsigned long refusals;
};

// The linker gathers them into an array.
#define RB_SYMBOL(variable, ...) \
  static struct rb_symbol variable __attribute__((section("rb_symbols"), used, aligned(8))) = {__VA_ARGS__}

extern RB_HIDDEN struct rb_symbol __start_rb_symbols[], __stop_rb_symbols[];

#define RB_EXPORT(wrapper, name) \
  __asm__(".globl " name "\n.type " name ", %function\n.set " name ", " #wrapper)
#define RB_EXPORT_VERSION(wrapper, name_and_version) __asm__(".symver " #wrapper ", " name_and_version)

RB_HIDDEN __attribute__((cold)) void* rb_find_next(struct rb_symbol* symbol);

RB_INLINE void* rb_next(struct rb_symbol* symbol) {
  void* quick = __atomic_load_n(&symbol->quick, __ATOMIC_RELAXED);
  return RB_LIKELY(quick) ? quick : rb_find_next(symbol);
}

#define RB_NEXT(wrapper) ((__typeof__(wrapper)*)rb_next(rb_self))

// From now on, each call that a wrapper passes on adds to its symbol's `calls`.
RB_HIDDEN void rb_count_calls(void);

// A variadic wrapper has a `struct rb_frame *rb_frame`. The others see this one, which is no pointer.
enum { rb_frame };

#define RB_CALLER                                              \
  _Generic(rb_frame,                                           \
      struct rb_frame *: ((struct rb_frame*)rb_frame)->caller, \
      default: __builtin_return_address(0))

// A named argument of a variadic function travels as the others do.
#define RB_TAKE(argument, list) ((argument) = va_arg(list, __typeof__(1 ? (argument) : 0)))

// One of the variable arguments, where all up to it are integers or pointers.
static inline long rb_word_in(va_list arguments, int index) {
  va_list copy;
  va_copy(copy, arguments);
  long word = va_arg(copy, long);
  while (index-- > 0) word = va_arg(copy, long);
  va_end(copy);
  return word;
}

// For a header's transparent unions, which no cast accepts.
#define RB_POINTER(argument) (*(void* const*)&(argument))
