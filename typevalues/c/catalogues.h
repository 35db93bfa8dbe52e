// Writes message catalogues for gettext and for catgets.
#pragma once

#include <arpa/inet.h>
#include <fcntl.h>
#include <libintl.h>
#include <nl_types.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "text.h"

// A file of `size` bytes at the most: a table, then strings.
static inline void write_catalogue(const char* path, const void* table, size_t table_size,
                                   const char* strings, size_t strings_size, size_t size) {
  char whole[512];
  memcpy(whole, table, table_size);
  memcpy(whole + table_size, strings, strings_size);
  if (size > table_size + strings_size) size = table_size + strings_size;
  int file = open(path, O_CREAT | O_WRONLY, 0600);
  require(file >= 0 && write(file, whole, size) == (ssize_t)size && close(file) == 0);
}

// A .mo file: a header, the length and place of three originals and of their translations, and the strings.
static inline int install_translations(size_t size, const char plural[static 5]) {
  char strings[] =
      "\0cat\0day\0days\0Katze\0Tag\0Tage\0"
      "Content-Type: text/plain; charset=UTF-8\nPlural-Forms: nplurals=2; plural=      ;\n";
  memcpy(strings + sizeof strings - 9, plural, strnlen(plural, 6));
  const uint32_t table[] = {0x950412de,          0,   3, 28, 52, 0, 0, 0, 76, 3, 77, 8, 81,
                            sizeof strings - 30, 105, 5, 90, 8,  96};
  require(mkdir("C.UTF-8", 0700) == 0 && mkdir("C.UTF-8/LC_MESSAGES", 0700) == 0);
  write_catalogue("C.UTF-8/LC_MESSAGES/messages.mo", table, sizeof table, strings, sizeof strings, size);
  require(bindtextdomain("messages", ".") != NULL);
  return 0;
}

static inline int bind_other_domain(void) {
  require(textdomain("other") != NULL && bindtextdomain("other", "/earlier") != NULL);
  (void)bind_textdomain_codeset("other", "UTF-8");
  return 0;
}

// The format is each library's own: glibc has a hash table in both byte orders, and musl has NetBSD's lists.
static inline char* catalogue_file(size_t size) {
#ifdef __GLIBC__
  uint32_t table[] = {0x960408de, 1, 2, 2, 1, 0, 2, 2, 4, 2, 1, 0, 2, 2, 4};
  for (size_t i = 9; i < 15; i++) table[i] = __builtin_bswap32(table[i]);
#else
  uint32_t table[] = {0xff88ff89, 1, 44, 12, 36, 1, 2, 0, 1, 4, 0, 2, 4, 4};
  for (size_t i = 0; i < 14; i++) table[i] = htonl(table[i]);
#endif
  write_catalogue("words.cat", table, sizeof table, "one\0two", 8, size);
  return text_of("./words.cat");
}

static inline char* searched_catalogue(void) {
  catalogue_file(SIZE_MAX);
  require(setenv("NLSPATH", "./absent/%N:./%N.cat", 1) == 0);
  return text_of("words");
}

static inline nl_catd open_catalogue(void) {
  nl_catd catalogue = catopen(catalogue_file(SIZE_MAX), 0);
  require(catalogue != (nl_catd)-1);
  return catalogue;
}
