#include "observer.h"

#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "pages.h"

enum { ONLY_FAULTS = 1 };
enum { POINTER_CLASS = 5, REAL_CLASS = 8, LONGEST_TEXT = 32 };

const struct rb_settings rb_settings = {
    "observe", "ROBUST_OBSERVE", "ROBUST_OBSERVE_LOG", {{"faults", ONLY_FAULTS}}};

static unsigned mode;
static struct counts {
  unsigned long calls;
  unsigned long faults[3];  // By party.
} counts;

static void count_anew(void) { counts = (struct counts){0}; }

__attribute__((constructor(101))) static void settle_mode(void) {
  mode = rb_read_settings();
  pthread_atfork(NULL, NULL, count_anew);
}

static void add_text(struct rb_line* line, const char* text) {
  const struct rb_search found = rb_search(text, 1, 0, LONGEST_TEXT);
  rb_add(line, "\"");
  for (size_t i = 0; i < found.count; i++) {
    const unsigned char byte = (unsigned char)text[i];
    if (byte == '"' || byte == '\\') rb_add(line, "\\");
    if (byte >= ' ' && byte <= '~') {
      rb_add(line, (char[]){(char)byte, '\0'});
    } else {
      rb_add(line, byte < 0x10 ? "\\x0" : "\\x");
      rb_add_number(line, byte, 16);
    }
  }
  rb_add(line, found.count == LONGEST_TEXT || found.ran_out ? "\"..." : "\"");
}

static void add_pointer(struct rb_line* line, const void* pointer) {
  rb_add(line, pointer ? "0x" : "NULL");
  if (pointer) rb_add_number(line, (uintptr_t)pointer, 16);
}

static void add_real(struct rb_line* line, const struct rb_value* value) {
  const long double real = value->size == sizeof(float)    ? *(const float*)value->place
                           : value->size == sizeof(double) ? *(const double*)value->place
                                                           : *(const long double*)value->place;
  char text[40];
  snprintf(text, sizeof text, "%.17Lg", real);
  rb_add(line, text);
}

static void add_integer(struct rb_line* line, const struct rb_value* value) {
  unsigned long bits = 0;
  memcpy(&bits, value->place, value->size);  // Both architectures put the low bytes first.
  const unsigned spare = 64 - 8 * value->size;
  const long with_sign = (long)(bits << spare) >> spare;
  const bool is_negative = value->look == RB_SIGNED && with_sign < 0;
  if (is_negative) rb_add(line, "-");
  rb_add_number(line, is_negative ? -(unsigned long)with_sign : bits, 10);
}

static void add_value(struct rb_line* line, const struct rb_value* value, bool follows_pointers) {
  const int error = errno;
  if (value->type_class == POINTER_CLASS) {
    const char* pointer = *(const char* const*)value->place;
    const bool is_text = follows_pointers && value->look == RB_TEXT && READABLE(pointer, 1);
    is_text ? add_text(line, pointer) : add_pointer(line, pointer);
  } else if (value->type_class == REAL_CLASS) {
    add_real(line, value);
  } else if (value->type_class < POINTER_CLASS && value->size <= sizeof(long)) {
    add_integer(line, value);
  } else {
    rb_add(line, "{...}");
  }
  errno = error;
}

static void add_call(struct rb_line* line, const struct rb_call* call, bool follows_pointers) {
  rb_add(line, call->function);
  rb_add(line, "(");
  for (unsigned i = 0; i < call->count; i++) {
    if (i > 0) rb_add(line, ", ");
    add_value(line, &call->arguments[i], follows_pointers);
  }
  rb_add(line, call->variadic ? ", ...)" : ")");
}

void rb_enter(const struct rb_call* call, struct rb_line* line) {
  __atomic_fetch_add(&counts.calls, 1, __ATOMIC_RELAXED);
  if (mode & ONLY_FAULTS) return;
  rb_begin_line(line);
  add_call(line, call, true);
}

void rb_leave(struct rb_line* line, const struct rb_value* result, const char* error) {
  if (mode & ONLY_FAULTS) return;
  if (result) {
    rb_add(line, " = ");
    add_value(line, result, true);
  }
  if (error) {
    rb_add(line, ", ");
    rb_add(line, error);
  }
  rb_write_line(line);
}

// As addr2line takes it.
static void add_caller(struct rb_line* line, const void* caller) {
  const int error = errno;
  Dl_info found;
  if (dladdr(caller, &found) && found.dli_fname) {
    const char* slash = strrchr(found.dli_fname, '/');
    rb_add(line, slash ? slash + 1 : found.dli_fname);
    rb_add(line, "+0x");
    rb_add_number(line, (uintptr_t)caller - 1 - (uintptr_t)found.dli_fbase, 16);
  } else {
    add_pointer(line, caller);
  }
  errno = error;
}

void rb_blame(enum rb_party party, const struct rb_call* call, const char* clause, const void** last_caller) {
  __atomic_fetch_add(&counts.faults[party], 1, __ATOMIC_RELAXED);
  if (party == RB_NOBODY && (mode & ONLY_FAULTS)) return;
  if (__atomic_exchange_n(last_caller, call->caller, __ATOMIC_RELAXED) == call->caller) return;
  struct rb_line line;
  rb_begin_line(&line);
  static const char* const titles[] = {"application's fault: ", "component's fault: ", "perhaps undefined: "};
  rb_add(&line, titles[party]);
  add_call(&line, call, party != RB_COMPONENT);
  rb_add(&line, " from ");
  add_caller(&line, call->caller);
  rb_add(&line, ": ");
  rb_add(&line, clause);
  rb_write_line(&line);
}

__attribute__((destructor)) static void write_counts(void) {
  if (counts.calls == 0) return;
  struct rb_line line;
  rb_begin_line(&line);
  rb_add(&line, "calls: ");
  rb_add_number(&line, counts.calls, 10);
  rb_add(&line, ", faults of the application: ");
  rb_add_number(&line, counts.faults[RB_APPLICATION], 10);
  rb_add(&line, ", of the component: ");
  rb_add_number(&line, counts.faults[RB_COMPONENT], 10);
  rb_write_line(&line);
}
