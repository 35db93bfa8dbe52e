// A format for the printf family, with its arguments and the known answer.
#pragma once

#include <stdarg.h>
#include <stdio.h>
#include <wchar.h>

#include "memory.h"
#include "text.h"
#include "wide_text.h"

enum print_shape {
  OF_INTS,
  OF_LONG,
  OF_DOUBLE,
  OF_LONG_DOUBLE,
  OF_POINTER,
  OF_INT_AND_POINTER,
  OF_EVERYTHING
};

struct print_job {
  const char* format;
  const wchar_t* wide_format;
  const char* answer;
  enum print_shape shape;
  int ints[3];
  long long integer;
  long double real;
  const void* pointer;
  size_t counter_size;  // Of the object at `pointer`, where %n must store `integer`.
};

static inline struct print_job* print_job_of(const char* format, const char* answer, struct print_job job) {
  job.format = text_of(format);
  job.wide_format = wide_copy_of(format);
  job.answer = answer;
  return copy_of(&job, sizeof job);
}

#define PRINTS_INTS(format, answer, ...) \
  print_job_of(format, answer, (struct print_job){.ints = {__VA_ARGS__}})

static inline struct print_job* prints(const char* format, const char* answer) {
  return PRINTS_INTS(format, answer, 0);
}

static inline struct print_job* prints_long(const char* format, const char* answer, long long integer) {
  return print_job_of(format, answer, (struct print_job){.shape = OF_LONG, .integer = integer});
}

static inline struct print_job* prints_double(const char* format, const char* answer, double real) {
  return print_job_of(format, answer, (struct print_job){.shape = OF_DOUBLE, .real = real});
}

static inline struct print_job* prints_long_double(const char* format, const char* answer, long double real) {
  return print_job_of(format, answer, (struct print_job){.shape = OF_LONG_DOUBLE, .real = real});
}

static inline struct print_job* prints_pointer(const char* format, const char* answer, const void* pointer) {
  return print_job_of(format, answer, (struct print_job){.shape = OF_POINTER, .pointer = pointer});
}

static inline struct print_job* prints_field(const char* format, const char* answer, int star,
                                             const void* pointer) {
  return print_job_of(format, answer,
                      (struct print_job){.shape = OF_INT_AND_POINTER, .ints = {star}, .pointer = pointer});
}

// The arguments are those that PRINT lists: more of each kind than go in registers.
static inline struct print_job* prints_everything(const char* format, const char* answer) {
  return print_job_of(format, answer, (struct print_job){.shape = OF_EVERYTHING});
}

static inline struct print_job* prints_count(const char* format, const char* answer, size_t size,
                                             long count) {
  return print_job_of(
      format, answer,
      (struct print_job){
          .shape = OF_POINTER, .pointer = unwritten(size), .counter_size = size, .integer = count});
}

static inline struct print_job* prints_from(const void* bad_format) {
  return OBJECT(struct print_job, .format = bad_format, .wide_format = bad_format, .answer = "");
}

// Calls `function` with the arguments given, and then with the job's.
#define PRINT(job, function, ...)                                                                           \
  ((job)->shape == OF_INTS          ? function(__VA_ARGS__, (job)->ints[0], (job)->ints[1], (job)->ints[2]) \
   : (job)->shape == OF_LONG        ? function(__VA_ARGS__, (job)->integer)                                 \
   : (job)->shape == OF_DOUBLE      ? function(__VA_ARGS__, (double)(job)->real)                            \
   : (job)->shape == OF_LONG_DOUBLE ? function(__VA_ARGS__, (job)->real)                                    \
   : (job)->shape == OF_POINTER     ? function(__VA_ARGS__, (job)->pointer)                                 \
   : (job)->shape == OF_INT_AND_POINTER ? function(__VA_ARGS__, (job)->ints[0], (job)->pointer)             \
                                        : function(__VA_ARGS__, 1, "two", 3.5, 4L, 5.25L, 6, 7, 8, 9.0,     \
                                                   10.0, 11.0, 12.0, 13.0, 14.0, 15.0, 16.0))

// These hand their last arguments to `function` as a va_list. They differ in what comes before the format.
static inline int listed(void* function, const void* format, ...) {
  va_list rest;
  va_start(rest, format);
  int result = ((int (*)(const void*, va_list))function)(format, rest);
  va_end(rest);
  return result;
}

static inline int listed_after_pointer(void* function, const void* first, const void* format, ...) {
  va_list rest;
  va_start(rest, format);
  int result = ((int (*)(const void*, const void*, va_list))function)(first, format, rest);
  va_end(rest);
  return result;
}

static inline int listed_after_int(void* function, int first, const void* format, ...) {
  va_list rest;
  va_start(rest, format);
  int result = ((int (*)(int, const void*, va_list))function)(first, format, rest);
  va_end(rest);
  return result;
}

static inline int listed_after_buffer(void* function, void* buffer, size_t size, const void* format, ...) {
  va_list rest;
  va_start(rest, format);
  int result = ((int (*)(void*, size_t, const void*, va_list))function)(buffer, size, format, rest);
  va_end(rest);
  return result;
}

#define APPLY(function, ...) function(__VA_ARGS__)

static inline bool has_line_end(const char* text) { return strchr(text, '\n') != NULL; }

static inline size_t modifier_size(const char* modifier) {
  if (modifier[0] == 'h') return modifier[1] == 'h' ? sizeof(char) : sizeof(short);
  return modifier[0] == '\0' ? sizeof(int) : sizeof(long long);
}
