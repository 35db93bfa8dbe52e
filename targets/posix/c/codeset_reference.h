// The four variables that iconv moves, and a plain conversion between the codesets of Unicode.
#pragma once

#include "../../../typevalues/c/codesets.h"
#include "multibyte_reference.h"

struct iconv_variables {
  char *in, *out;
  size_t in_left, out_left;
  size_t beyond;  // Shows a write past the last.
} iconv_variables;

static inline char** iconv_input(const char* in, char* out, size_t room) {
  iconv_variables = (struct iconv_variables){(char*)in, out, coded_size, room, 0};
  return &iconv_variables.in;
}

#define ICONV_ARGUMENTS(input, output, room) \
  iconv_input(input, output, room), &iconv_variables.in_left, &iconv_variables.out, &iconv_variables.out_left

static inline bool iconv_moved(const char* in, size_t taken, const char* out, size_t room, size_t given) {
  return iconv_variables.in == in + taken && iconv_variables.in_left == coded_size - taken &&
         iconv_variables.out == out + given && iconv_variables.out_left == room - given &&
         iconv_variables.beyond == 0;
}

static inline bool iconv_moved_in_step(const char* in, const char* out, size_t room) {
  size_t taken = coded_size - iconv_variables.in_left, given = room - iconv_variables.out_left;
  return taken <= coded_size && given <= room && iconv_moved(in, taken, out, room, given);
}

static inline size_t iconv_input_left(void) { return iconv_variables.in_left; }

static inline struct decoded decoded_from(int codeset, const char* text, size_t left) {
  const unsigned char* bytes = (const unsigned char*)text;
  if (codeset == CODESET_ASCII && *bytes > 0x7f) return (struct decoded){STOP_INVALID, 0, 0};
  if (codeset < CODESET_UTF_16BE) return decoded("", text, left, codeset == CODESET_UTF_8);
  size_t size = codeset == CODESET_UTF_32LE || (*bytes & 0xfc) == 0xd8 ? 4 : 2;
  if (left < size) return (struct decoded){STOP_CUT, 0, 0};
  uint32_t code = (uint32_t)bytes[0] << 8 | bytes[1];
  if (codeset == CODESET_UTF_32LE) {
    code = (uint32_t)bytes[3] << 24 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[1] << 8 | bytes[0];
  } else if (size == 4 && (bytes[2] & 0xfc) == 0xdc) {
    code = 0x10000 + ((code & 0x3ff) << 10 | (bytes[2] & 3U) << 8 | bytes[3]);
  }
  return (struct decoded){is_unicode(code) ? STOP_NONE : STOP_INVALID, size, code};
}

// 0 if the codeset lacks the character.
static inline size_t put_in_codeset(int codeset, char* into, uint32_t code) {
  if (codeset == CODESET_UTF_8) return put_utf8(into, code);
  if (codeset == CODESET_UTF_16BE) {
    uint32_t units = first_utf16_unit(code) << 16 | 0xdc00 | (code & 0x3ff);
    for (int i = 0; i < 4; i++) into[i] = (char)(units >> (24 - 8 * i));
    return code < 0x10000 ? 2 : 4;
  }
  for (int i = 0; i < 4; i++) into[i] = (char)(code >> 8 * i);
  return codeset == CODESET_UTF_32LE ? 4 : code < (codeset == CODESET_ASCII ? 0x80 : 0x100);
}

// STOP_LIMIT is a character that the target lacks.
static inline struct progress transcoding(const char* out, const char* in, size_t room, int from, int to) {
  struct progress so_far = {.stop = STOP_END, .stored = true};
  while (so_far.taken < coded_size) {
    char bytes[4];
    struct decoded next = decoded_from(from, in + so_far.taken, coded_size - so_far.taken);
    size_t size = next.stop == STOP_NONE ? put_in_codeset(to, bytes, next.code) : 0;
    if (size == 0 || size > room - so_far.given) {
      so_far.stop = next.stop != STOP_NONE ? next.stop : size == 0 ? STOP_LIMIT : STOP_FULL;
      break;
    }
    if (out) so_far.stored &= same_bytes(out + so_far.given, bytes, size);
    so_far.taken += next.size;
    so_far.given += size;
  }
  return so_far;
}

static inline int transcoding_stop(const char* in, size_t room, int from, int to) {
  return transcoding(NULL, in, room, from, to).stop;
}

static inline size_t transcoding_gives(const char* in, size_t room, int from, int to) {
  return transcoding(NULL, in, room, from, to).given;
}

static inline bool is_transcoded(const char* out, const char* in, size_t room, int from, int to) {
  struct progress wanted = transcoding(out, in, room, from, to);
  return wanted.stored && iconv_moved(in, wanted.taken, out, room, wanted.given);
}

static inline bool converts_a_letter(iconv_t descriptor) {
  char *in = "z", letter = 0, *out = &letter;
  return iconv(descriptor, &in, &(size_t){1}, &out, &(size_t){1}) == 0 && letter == 'z';
}
