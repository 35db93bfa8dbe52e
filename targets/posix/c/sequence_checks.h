// What the steps of the built-in machines set up and look at.
#pragma once

#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wchar.h>

#include "../../../typevalues/c/files.h"
#include "stream_effects.h"

static inline bool are_bytes(const void* actual, const char* due, long size) {
  return memcmp(actual, due, (size_t)size) == 0;
}

// Makes the file, and gives a descriptor that can read and write it.
static inline int file_of(const char* name, const char* bytes, long size) {
  const int fd = open(name, O_RDWR | O_CREAT | O_EXCL, 0644);
  require(fd >= 0 && write(fd, bytes, (size_t)size) == size);
  return fd;
}

static inline bool file_is(int fd, const char* bytes, long size) {
  char actual[size + 1];
  return pread(fd, actual, sizeof actual, 0) == size && are_bytes(actual, bytes, size);
}

static inline long offset_under(FILE* stream) { return offset_of(fileno(stream)); }

static inline bool has_end_flag(FILE* stream) { return feof(stream) != 0; }

static inline bool has_error_flag(FILE* stream) { return ferror(stream) != 0; }

// Whether these bytes are the character's UTF-8.
static inline bool is_spelled(long character, const char* bytes, long size) {
  char own[4];
  return encode_utf8(own, (uint32_t)character) == size && are_bytes(own, bytes, size);
}

static inline bool are_spelled(const wchar_t* string, const char* bytes, long size) {
  for (char own[4]; *string != 0; string++) {
    const long width = encode_utf8(own, (uint32_t)*string);
    if (width > size || !are_bytes(own, bytes, width)) return false;
    bytes += width, size -= width;
  }
  return size == 0;
}

// Whether an array of bytes, or of wide characters, starts with these values.
static inline bool are_units(const void* array, int width, const char* due, long count) {
  if (width == 1) return are_bytes(array, due, count);
  while (count > 0 && ((const wchar_t*)array)[count - 1] == (unsigned char)due[count - 1]) count--;
  return count == 0;
}

static inline void fill_array(char* array, size_t room, const char* bytes, long size) {
  memcpy(memset(array, '?', room), bytes, (size_t)size);
}

// The letter is 'r' for a shared lock, 'w' for an exclusive one and '-' for none.
static inline struct flock* lock_of_bytes(int letter, long start, long count) {
  static struct flock request;
  const short type = (short)(letter == 'r' ? F_RDLCK : letter == 'w' ? F_WRLCK : F_UNLCK);
  request = (struct flock){.l_type = type, .l_whence = SEEK_SET, .l_start = start, .l_len = count};
  return &request;
}

static inline int lock_letter_at(int fd, long byte) {
  struct flock* asked = lock_of_bytes('w', byte, 1);
  require(fcntl(fd, F_OFD_GETLK, asked) == 0);
  return asked->l_type == F_RDLCK ? 'r' : asked->l_type == F_WRLCK ? 'w' : '-';
}

// -1 for none, 0 and 1 for dot and dot-dot, 2 for "a", and so on.
static inline int number_of_entry(const struct dirent* entry) {
  if (entry == NULL) return -1;
  const char* name = entry->d_name;
  return name[0] == '.' ? name[1] == '.' : name[1] == '\0' ? name[0] - 'a' + 2 : INT_MAX;
}

static inline bool is_first_of(const int* items, long index) {
  for (long i = 0; i < index; i++) {
    if (items[i] == items[index]) return false;
  }
  return true;
}

static inline int descriptor_of_folder(DIR* folder) { return dirfd(folder); }

// The letter is 'f' for a file with so many links, 'd' for a directory and '-' for nothing.
static inline bool entry_is(const char* name, int letter, long links) {
  struct stat status;
  if (lstat(name, &status) != 0) return letter == '-';
  return S_ISDIR(status.st_mode) ? letter == 'd' : letter == 'f' && (long)status.st_nlink == links;
}
