// Compiled regular expressions, and words for the shell with what they expand to.
#pragma once

#include <fcntl.h>
#include <regex.h>
#include <wordexp.h>

#include "text.h"

static inline regex_t* compiled_regex(const char* pattern, int flags) {
  regex_t* compiled = guarded(sizeof *compiled);
  require(regcomp(compiled, pattern, flags) == 0);
  return compiled;
}

// `count` offsets are given, in pairs. A first one of -1 means no match.
struct regex_example {
  int flags;
  const char *pattern, *subject;
  size_t count;
  int offsets[8];
};

#define REGEX_EXAMPLE(flags, pattern, subject, ...)                                                 \
  OBJECT(struct regex_example, flags, pattern, subject, sizeof((int[]){__VA_ARGS__}) / sizeof(int), \
         {__VA_ARGS__})

const char* expected_fields;

static inline char* words_giving(const char* words, const char* fields) {
  expected_fields = fields;
  return text_of(words);
}

static inline char* words_with_files(const char* words, const char* fields) {
  require(close(open("w_b", O_CREAT | O_WRONLY, 0600)) == 0 &&
          close(open("w_a", O_CREAT | O_WRONLY, 0600)) == 0);
  return words_giving(words, fields);
}

static inline wordexp_t* fresh_word_list(void) {
  wordexp_t* list = unwritten(sizeof *list);
  list->we_offs = 2;
  return list;
}

static inline wordexp_t* used_word_list(int flags) {
  wordexp_t* list = fresh_word_list();
  require(wordexp("old", list, flags) == 0);
  return list;
}
