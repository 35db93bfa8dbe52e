// Builds a stream step by step, and beside it a model of the state that the standard says it is in.
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <wchar.h>

#include "memory.h"
#include "text.h"

enum stream_medium { ON_FILE, ON_PIPE, ON_DEVICE, ON_ARRAY, ON_GROWING_ARRAY };

// Describes the stream that was built last.
struct stream_model {
  FILE* stream;
  FILE* standard;  // The standard stream to redirect, in place of opening a new one.
  enum stream_medium medium;
  int descriptor;
  int peer;  // Reaches the same file, or the pipe's other end, behind the stream's back.
  int orientation, buffering;
  int read_error, write_error;  // What the medium answers once it has no more data, or no more room.
  int pushed_byte;
  bool readable, writable, appending, at_end, in_error, has_pushback, reading, writing, is_orphan, waits;
  char* contents;  // With pending output in place.
  long size, position, capacity;
  char* array;
  wchar_t* wide_array;
  size_t array_size;
} stream_model;

static inline bool is_modelled(const FILE* stream) { return stream != NULL && stream == stream_model.stream; }

static inline const char* stream_file_name(void) { return "stream-file"; }

static inline const char* stream_lines(void) { return "first line\nsecond, 42\n\nno newline"; }

static inline FILE* start_model(FILE* stream, enum stream_medium medium, const char* mode, const char* bytes,
                                size_t size) {
  enum { ROOM_FOR_HISTORY = 32 };
  require(stream != NULL);
  bool updating = strchr(mode, '+') != NULL;
  stream_model.stream = stream;
  stream_model.medium = medium;
  stream_model.readable = mode[0] == 'r' || updating;
  stream_model.writable = mode[0] != 'r' || updating;
  stream_model.appending = mode[0] == 'a';
  stream_model.buffering = _IOFBF;
  stream_model.contents = memcpy(guarded(size + ROOM_FOR_HISTORY), bytes, size);
  stream_model.size = mode[0] == 'w' ? 0 : (long)size;
  stream_model.capacity = LONG_MAX;
  return stream;
}

// Written before a builder: `(redirecting(stdin), file_stream("r"))`.
static inline void redirecting(FILE* standard) { stream_model.standard = standard; }

static inline FILE* stream_on_descriptor(int descriptor, const char* mode) {
  FILE* standard = stream_model.standard;
  require(descriptor >= 0);
  stream_model.descriptor = descriptor;
  if (standard == NULL) return fdopen(descriptor, mode);
  stream_model.descriptor = standard == stdin ? 0 : standard == stdout ? 1 : 2;
  require(dup2(descriptor, stream_model.descriptor) >= 0 && close(descriptor) == 0);
  return standard;
}

static inline FILE* moved_to(FILE* stream, long position) {
  require(fseek(stream, position, SEEK_SET) == 0);
  stream_model.position = position;
  stream_model.at_end = stream_model.has_pushback = stream_model.reading = stream_model.writing = false;
  return stream;
}

static inline FILE* stream_over_bytes(const char* mode, const char* bytes, size_t size) {
  stream_model.peer = open(stream_file_name(), O_RDWR | O_CREAT | O_TRUNC, 0600);
  require(stream_model.peer >= 0 && (size == 0 || write(stream_model.peer, bytes, size) == (ssize_t)size));
  if (stream_model.standard != NULL) {
    int flags = mode[0] == 'r' ? O_RDONLY : O_WRONLY | O_TRUNC;
    return start_model(stream_on_descriptor(open(stream_file_name(), flags), mode), ON_FILE, mode, bytes,
                       size);
  }
  FILE* stream = start_model(fopen(stream_file_name(), mode), ON_FILE, mode, bytes, size);
  stream_model.descriptor = fileno(stream);
  return stream;
}

static inline FILE* stream_over(const char* mode, const char* text) {
  return stream_over_bytes(mode, text, strlen(text));
}

static inline FILE* file_stream(const char* mode) { return stream_over(mode, stream_lines()); }

static inline FILE* device_stream(const char* path, const char* mode) {
  int descriptor = open(path, mode[0] == 'r' ? O_RDONLY : O_WRONLY);
  return start_model(stream_on_descriptor(descriptor, mode), ON_DEVICE, mode, "", 0);
}

static inline FILE* refusing_output(FILE* stream, int error) {
  stream_model.capacity = 0;
  stream_model.write_error = error;
  return stream;
}

static inline FILE* full_device_stream(void) {
  return refusing_output(device_stream("/dev/full", "w"), ENOSPC);
}

static inline FILE* directory_stream(void) {
  stream_model.read_error = EISDIR;
  return device_stream(".", "r");
}

// Its writer stays open: after `text`, a read waits, or with O_NONBLOCK fails.
static inline FILE* pipe_reader(const char* text, int flags) {
  int ends[2];
  require(pipe2(ends, flags) == 0 && write(ends[1], text, strlen(text)) >= 0);
  stream_model.peer = ends[1];
  stream_model.waits = (flags & O_NONBLOCK) == 0;
  stream_model.read_error = stream_model.waits ? 0 : EAGAIN;
  return start_model(stream_on_descriptor(ends[0], "r"), ON_PIPE, "r", text, strlen(text));
}

static inline FILE* pipe_writer(void) {
  int ends[2];
  require(pipe2(ends, O_NONBLOCK) == 0);
  stream_model.peer = ends[0];
  return start_model(stream_on_descriptor(ends[1], "w"), ON_PIPE, "w", "", 0);
}

static inline FILE* hung_up(FILE* stream) {
  require(close(stream_model.peer) == 0);
  stream_model.waits = false;
  return stream_model.writable ? refusing_output(stream, EPIPE) : stream;
}

static inline FILE* congested_pipe_writer(void) {
  FILE* stream = pipe_writer();
  int size = fcntl(stream_model.descriptor, F_SETPIPE_SZ, 1);
  require(size > 0 && write(stream_model.descriptor, guarded((size_t)size), (size_t)size) == size);
  return refusing_output(stream, EAGAIN);
}

static inline FILE* array_stream(const char* mode, const char* text, size_t capacity) {
  stream_model.array = memcpy(guarded(capacity), text, strlen(text));
  FILE* stream =
      start_model(fmemopen(stream_model.array, capacity, mode), ON_ARRAY, mode, text, strlen(text));
  stream_model.capacity = (long)capacity;
  return stream;
}

static inline FILE* array_reader(const char* text) { return array_stream("r", text, strlen(text)); }

static inline FILE* growing_stream(void) {
  stream_model.orientation = -1;
  return start_model(open_memstream(&stream_model.array, &stream_model.array_size), ON_GROWING_ARRAY, "w", "",
                     0);
}

static inline FILE* growing_wide_stream(void) {
  stream_model.orientation = 1;
  FILE* stream = open_wmemstream(&stream_model.wide_array, &stream_model.array_size);
  return start_model(stream, ON_GROWING_ARRAY, "w", "", 0);
}

// With a size, the buffer is the caller's.
static inline FILE* buffered(FILE* stream, int buffering, size_t size) {
  require(setvbuf(stream, size > 0 ? guarded(size) : NULL, buffering, size) == 0);
  stream_model.buffering = buffering;
  return stream;
}

static inline FILE* unbuffered(FILE* stream) { return buffered(stream, _IONBF, 0); }

// The later steps of its history then use the wide functions, on ASCII text.
static inline FILE* widened(FILE* stream) {
  require(fwide(stream, 1) > 0);
  stream_model.orientation = 1;
  return stream;
}

static inline bool takes_wide_steps(void) {
  if (stream_model.orientation == 0) stream_model.orientation = -1;
  return stream_model.orientation > 0;
}

static inline bool reads_a_character(FILE* stream) {
  return takes_wide_steps() ? fgetwc(stream) != WEOF : fgetc(stream) != EOF;
}

static inline FILE* has_read(FILE* stream, long count) {
  for (long i = 0; i < count; i++) require(reads_a_character(stream));
  stream_model.position += count;
  stream_model.reading = true;
  return stream;
}

static inline FILE* read_to_end(FILE* stream) {
  require(!reads_a_character(has_read(stream, stream_model.size - stream_model.position)));
  stream_model.at_end = true;
  stream_model.reading = false;
  return stream;
}

static inline FILE* pushed_back(FILE* stream, int byte) {
  require(takes_wide_steps() ? ungetwc((wint_t)byte, stream) != WEOF : ungetc(byte, stream) != EOF);
  stream_model.pushed_byte = byte;
  stream_model.has_pushback = stream_model.reading = true;
  stream_model.at_end = false;
  stream_model.position--;
  return stream;
}

static inline FILE* has_written(FILE* stream, const char* text) {
  if (stream_model.appending) stream_model.position = stream_model.size;
  for (; *text != '\0'; text++) {
    require(takes_wide_steps() ? fputwc(*text, stream) != WEOF : fputc(*text, stream) != EOF);
    if (stream_model.write_error == 0) stream_model.contents[stream_model.position] = *text;
    stream_model.position++;
  }
  if (stream_model.write_error == 0 && stream_model.position > stream_model.size) {
    stream_model.size = stream_model.position;
  }
  stream_model.writing = true;
  return stream;
}

// Sets the error indicator, by a transfer in the direction that the stream is not open for.
static inline FILE* has_failed(FILE* stream) {
  if (stream_model.writable) {
    require(!reads_a_character(stream));
  } else {
    require(takes_wide_steps() ? fputwc(L'x', stream) == WEOF : fputc('x', stream) == EOF);
  }
  require(ferror(stream) != 0 && feof(stream) == 0);
  stream_model.in_error = true;
  return stream;
}

// Somebody else appends to the file.
static inline FILE* then_grown(FILE* stream, const char* text) {
  require(pwrite(stream_model.peer, text, strlen(text), stream_model.size) == (ssize_t)strlen(text));
  memcpy(stream_model.contents + stream_model.size, text, strlen(text) + 1);
  stream_model.size += (long)strlen(text);
  return stream;
}

// Its descriptor is closed behind its back, before anything was read.
static inline FILE* orphaned(FILE* stream) {
  require(close(stream_model.descriptor) == 0);
  stream_model.is_orphan = true;
  stream_model.read_error = EBADF;
  return refusing_output(stream, EBADF);
}

static inline FILE* at_size_limit(FILE* stream) {
  struct rlimit limit;
  require(getrlimit(RLIMIT_FSIZE, &limit) == 0);
  if (limit.rlim_cur == RLIM_INFINITY) limit.rlim_cur = 64 << 20;
  require(setrlimit(RLIMIT_FSIZE, &limit) == 0);
  return refusing_output(moved_to(stream, (long)limit.rlim_cur), EFBIG);
}

static inline FILE* closed_stream(void) {
  FILE* volatile stream = device_stream("/dev/null", "r");
  stream_model.stream = NULL;
  require(fclose(stream) == 0);
  return stream;
}

// The bytes that reads give before they meet the end, an error or a wait.
static inline long bytes_ahead(void) {
  if (!stream_model.readable || stream_model.at_end || stream_model.is_orphan) return 0;
  long left = stream_model.size - stream_model.position;
  return left > 0 ? left : 0;
}

// One of those bytes, or EOF.
static inline int byte_ahead(long index) {
  if (index >= bytes_ahead()) return EOF;
  if (index == 0 && stream_model.has_pushback) return stream_model.pushed_byte;
  return (unsigned char)stream_model.contents[stream_model.position + index];
}
