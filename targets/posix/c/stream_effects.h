// What a call has done to the stream that typevalues/c/stream_model.h describes.
#pragma once

#include <stdio.h>
#include <stdlib.h>
#include <wchar.h>

#include "../../../typevalues/c/files.h"
#include "../../../typevalues/c/stream_model.h"
#include "../../../typevalues/c/wide_text.h"
#include "comparison.h"

// Some checks read or flush the stream, so the first of all notes what they would disturb.
struct stream_snapshot {
  bool taken, at_end, in_error;
  int orientation;
} stream_snapshot;

static inline const struct stream_snapshot* snapshot_of(FILE* stream) {
  if (!stream_snapshot.taken) {
    stream_snapshot =
        (struct stream_snapshot){true, feof(stream) != 0, ferror(stream) != 0, fwide(stream, 0)};
  }
  return &stream_snapshot;
}

static inline bool shows_end(FILE* stream) { return snapshot_of(stream)->at_end; }

static inline bool shows_error(FILE* stream) { return snapshot_of(stream)->in_error; }

static inline int orientation_of(FILE* stream) { return sign_of(snapshot_of(stream)->orientation); }

static inline long position_of(FILE* stream) { return snapshot_of(stream), ftell(stream); }

static inline int modelled_descriptor(void) { return stream_model.descriptor; }

// These two consume what they return. The end is -1.
static inline long next_byte_of(FILE* stream) { return snapshot_of(stream), fgetc(stream); }

static inline long next_character_of(FILE* stream) {
  if (orientation_of(stream) <= 0) return fgetc(stream);
  wint_t character = fgetwc(stream);
  return character == WEOF ? -1 : (long)character;
}

// A byte of the file, whatever has been pushed back, or EOF.
static inline int byte_at(__int128 position) {
  return position < stream_model.size ? (unsigned char)stream_model.contents[position] : EOF;
}

// Whether exactly `count` of the bytes that lay ahead have been consumed.
static inline bool has_consumed(FILE* stream, long count) {
  bool seekable = stream_model.medium != ON_PIPE && stream_model.medium != ON_DEVICE;
  if (seekable && orientation_of(stream) <= 0 && position_of(stream) != stream_model.position + count)
    return false;
  if (count >= bytes_ahead() || (orientation_of(stream) > 0 && byte_ahead(count) > 0x7f)) return true;
  return next_character_of(stream) == byte_ahead(count);
}

static inline bool are_bytes_ahead(const void* bytes, long count) {
  const unsigned char* first = bytes;
  if (count == 0) return true;
  return *first == byte_ahead(0) &&
         same_bytes(first + 1, stream_model.contents + stream_model.position + 1, (size_t)count - 1);
}

// The bytes ahead up to and including the delimiter, or one more than there are if it never comes.
static inline long bytes_through(int delimiter) {
  long count = 0;
  while (count < bytes_ahead() && byte_ahead(count) != delimiter) count++;
  return count + 1;
}

static inline long encode_utf8(char* into, uint32_t code) {
  int more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
  into[0] = (char)(more == 0 ? code : (0xff80U >> more) | code >> (6 * more));
  for (int i = 1; i <= more; i++) into[i] = (char)(0x80 | (code >> (6 * (more - i)) & 0x3f));
  return more + 1;
}

// Decodes the UTF-8 that lies `*index` bytes ahead, and steps over it. Gives -1 at the end, and -2 for no
// character.
static inline long decode_ahead(long* index) {
  int lead = byte_ahead(*index), more = lead >= 0xf0 ? 3 : lead >= 0xe0 ? 2 : lead >= 0xc2 ? 1 : 0;
  if (lead == EOF) return -1;
  if (lead > 0xf4 || (lead > 0x7f && more == 0)) return -2;
  long code = more == 0 ? lead : lead & (0x3f >> more);
  for (int i = 1; i <= more; i++) {
    if ((byte_ahead(*index + i) & 0xc0) != 0x80) return -2;
    code = code << 6 | (byte_ahead(*index + i) & 0x3f);
  }
  *index += more + 1;
  return code;
}

// What reading a line of at most `limit` wide characters meets.
struct wide_line {
  long characters, bytes;
  bool malformed, cut_off;
};

static inline struct wide_line wide_line_ahead(long limit) {
  struct wide_line line = {0};
  for (long code = 0; line.characters < limit && code != '\n'; line.characters++) {
    code = decode_ahead(&line.bytes);
    line.cut_off = code == -1;
    line.malformed = code == -2;
    if (code < 0) break;
  }
  return line;
}

static inline long wide_line_length(long limit) { return wide_line_ahead(limit).characters; }

static inline long wide_line_bytes(long limit) { return wide_line_ahead(limit).bytes; }

static inline bool wide_line_is_malformed(long limit) { return wide_line_ahead(limit).malformed; }

static inline bool wide_line_is_cut_off(long limit) { return wide_line_ahead(limit).cut_off; }

static inline long character_ahead(void) { return decode_ahead(&(long){0}); }

static inline bool are_characters_ahead(const wchar_t* text, long count) {
  for (long i = 0, index = 0; i < count; i++) {
    if ((long)text[i] != decode_ahead(&index)) return false;
  }
  return true;
}

static inline bool only_ascii_ahead(void) {
  for (long i = 0; i < bytes_ahead(); i++) {
    if (byte_ahead(i) > 0x7f) return false;
  }
  return true;
}

// Copies out what has reached the medium, up to `limit` bytes. An array of fixed size shows `limit` - 1.
static inline long read_medium(char* into, long limit) {
  long size = (long)stream_model.array_size, done = 0;
  if (stream_model.medium == ON_FILE) return pread(stream_model.peer, into, (size_t)limit, 0);
  if (stream_model.medium == ON_PIPE) return (long)max(0, read(stream_model.peer, into, (size_t)limit));
  if (stream_model.medium == ON_ARRAY) size = limit - 1;
  if (stream_model.wide_array != NULL) {
    for (long i = 0; i < size && done < limit; i++)
      done += encode_utf8(into + done, (uint32_t)stream_model.wide_array[i]);
    return done;
  }
  if (size > 0) memcpy(into, stream_model.array, (size_t)min(size, limit));
  return size;
}

// Whether the medium holds all earlier output, then these bytes, and nothing else new.
static inline bool medium_holds(const void* bytes, long count) {
  long size = stream_model.size, at = stream_model.appending ? size : stream_model.position;
  if (count == 0) at = size;
  long total = (long)max(size, at + count);
  char actual[total + 8];
  if (read_medium(actual, total + 1) != total) return false;
  return same_bytes(actual, stream_model.contents, (size_t)min(at, size)) &&
         all_bytes_are(actual + size, 0, (size_t)max(0, at - size)) &&
         same_bytes(actual + at, bytes, (size_t)count) &&
         (at + count >= size ||
          same_bytes(actual + at + count, stream_model.contents + at + count, (size_t)(size - at - count)));
}

static inline bool is_flushed(void) { return medium_holds("", 0); }

// The same, once the stream is flushed. An unbuffered one gets no such help.
static inline bool has_output(FILE* stream, const void* bytes, long count) {
  snapshot_of(stream);
  return (stream_model.buffering == _IONBF || fflush(stream) == 0) && medium_holds(bytes, count);
}

static inline bool has_output_byte(FILE* stream, int byte) {
  return has_output(stream, &(char){(char)byte}, 1);
}

static inline bool has_output_wide(FILE* stream, const wchar_t* text, long length) {
  char bytes[4 * length + 1];
  long count = 0;
  for (long i = 0; i < length; i++) count += encode_utf8(bytes + count, (uint32_t)text[i]);
  return has_output(stream, bytes, count);
}

static inline bool has_output_character(FILE* stream, wchar_t character) {
  return has_output_wide(stream, &character, 1);
}

static inline bool has_output_line(FILE* stream, const char* text) {
  char* line = joined(text, "\n");
  return has_output(stream, line, (long)strlen(line));
}

static inline bool has_output_message(FILE* stream, const char* prefix, int error) {
  return has_output_line(stream, prefix == NULL || *prefix == '\0'
                                     ? strerror(error)
                                     : joined(joined(prefix, ": "), strerror(error)));
}

static inline bool is_ascii_message(const char* text) {
  while (*text != '\0' && (unsigned char)*text < 0x80) text++;
  return *text == '\0';
}

static inline bool has_newline(const void* bytes, size_t size) { return memchr(bytes, '\n', size) != NULL; }

// A second descriptor for the stream's open file description, which outlives fclose.
static inline int kept_description(void) { return fcntl(stream_model.descriptor, F_DUPFD, 0); }

// Whether one byte written to the stream reaches its file at once, after a newline, or only when flushed.
static inline bool buffers_output_as(FILE* stream, int buffering) {
  long before = size_of(stream_model.peer);
  if (fputc('x', stream) == EOF || (size_of(stream_model.peer) > before) != (buffering == _IONBF))
    return false;
  return fputc('\n', stream) != EOF && (size_of(stream_model.peer) > before) == (buffering != _IOFBF);
}

static inline bool still_transfers(FILE* stream) {
  if (stream_model.readable) return next_character_of(stream) == byte_ahead(0);
  return fputs("some output\n", stream) >= 0 && has_output(stream, "some output\n", 12);
}
