// A wrapper's settings and its lines of output. All of it keeps errno, and what writes is async-signal-safe.
#pragma once

#include <stddef.h>

#include "wrapper.h"

struct rb_line {
  char text[512];  // What does not fit is dropped.
  size_t size;
};

RB_HIDDEN void rb_begin_line(struct rb_line* line);  // With "robust SUBCOMMAND: PROGRAM: ".
RB_HIDDEN void rb_add(struct rb_line* line, const char* text);
RB_HIDDEN void rb_add_number(struct rb_line* line, unsigned long number, unsigned base);
RB_HIDDEN void rb_write_line(struct rb_line* line);

struct rb_word {
  const char* word;
  unsigned bits;
};

struct rb_settings {
  const char* subcommand;
  const char* variable;      // It lists words, with commas.
  const char* log_variable;  // It names the file to append to, in place of stderr.
  struct rb_word words[4];   // The last is null.
};
extern RB_HIDDEN const struct rb_settings rb_settings;  // Each kind of wrapper defines it.

// The bits of the words that were given. Call it once.
RB_HIDDEN unsigned rb_read_settings(void);
