#include "formats.h"

#include <stdio.h>
#include <wchar.h>

struct reader {
  const char* next;
  size_t unit;
  va_list arguments;
};

static int peek(const struct reader* reader) {
  return reader->unit == 1 ? *reader->next : (int)*(const wchar_t*)reader->next;
}

static bool take_one_of(struct reader* reader, const char* letters) {
  const int letter = peek(reader);
  for (; *letters != '\0'; letters++) {
    if (*letters != letter) continue;
    reader->next += reader->unit;
    return true;
  }
  return false;
}

static long take_number(struct reader* reader) {
  if (take_one_of(reader, "*"))
    return peek(reader) >= '0' && peek(reader) <= '9' ? 0 : va_arg(reader->arguments, int);
  long number = 0;
  for (; peek(reader) >= '0' && peek(reader) <= '9'; reader->next += reader->unit) {
    if (number < INT32_MAX) number = number * 10 + (peek(reader) - '0');
  }
  return number;
}

enum finding { FINE, FAULTS, CANNOT_TELL };

// glibc and musl print a null string as "(null)". A precision counts what is written, so where that is in
// other units than the string's, only the first is sure to be read.
static enum finding check_string(struct reader* reader, size_t unit, long precision) {
  const void* text = va_arg(reader->arguments, const void*);
  const size_t limit = precision < 0                          ? SIZE_MAX
                       : unit > reader->unit && precision > 0 ? 1
                                                              : (size_t)precision;
  return text && rb_runs_out(text, unit, 0, limit) ? FAULTS : FINE;
}

// Numbered arguments and conversions that a program has registered end the walk.
static enum finding check_printing(struct reader* reader) {
  while (take_one_of(reader, "-+ #0'I")) continue;
  take_number(reader);
  const long precision = take_one_of(reader, ".") ? take_number(reader) : -1;
  int longs = 0;
  while (take_one_of(reader, "h")) continue;
  while (take_one_of(reader, "ljzZt")) longs++;
  if (take_one_of(reader, "Lq")) longs = 2;
  if (take_one_of(reader, "s")) return check_string(reader, longs > 0 ? sizeof(wchar_t) : 1, precision);
  // NOLINTNEXTLINE(bugprone-branch-clone): the types differ.
  if (take_one_of(reader, "diuxXocpC")) {
    (void)va_arg(reader->arguments, long);
  } else if (longs < 2 && take_one_of(reader, "fgeaFGEA")) {
    (void)va_arg(reader->arguments, double);
  } else if (take_one_of(reader, "fgeaFGEA")) {
    (void)va_arg(reader->arguments, long double);
  } else if (take_one_of(reader, "S")) {
    return check_string(reader, sizeof(wchar_t), precision);
  } else if (take_one_of(reader, "n")) {
    return WRITABLE(va_arg(reader->arguments, void*), 1) ? FINE : FAULTS;
  } else if (!take_one_of(reader, "%m")) {
    return CANNOT_TELL;
  }
  return FINE;
}

static enum finding check_scanning(struct reader* reader) {
  if (take_one_of(reader, "%")) return FINE;
  const bool stores = !take_one_of(reader, "*");
  while (take_one_of(reader, "0123456789mhljztLq")) continue;
  if (take_one_of(reader, "[")) {
    take_one_of(reader, "^");
    take_one_of(reader, "]");
    for (; !take_one_of(reader, "]"); reader->next += reader->unit) {
      if (peek(reader) == 0) return CANNOT_TELL;
    }
  } else if (!take_one_of(reader, "diouxXfegFEGscpnSC")) {
    return CANNOT_TELL;
  }
  return !stores || WRITABLE(va_arg(reader->arguments, void*), 1) ? FINE : FAULTS;
}

static bool faults(const void* format, size_t unit, va_list arguments,
                   enum finding (*check)(struct reader*)) {
  if (rb_runs_out(format, unit, 0, SIZE_MAX)) return true;
  struct reader reader = {format, unit};
  va_copy(reader.arguments, arguments);
  enum finding found = FINE;
  for (int letter; found == FINE && (letter = peek(&reader)) != 0;) {
    reader.next += unit;
    if (letter == '%') found = check(&reader);
  }
  va_end(reader.arguments);
  return found == FAULTS;
}

bool rb_print_faults(const void* format, size_t unit, va_list arguments) {
  return faults(format, unit, arguments, check_printing);
}

bool rb_scan_faults(const void* format, size_t unit, va_list arguments) {
  return faults(format, unit, arguments, check_scanning);
}

size_t rb_printed_length(const char* format, va_list arguments) {
  if (rb_print_faults(format, 1, arguments)) return 0;
  const int error = errno;
  va_list copy;
  va_copy(copy, arguments);
  const int length = vsnprintf(NULL, 0, format, copy);
  va_end(copy);
  errno = error;
  return length < 0 ? 0 : (size_t)length;
}
