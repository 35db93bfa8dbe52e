// Conversion descriptors and their input.
#pragma once

#include <iconv.h>

#include "memory.h"

enum codeset { CODESET_ASCII = 1, CODESET_LATIN_1, CODESET_UTF_8, CODESET_UTF_16BE, CODESET_UTF_32LE };

// The descriptors stay open, so that what they loaded stays too.
static inline int load_codesets(const char* names) {
  int loaded = 0;
  for (size_t length; *names != 0; names += length + (names[length] != 0)) {
    char name[32] = "";
    memcpy(name, names, length = strcspn(names, " "));
    loaded += iconv_open(name, "UTF-8") != (iconv_t)-1;
    loaded += iconv_open("UTF-8", name) != (iconv_t)-1;
  }
  return loaded;
}

static inline iconv_t converter(const char* to, const char* from) {
  iconv_t made = iconv_open(to, from);
  require(made != (iconv_t)-1);
  return made;
}

size_t coded_size;

static inline char* coded(const void* bytes, size_t size) {
  coded_size = size;
  return copy_of(bytes, size);
}

#define LITERAL_BYTES(literal) coded(literal, sizeof(literal) - 1)
