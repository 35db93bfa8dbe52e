// What an observing wrapper writes about a call, as ROBUST_OBSERVE asks. All of it keeps errno.
#pragma once

#include "log.h"

enum rb_look { RB_PLAIN, RB_SIGNED, RB_TEXT };

struct rb_value {
  const void* place;
  unsigned size;
  int type_class;  // As the compiler numbers them.
  enum rb_look look;
};

#define RB_VALUE(variable)                                           \
  {&(variable), sizeof(variable), __builtin_classify_type(variable), \
   _Generic((variable),                                              \
       const char*: RB_TEXT,                                         \
       signed char: RB_SIGNED,                                       \
       short: RB_SIGNED,                                             \
       int: RB_SIGNED,                                               \
       long: RB_SIGNED,                                              \
       long long: RB_SIGNED,                                         \
       default: RB_PLAIN)}

struct rb_call {
  const char* function;
  const void* caller;
  const struct rb_value* arguments;
  unsigned count;
  bool variadic;
};

// A call that only may be undefined is nobody's fault. It is logged beforehand, as it may be the last.
enum rb_party { RB_APPLICATION, RB_COMPONENT, RB_NOBODY };

// Counts the call. If calls are logged, it begins the line now, while the arguments' memory is still there.
RB_HIDDEN void rb_enter(const struct rb_call* call, struct rb_line* line);
// `result` is null if there is none, and `error` if the call is not known to have failed.
RB_HIDDEN void rb_leave(struct rb_line* line, const struct rb_value* result, const char* error);

// `last_caller` is the clause's own: a fault that one place repeats is counted, but written once.
RB_HIDDEN __attribute__((cold)) void rb_blame(enum rb_party party, const struct rb_call* call,
                                              const char* clause, const void** last_caller);

#define BLAME(party, clause)                         \
  do {                                               \
    static const void* last_caller;                  \
    rb_blame(party, &rb_call, clause, &last_caller); \
  } while (0)
