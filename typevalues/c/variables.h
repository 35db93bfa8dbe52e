// Builds the environment, and reads it without the library's help.
#pragma once

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "memory.h"

char* variable_list[8];

char variable_texts[8][16];

// A library may change the list and its strings in place, so they are no guarded objects.
static inline int use_variables(char* const* list) {
  for (size_t i = 0; (variable_list[i] = list[i]) != NULL; i++) {
    variable_list[i] = memcpy(variable_texts[i], list[i], strlen(list[i]) + 1);
  }
  environ = variable_list;
  return 0;
}

static inline int use_set_variables(int count) {
  use_variables((char*[]){NULL});
  for (int i = 0; i < count; i++) {
    require(setenv((char[]){(char)('A' + i % 26), (char)(i < 26 ? 0 : 'B'), 0}, "set", 1) == 0);
  }
  return 0;
}

static inline bool assigns_to(const char* entry, const char* name, size_t length) {
  return strnlen(entry, length) == length && memcmp(entry, name, length) == 0 && entry[length] == '=';
}

static inline const char* variable_value(const char* name, size_t length) {
  for (char** entry = environ; entry != NULL && *entry != NULL; entry++) {
    if (assigns_to(*entry, name, length)) return *entry + length + 1;
  }
  return NULL;
}

// The same for any order of the variables that do not have this name.
static inline uint64_t sum_of_other_variables(const char* name, size_t length) {
  uint64_t sum = 0;
  for (char** entry = environ; entry != NULL && *entry != NULL; entry++) {
    uint64_t hash = 1;
    for (const char* byte = *entry; *byte != 0; byte++) hash = hash * 33 + (unsigned char)*byte;
    if (!assigns_to(*entry, name, length)) sum += hash * hash;
  }
  return sum;
}
