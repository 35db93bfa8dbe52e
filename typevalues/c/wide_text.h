// Builds and measures wide strings, without the wide functions of the library under test.
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "memory.h"

static inline size_t wide_length_within(const wchar_t* text, size_t limit) {
  size_t length = 0;
  while (length < limit && text[length] != 0) length++;
  return length;
}

static inline size_t wide_length(const wchar_t* text) { return wide_length_within(text, SIZE_MAX); }

static inline bool is_unicode(uint32_t code) { return code < 0xd800 || (code > 0xdfff && code <= 0x10ffff); }

static inline bool all_unicode(const wchar_t* text, size_t length) {
  for (size_t i = 0; i < length; i++) {
    if (!is_unicode((uint32_t)text[i])) return false;
  }
  return true;
}

static inline bool all_wide_below(const wchar_t* text, size_t length, uint32_t bound) {
  for (size_t i = 0; i < length; i++) {
    if ((uint32_t)text[i] >= bound) return false;
  }
  return true;
}

static inline wchar_t* wide_of(const wchar_t* literal) {
  return copy_of(literal, (wide_length(literal) + 1) * sizeof(wchar_t));
}

// One wide character for each byte.
static inline wchar_t* wide_copy_of(const char* text) {
  size_t length = strlen(text);
  wchar_t* wide = guarded((length + 1) * sizeof(wchar_t));
  for (size_t i = 0; i < length; i++) wide[i] = (unsigned char)text[i];
  return wide;
}

// Fills `count` wide characters with `pattern` over and over.
static inline wchar_t* wide_fill_with(wchar_t* into, const wchar_t* pattern, size_t count) {
  size_t done = wide_length_within(pattern, count);
  memcpy(into, pattern, done * sizeof(wchar_t));
  for (; done < count; done *= 2) {
    memcpy(into + done, into, (done < count - done ? done : count - done) * sizeof(wchar_t));
  }
  return into;
}

static inline wchar_t* wide_repeated(const wchar_t* part, size_t times) {
  size_t length = wide_length(part) * times;
  return wide_fill_with(guarded((length + 1) * sizeof(wchar_t)), part, length);
}

// Letters, with no terminator.
static inline wchar_t* wide_letters(size_t count) {
  return wide_fill_with(guarded(count * sizeof(wchar_t)), L"abcdefghijklmnopqrstuvwxyz", count);
}

// A wide string at the start of a buffer of `count` wide characters.
static inline wchar_t* wide_with_room(const wchar_t* literal, size_t count) {
  return memcpy(unwritten(count * sizeof(wchar_t)), literal, (wide_length(literal) + 1) * sizeof(wchar_t));
}
