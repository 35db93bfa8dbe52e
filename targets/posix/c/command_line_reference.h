// Plain references for options, suboptions and the parts of a path.
#pragma once

#include <unistd.h>

#include "string_reference.h"

static inline int argument_count(char* const* arguments) {
  int count = 0;
  while (arguments[count] != NULL) count++;
  return count;
}

// `index` is 0 after a missing argument, where libraries differ. `fault` is the letter for optopt.
struct option_step {
  int result, index, fault;
  const char* argument;
};

// What the last of so many calls gives. Calls after the end change nothing.
static inline struct option_step option_step(char* const* arguments, const char* letters, int calls) {
  letters += *letters == '+';
  struct option_step step = {.index = 1};
  for (const char* next = ""; calls-- > 0 && step.result != -1 && step.index != 0;) {
    const char* word = arguments[step.index];
    if (*next == 0 && (word == NULL || word[0] != '-' || word[1] == 0))
      return (struct option_step){-1, step.index, 0, NULL};
    if (*next == 0 && same_text(word, "--")) return (struct option_step){-1, step.index + 1, 0, NULL};
    if (*next == 0) next = word + 1;
    int letter = (unsigned char)*next++;
    long known = letter == ':' ? -1 : first_index(letters, strlen(letters), letter, 1);
    step = (struct option_step){known < 0 ? '?' : letter, step.index, known < 0 ? letter : 0, NULL};
    if (known >= 0 && letters[known + 1] == ':') {
      step.argument = *next != 0 ? next : arguments[++step.index];
      if (step.argument == NULL) return (struct option_step){*letters == ':' ? ':' : '?', 0, letter, NULL};
      next = "";
    }
    step.index += *next == 0;
  }
  return step;
}

static inline int option_result(char* const* arguments, const char* letters, int calls) {
  return option_step(arguments, letters, calls).result;
}

static inline bool option_ends_parsing(char* const* arguments, const char* letters, int calls) {
  struct option_step step = option_step(arguments, letters, calls);
  return step.result == -1 || step.index == 0;
}

static inline bool option_looks_past_operand(char* const* arguments, const char* letters, int calls) {
  struct option_step step = option_step(arguments, letters, calls);
  return *letters != '+' && step.result == -1 && arguments[step.index] != NULL &&
         *arguments[step.index] != '-';
}

static inline bool option_variables_agree(char* const* arguments, const char* letters, int calls) {
  struct option_step step = option_step(arguments, letters, calls);
  return (step.index == 0 || optind == step.index) && (step.fault == 0 || optopt == step.fault) &&
         (step.argument == NULL || optarg == step.argument);
}

static inline long length_before(const char* text, const char* stops) {
  return span_of(text, stops, false, 1);
}

static inline long suboption_index(const char* text, char* const* keys) {
  size_t length = (size_t)length_before(text, ",=");
  for (long i = 0; keys[i] != NULL; i++) {
    if (strlen(keys[i]) == length && same_bytes(keys[i], text, length)) return i;
  }
  return -1;
}

static inline size_t without_last_slashes(const char* path, size_t length) {
  while (length > 0 && path[length - 1] == '/') length--;
  return length;
}

static inline bool is_last_component(const char* name, const char* path) {
  if (path == NULL || *path == 0) return same_text(name, ".");
  size_t end = without_last_slashes(path, strlen(path)), start = (size_t)(last_index(path, end, '/', 1) + 1);
  if (end == 0) return same_text(name, "/") || (same_text(path, "//") && same_text(name, "//"));
  return strlen(name) == end - start && same_bytes(name, path + start, end - start);
}

// Whether redundant slashes are kept is unspecified.
static inline bool is_parent_path(const char* name, const char* path) {
  if (path == NULL) return same_text(name, ".");
  long slash = last_index(path, without_last_slashes(path, strlen(path)), '/', 1);
  if (slash < 0 && *path != '/') return same_text(name, ".");
  const char* end = path + without_last_slashes(path, (size_t)max(slash, 0));
  if (end == path) return *name == '/' && name[span_of(name, "/", true, 1)] == 0;
  for (; path < end; path++, name++) {
    if (*name != *path) return false;
    if (*path != '/') continue;
    path += span_of(path, "/", true, 1) - 1;
    name += span_of(name, "/", true, 1) - 1;
  }
  return name[span_of(name, "/", true, 1)] == 0;
}

static inline const char* saved_path(const char* path) { return path ? saved(path, strlen(path) + 1) : NULL; }
