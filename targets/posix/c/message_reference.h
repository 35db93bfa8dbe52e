// The wording of a message is the library's own, so each is held against another way to get it.
#pragma once

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "comparison.h"

char error_message_text[1024];

static inline const char* error_message(int number) {
  int before = errno;
  errno = number;
  snprintf(error_message_text, sizeof error_message_text, "%m");
  errno = before;
  return error_message_text;
}

// With _GNU_SOURCE, glibc gives the name to a function of its own, and the standard's has another.
static inline int standard_strerror_r(int number, char* into, size_t size) {
#ifdef __GLIBC__
  extern int __xpg_strerror_r(int, char*, size_t);
  return __xpg_strerror_r(number, into, size);
#else
  return strerror_r(number, into, size);
#endif
}

static inline bool is_what_psignal_prints(const char* message, int number) {
  char printed[256];
  int file = memfd_create("psignal", 0);
  require(file >= 0 && dup2(file, STDERR_FILENO) >= 0);
  psignal(number, NULL);
  size_t length = strlen(message);
  return pread(file, printed, sizeof printed, 0) == (ssize_t)length + 1 &&
         same_bytes(printed, message, length);
}
