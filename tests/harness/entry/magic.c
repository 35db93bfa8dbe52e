#include "magic.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static int* volatile nowhere;
// Through these, a compiler can neither inline a comparison nor unroll a loop.
static volatile size_t eight = 8, twelve = 12;

int by_bytes(const void* data, size_t size) {
  const volatile unsigned char* b = data;
  if (size < 8 || b[0] != 0x89 || b[1] != 'Q' || b[2] != 'z' || b[3] != 7) return 0;
  return b[4] == 0xd1 && b[5] == '~' && b[6] == 0x1a && b[7] == 0xb3 ? *nowhere : 0;
}

int by_loop(const void* data, size_t size) {
  static const unsigned char magic[] = {0xd0, 0xcf, 0x11, 0xe0, 0xa1, 0xb1, 0x1a, 0xe1};
  for (size_t i = 0; i < eight; i++) {
    if (i == size || ((const unsigned char*)data)[i] != magic[i]) return 0;
  }
  return *nowhere;
}

int by_word(const void* data, size_t size) {
  uint32_t word = 0;
  if (size >= sizeof word) memcpy(&word, data, sizeof word);
  return word == 0xfd2fb528 ? *nowhere : 0;
}

int by_long_word(const void* data, size_t size) {
  uint64_t word = 0;
  if (size >= sizeof word) memcpy(&word, data, sizeof word);
  return word == 0x9ae16a3b2f90404f ? *nowhere : 0;
}

int by_memcmp(const void* data, size_t size) {
  return size >= 12 && memcmp(data, "\x8b\0K\xe7\x01 qq \xf4\r\n", twelve) == 0 ? *nowhere : 0;
}

int by_inline_memcmp(const void* data, size_t size) {
  return size >= 13 && memcmp(data, "\xabKTX 20\xbb\r\n\x1a\nv", 13) == 0 ? *nowhere : 0;
}

int by_strncmp(const char* text) { return strncmp(text, "#!quux/v2; ok", 13) == 0 ? *nowhere : 0; }

int by_all(const void* data, size_t size) {
  const char* bytes = data;
  uint32_t version = 0;
  uint64_t key = 0;
  if (size < 22 || memcmp(bytes, "ZORKFILE", eight) != 0) return 0;
  memcpy(&version, bytes + 8, sizeof version);
  if (version != 0x7c01feed || ((const volatile char*)bytes)[12] != '{') return 0;
  memcpy(&key, bytes + 13, sizeof key);
  return key == 0xc3a5c85c97cb3127 && ((const volatile char*)bytes)[21] == '}' ? *nowhere : 0;
}

struct parser {
  int records;
};

struct parser* parser_new(void) { return calloc(1, sizeof(struct parser)); }

#ifndef FIXED
__attribute__((noinline)) static int read_header(void) { return *nowhere + 1; }

__attribute__((noinline)) static int read_trailer(void) { return *nowhere + 2; }
#endif

int parser_feed(struct parser* parser, const void* data, size_t size) {
  parser->records++;
  if (size < 8) return 0;
#ifndef FIXED
  if (memcmp(data, "<header>", eight) == 0) return read_header() + 1;
  if (memcmp(data, "<ending>", eight) == 0) return read_trailer() + 1;
  if (memcmp(data, "<giveup>", eight) == 0) abort();
  if (memcmp(data, "<toofar>", eight) == 0) return (int)size + 1;
#endif
  return (int)size;
}

int sum_of(const void* data, size_t size) {
  unsigned char sum = 0;
  for (size_t i = 0; i < size; i++) sum += ((const volatile unsigned char*)data)[i];
  return sum;
}

int copy_name(const char* text) {
  if (strncmp(text, "name=", 5) != 0) return 0;
  volatile char* copy = malloc(8);
  for (size_t i = 0; i < 9 && text[i] != '\0'; i++) copy[i] = text[i];
  free((void*)copy);
  return 0;
}

int skip_blanks(const char* text) {
  const volatile char* next = text;
  while (*next == ' ' || (*next == '%' && next[1] == '%')) next += *next == ' ';
  return 0;
}

int counts_its_calls(const char* text) {
  static int calls;
  return ++calls > 1000 ? *nowhere : *text;
}
