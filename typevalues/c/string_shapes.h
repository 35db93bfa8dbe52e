// Builds strings of either width. A `unit` is the size of one character: 1 or sizeof(wchar_t).
#pragma once

#include <stddef.h>

#include "text.h"
#include "wide_text.h"

static inline void set_unit(void* text, size_t index, long code, size_t unit) {
  if (unit == 1) {
    ((char*)text)[index] = (char)code;
  } else {
    ((wchar_t*)text)[index] = (wchar_t)code;
  }
}

static inline void* alphabet(size_t length, size_t unit) {
  void* text = guarded((length + 1) * unit);
  if (unit != 1) return wide_fill_with(text, L"abcdefghijklmnopqrstuvwxyz", length);
  fill_with(text, "abcdefghijklmnopqrstuvwxyz", length);
  return text;
}

static inline void* marked_alphabet(size_t length, size_t unit) {
  void* text = alphabet(length, unit);
  set_unit(text, length - 1, 0xe9, unit);
  return text;
}

static inline void* capitals(size_t length, size_t unit) {
  void* text = guarded((length + 1) * unit);
  for (size_t i = 0; i < length; i++) set_unit(text, i, 'A' + (long)(i % 26), unit);
  return text;
}

// No character is 0, and none recurs within 255 places.
static inline void* numbered_units(size_t length, size_t unit) {
  char* text = guarded((length + 1) * unit);
  for (size_t i = 0; i < length && i < 255; i++) set_unit(text, i, (long)i + 1, unit);
  for (size_t i = 255; i < length; i += 255) {
    memcpy(text + i * unit, text, (length - i < 255 ? length - i : 255) * unit);
  }
  return text;
}

static inline void* every_byte(size_t unit) { return numbered_units(255, unit); }

static inline bool is_ascii_text(const char* text, size_t length) {
  for (size_t i = 0; i < length; i++) {
    if ((unsigned char)text[i] > 0x7f) return false;
  }
  return true;
}

static inline void* spelled(const char* text, size_t unit) {
  return unit == 1 ? (void*)text_of(text) : (void*)wide_copy_of(text);
}

static inline void* spelled_without_end(const char* text, size_t unit) {
  return copy_of(spelled(text, unit), strlen(text) * unit);
}

static inline bool has_terminator(const void* text, size_t size, size_t unit) {
  return (unit == 1 ? strnlen(text, size) : wide_length_within(text, size / unit)) < size / unit;
}

static inline char* between(const char* before, const char* core, const char* after) {
  return nested(before, core, after, 1);
}
