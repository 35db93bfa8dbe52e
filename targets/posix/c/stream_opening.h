// Tries out streams that a call has just opened, positioned or locked.
#pragma once

#include <pthread.h>
#include <stdio.h>
#include <sys/wait.h>

#include "../../../typevalues/c/stream_arguments.h"
#include "stream_effects.h"

static inline int descriptor_of(FILE* stream) { return fileno(stream); }

static inline bool leads_to(FILE* stream, const fpos_t* place, long position) {
  snapshot_of(stream);
  return fseek(stream, position == 0 ? 1 : 0, SEEK_SET) == 0 && fsetpos(stream, place) == 0 &&
         ftell(stream) == position;
}

static inline bool keeps_what_it_is_given(FILE* stream) {
  snapshot_of(stream);
  return fputc('k', stream) == 'k' && fseek(stream, 0, SEEK_SET) == 0 && fgetc(stream) == 'k' &&
         fgetc(stream) == EOF;
}

static inline bool is_nameless(int descriptor) {
  return is_open(descriptor) && status_of(descriptor).st_nlink == 0;
}

static inline bool is_unused_name(const char* name) {
  return *name != '\0' && strnlen(name, L_tmpnam) < L_tmpnam && !is_unwritten(name, 1) && !entry_exists(name);
}

static inline bool is_terminal_name(const char* name) {
  return strnlen(name, L_ctermid) < L_ctermid && (*name == '\0' || *name == '/');
}

static inline long end_of_stream(FILE* stream) {
  return fseek(stream, 0, SEEK_END) == 0 ? ftell(stream) : -1;
}

// Writes one byte, which must land at `at`, with a terminator after it where that fits.
static inline bool writes_into_array(FILE* stream, const char* array, size_t at, size_t size) {
  if (fputc('#', stream) != '#' || fflush(stream) != 0 || array[at] != '#') return false;
  return at + 1 == size || array[at + 1] == '\0';
}

// Output, a gap and a step back: the size must follow the position.
static inline bool collects_output(FILE* stream, char* const* text, const size_t* size) {
  if (fflush(stream) != 0 || *size != 0) return false;
  if (fputs("abc", stream) < 0 || fseek(stream, 5, SEEK_SET) != 0 || fputc('z', stream) != 'z') return false;
  if (fflush(stream) != 0 || *size != 6 || !same_bytes(*text, "abc\0\0z", 7)) return false;
  return fseek(stream, 2, SEEK_SET) == 0 && fclose(stream) == 0 && *size == 2 && same_bytes(*text, "ab", 2);
}

static inline bool collects_wide_output(FILE* stream, wchar_t* const* text, const size_t* size) {
  if (fflush(stream) != 0 || *size != 0) return false;
  if (fputws(L"abc", stream) < 0 || fflush(stream) != 0 || *size != 3) return false;
  return fputwc(L'z', stream) == L'z' && fclose(stream) == 0 && *size == 4 &&
         same_bytes(*text, L"abcz", sizeof L"abcz");
}

static inline void* try_stream_lock(void* stream) {
  if (ftrylockfile(stream) != 0) return NULL;
  funlockfile(stream);
  return stream;
}

static inline bool is_free_for_others(FILE* stream) {
  pthread_t other;
  void* taken = NULL;
  return pthread_create(&other, NULL, try_stream_lock, stream) == 0 && pthread_join(other, &taken) == 0 &&
         taken != NULL;
}

// Whether it takes exactly `depth` unlockings to free the stream.
static inline bool is_locked_times(FILE* stream, long depth) {
  for (; depth > 0; depth--) {
    if (is_free_for_others(stream)) return false;
    funlockfile(stream);
  }
  return is_free_for_others(stream);
}

static inline bool exited_normally_with(int status, int code) {
  return WIFEXITED(status) && WEXITSTATUS(status) == code;
}

static inline bool was_killed_outright(int status) { return WIFSIGNALED(status) && WTERMSIG(status) == 9; }

// Talks to a command of the type `piped_command`, and sees how it ends.
static inline bool converses(FILE* stream, bool hears, bool tells, int status) {
  char line[8];
  if (hears && (fgets(line, sizeof line, stream) == NULL || !same_text(line, "spoken\n"))) return false;
  if (tells && fputs("heard\n", stream) < 0) return false;
  return exited_normally_with(pclose(stream), tells ? 0 : status);
}

static inline bool is_word_ahead(int word) { return are_bytes_ahead(&word, sizeof word); }

static inline bool has_output_word(FILE* stream, int word) { return has_output(stream, &word, sizeof word); }

static inline long unflushed_size(void) {
  return stream_model.medium == ON_FILE ? stream_model.size - size_of(stream_model.peer) : 1;
}

static inline long unflushed_after_flush(FILE* stream) { return fflush(stream) == 0 ? unflushed_size() : -1; }

struct cookie_jar {
  char written;
  bool closed;
} cookie_jar;

static inline ssize_t read_from_jar(void* jar, char* into, size_t size) {
  if (jar != &cookie_jar || size == 0) return 0;
  *into = 'c';
  return 1;
}

static inline ssize_t write_to_jar(void* jar, const char* bytes, size_t size) {
  if (size > 0) ((struct cookie_jar*)jar)->written = *bytes;
  return (ssize_t)size;
}

static inline int close_jar(void* jar) {
  ((struct cookie_jar*)jar)->closed = true;
  return 0;
}

static inline cookie_io_functions_t cookie_functions(void) {
  return (cookie_io_functions_t){.read = read_from_jar, .write = write_to_jar, .close = close_jar};
}

static inline bool reaches_cookie_jar(FILE* stream, bool reading) {
  if (reading ? fgetc(stream) != 'c' : fputc('w', stream) != 'w') return false;
  fclose(stream);
  return cookie_jar.closed && (reading || cookie_jar.written == 'w');
}
