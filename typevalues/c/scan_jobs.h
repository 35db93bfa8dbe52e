// An input and a format for the scanf family, with the known answer.
#pragma once

#include <wchar.h>

#include "memory.h"
#include "stream_model.h"
#include "text.h"
#include "wide_text.h"

enum scanned_as { NOT_STORED, STORED_AS_IS, STORED_ALLOCATED, STORED_ANYHOW };

struct scanned_item {
  enum scanned_as how;
  const void* answer;
  size_t size;
  void* target;  // No larger than the answer, so that a longer store meets the guard page.
};

struct scan_job {
  const char *input, *format;
  const wchar_t *wide_input, *wide_format;
  int result;
  long consumed;
  struct scanned_item items[3];
};

const char* scan_input;

static inline struct scanned_item scanned(enum scanned_as how, const void* answer, size_t size) {
  return (struct scanned_item){how, answer, size, unwritten(how == STORED_ALLOCATED ? sizeof(char*) : size)};
}

#define STORES(type, value) scanned(STORED_AS_IS, OBJECT(type, value), sizeof(type))

#define STORES_TEXT(literal) scanned(STORED_AS_IS, literal, sizeof(literal))

static inline struct scanned_item stores_bytes(const char* bytes) {
  return scanned(STORED_AS_IS, bytes, strlen(bytes));
}

static inline struct scanned_item stores_new(const char* text) {
  return scanned(STORED_ALLOCATED, text, strlen(text) + 1);
}

static inline struct scanned_item stores_nothing(void) { return scanned(NOT_STORED, NULL, 16); }

static inline struct scanned_item stores_anything(void) { return scanned(STORED_ANYHOW, NULL, 16); }

static inline struct scan_job* scan_job_of(const char* input, const char* format, struct scan_job job) {
  job.input = scan_input = text_of(input);
  job.format = text_of(format);
  job.wide_input = wide_copy_of(input);
  job.wide_format = wide_copy_of(format);
  return copy_of(&job, sizeof job);
}

#define SCANS(input, format, returns, consumes, ...) \
  scan_job_of(input, format,                         \
              (struct scan_job){.result = (returns), .consumed = (consumes), .items = {__VA_ARGS__}})

static inline struct scan_job* scans_from(const void* input, const void* format) {
  return OBJECT(struct scan_job, .input = input, .format = format, .wide_input = input,
                .wide_format = format);
}

// Calls `function` with the arguments given, and then with the job's targets.
#define SCAN(job, function, ...) \
  function(__VA_ARGS__, (job)->items[0].target, (job)->items[1].target, (job)->items[2].target)

// The input of the job that was built before this stream.
static inline const char* input_to_scan(void) { return scan_input != NULL ? scan_input : "unscanned"; }

// Pushes back the first byte of the input, where the file has another.
static inline FILE* scanned_after_pushback(void) {
  char* altered = text_of(input_to_scan());
  if (*altered == '\0') return stream_over("r", altered);
  *altered = '?';
  return pushed_back(has_read(stream_over("r", altered), 1), (unsigned char)*input_to_scan());
}

// The first two bytes of the input end a block of the file.
static inline FILE* scanned_across_blocks(void) {
  return moved_to(stream_over("r", nested("??", input_to_scan(), "", 2047)), 4094);
}
