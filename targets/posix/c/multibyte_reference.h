// Plain references for conversions between wide characters and UTF-8 (RFC 3629) or the POSIX locale's bytes.
#pragma once

#include <stdint.h>
#include <string.h>
#include <wchar.h>

#include "../../../typevalues/c/wide_text.h"
#include "comparison.h"

// Why a conversion stops. A hopeless sequence is cut short, but no bytes could complete it. Whether codes
// above U+10FFFF are characters is up to the library, and so are the wide codes of the POSIX locale's bytes
// above 0x7f.
enum stop {
  STOP_NONE,
  STOP_END,
  STOP_FULL,
  STOP_LIMIT,
  STOP_CUT,
  STOP_HOPELESS,
  STOP_INVALID,
  STOP_UNSPECIFIED
};

struct decoded {
  enum stop stop;
  size_t size;  // the bytes taken, not counting those that were pending
  uint32_t code;
};

static inline struct decoded decoded(const char* pending, const char* text, size_t limit, bool utf8) {
  size_t held = strlen(pending);
  if (held == 0 && limit == 0) return (struct decoded){STOP_CUT, 0, 0};
  uint32_t lead = (unsigned char)(held > 0 ? *pending : *text);
  if (lead < 0x80 || !utf8) return (struct decoded){STOP_NONE, 1, lead};
  if (lead < 0xc2 || lead > 0xfd) return (struct decoded){STOP_INVALID, 0, 0};
  if (lead > 0xf4) return (struct decoded){STOP_UNSPECIFIED, 0, 0};
  size_t length = lead < 0xe0 ? 2 : lead < 0xf0 ? 3 : 4;
  uint32_t code = lead & 0x7fU >> length;
  bool hopeless = false;
  for (size_t i = 1; i < length; i++) {
    if (i >= held && i - held >= limit)
      return (struct decoded){hopeless ? STOP_HOPELESS : STOP_CUT, limit, 0};
    uint32_t byte = (unsigned char)(i < held ? pending[i] : text[i - held]);
    if ((byte & 0xc0) != 0x80) return (struct decoded){STOP_INVALID, 0, 0};
    code = code << 6 | (byte & 0x3f);
    if (i > 1) continue;
    if (length == 4 && code > 0x10f) return (struct decoded){STOP_UNSPECIFIED, 0, 0};
    hopeless = length == 3 ? code < 0x20 || is_unicode(code << 6) == false : length == 4 && code < 0x10;
  }
  return (struct decoded){hopeless ? STOP_INVALID : STOP_NONE, length - held, code};
}

static inline int character_stop(const char* pending, const char* text, size_t limit, bool utf8) {
  return decoded(pending, text, limit, utf8).stop;
}

static inline size_t character_size(const char* pending, const char* text, size_t limit, bool utf8) {
  return decoded(pending, text, limit, utf8).size;
}

static inline uint32_t character_code(const char* pending, const char* text, size_t limit, bool utf8) {
  return decoded(pending, text, limit, utf8).code;
}

static inline uint32_t first_utf16_unit(uint32_t code) {
  return code < 0x10000 ? code : 0xd800 + ((code - 0x10000) >> 10);
}

static inline size_t utf8_size(uint32_t code) {
  return code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
}

static inline size_t put_utf8(char* into, uint32_t code) {
  size_t size = utf8_size(code);
  for (size_t i = size - 1; i > 0; i--, code >>= 6) into[i] = (char)(0x80 | (code & 0x3f));
  into[0] = (char)(size == 1 ? code : 0xff00 >> size | code);
  return size;
}

static inline bool holds_utf8(const char* bytes, uint32_t code) {
  char wanted[4];
  return same_bytes(bytes, wanted, put_utf8(wanted, code));
}

static inline enum stop encoding_stop_at(uint32_t code, bool utf8) {
  if (code < 0x80 || (utf8 && is_unicode(code))) return STOP_NONE;
  return code > INT32_MAX || (utf8 && code < 0x10000) ? STOP_INVALID : STOP_UNSPECIFIED;
}

// How far the conversion of a string gets, and whether `output`, if given, holds what it should.
struct progress {
  enum stop stop;
  size_t taken, given;
  bool stored;
};

static inline struct progress decoding(const wchar_t* output, const char* text, size_t limit, size_t room,
                                       bool utf8) {
  for (struct progress so_far = {.stored = true};; so_far.given++) {
    so_far.stop = so_far.given == room ? STOP_FULL : so_far.taken == limit ? STOP_LIMIT : STOP_NONE;
    if (so_far.stop != STOP_NONE) return so_far;
    struct decoded next = decoded("", text + so_far.taken, limit - so_far.taken, utf8);
    so_far.stop = next.stop == STOP_NONE && next.code == 0 ? STOP_END : next.stop;
    if (output && next.stop == STOP_NONE && (utf8 || next.code < 0x80)) {
      so_far.stored &= (uint32_t)output[so_far.given] == next.code;
    }
    if (so_far.stop != STOP_NONE) return so_far;
    so_far.taken += next.size;
  }
}

static inline struct progress encoding(const char* output, const wchar_t* text, size_t limit, size_t room,
                                       bool utf8) {
  for (struct progress so_far = {.stored = true};; so_far.taken++) {
    uint32_t code = so_far.taken == limit ? 0 : (uint32_t)text[so_far.taken];
    so_far.stop = so_far.taken == limit ? STOP_LIMIT : encoding_stop_at(code, utf8);
    // With no room left, a library may or may not look at the next character.
    if (so_far.stop == STOP_INVALID && so_far.given == room) so_far.stop = STOP_UNSPECIFIED;
    if (so_far.stop == STOP_NONE && utf8_size(code) > room - so_far.given) so_far.stop = STOP_FULL;
    if (so_far.stop != STOP_NONE) return so_far;
    if (output) so_far.stored &= holds_utf8(output + so_far.given, code);
    if (code == 0) return (struct progress){STOP_END, so_far.taken, so_far.given, so_far.stored};
    so_far.given += utf8_size(code);
  }
}

// `unit` is the size of a character of `text`, and so gives the direction.
static inline struct progress converting(const void* output, const void* text, size_t limit, size_t room,
                                         bool utf8, size_t unit) {
  return unit == 1 ? decoding(output, text, limit, room, utf8) : encoding(output, text, limit, room, utf8);
}

static inline int conversion_stop(const void* text, size_t limit, size_t room, bool utf8, size_t unit) {
  return converting(NULL, text, limit, room, utf8, unit).stop;
}

static inline size_t conversion_takes(const void* text, size_t limit, size_t room, bool utf8, size_t unit) {
  return converting(NULL, text, limit, room, utf8, unit).taken;
}

static inline size_t conversion_gives(const void* text, size_t limit, size_t room, bool utf8, size_t unit) {
  return converting(NULL, text, limit, room, utf8, unit).given;
}

static inline bool is_converted(const void* output, const void* text, size_t limit, size_t room, bool utf8,
                                size_t unit) {
  return converting(output, text, limit, room, utf8, unit).stored;
}

// The pointer that a call moves along its source, and a null one after it that shows an overrun.
const void* cursor_cells[2];

static inline void* cursor_at(const void* text) {
  cursor_cells[0] = text;
  return cursor_cells;
}

static inline const void* source_cursor(void) {
  return cursor_cells[1] == NULL ? cursor_cells[0] : cursor_cells;
}

static inline bool is_initial_state(const mbstate_t* state) { return mbsinit(state) != 0; }

static inline mbstate_t* state_holding(mbstate_t* state, const char* pending) {
  (void)mbrtowc(NULL, pending, strlen(pending), state);
  return state;
}

static inline bool is_code_of_a_byte(wint_t code, int byte) { return btowc(byte) == code; }
