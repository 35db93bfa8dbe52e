// Crashes on every broken precondition, and on the faults that shelf.h lists.
#include "shelf.h"

#include <assert.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct shelf {
  int count;
  char* titles[4];
};

struct shelf_cursor {
  shelf* over;
};

static int started;

int shelf_init(void) { return started = 1, SHELF_OK; }

shelf* shelf_new(size_t capacity) {
  assert(started);
  return capacity > 1000 ? NULL : calloc(1, sizeof(shelf));
}

int shelf_add(shelf* shelf, const char* title) {
  if (shelf->count == 4) return SHELF_FULL;
  shelf->titles[shelf->count++] = strdup(title);
  return SHELF_OK;
}

void shelf_free(shelf* shelf) { free(shelf); }

const char* shelf_title(const shelf* shelf, int index) {
  assert(index >= 0 && index < shelf->count);
  return shelf->titles[index];
}

const char* shelf_pop(shelf* shelf) {
  assert(shelf->count > 0);
  return shelf->titles[--shelf->count];
}

void* shelf_alloc(size_t size) {
  if (size > 1000) return NULL;
  char* block = malloc(size + 16);
  return block + 16;
}

void shelf_release_block(void* block) { free((char*)block - 16); }

int shelf_cursor_open(shelf* shelf, shelf_cursor** cursor) {
  *cursor = malloc(sizeof **cursor);
  (*cursor)->over = shelf;
  return SHELF_OK;
}

int shelf_cursor_count(shelf_cursor* cursor) { return cursor->over->count; }

void shelf_cursor_close(shelf_cursor* cursor) { free(cursor); }

int shelf_packer_init_(shelf_stream* stream, int stream_size) {
  if (stream_size != sizeof *stream) return SHELF_BAD_ARGUMENT;
  *stream = (shelf_stream){.packed = calloc(1, sizeof(int))};
  return SHELF_OK;
}

int shelf_unpacker_init(shelf_stream* stream) {
  *stream = (shelf_stream){.unpacked = calloc(1, 1)};
  return SHELF_OK;
}

int shelf_packer_total(shelf_stream* stream) { return *stream->packed; }

void shelf_packer_end(shelf_stream* stream) { *stream->packed = 0, stream->packed = NULL; }

void shelf_unpacker_end(shelf_stream* stream) { *stream->unpacked = 0, stream->unpacked = NULL; }

int shelf_sort(shelf* shelf, enum shelf_order order, int flags) {
  assert(order <= SHELF_FALLING && (flags & ~3) == 0);
  return shelf->count;
}

int shelf_visit(shelf* shelf, int (*visitor)(void* user, const char* title), void* user) {
  return shelf->count == 0 ? SHELF_OK : visitor(user, shelf->titles[0]);
}

int shelf_area(const shelf_box* box) { return box->width & box->height; }

unsigned shelf_sum(const void* data, size_t size) {
  unsigned sum = 0;
  for (size_t i = 0; i < size; i++) sum += ((const unsigned char*)data)[i];
  return sum;
}

void shelf_fill(int one, char* other) { memset(other, 'x', (size_t)one); }

int shelf_note(shelf* shelf, const char* text, ...) {
  va_list arguments;
  va_start(arguments, text);
  const int length = shelf_vprintf(shelf, text, arguments);
  va_end(arguments);
  return length;
}

int shelf_vprintf(shelf* shelf, const char* format, va_list arguments) {
  return shelf->count + vsnprintf(NULL, 0, format, arguments);
}

int shelf_share(int total, int divisor) {
  assert(divisor != 0);
  return (int)((long)total / divisor);
}

void shelf_stop(void) { exit(1); }

int shelf_lend(shelf_loan* loan) { return *(int*)loan; }

int shelf_extra(void) { return 1; }

// Not every processor traps a division by zero.
int shelf_ratio(int a, int b) {
  if (b == 0) __builtin_trap();
  return (int)((long)a / b);
}

int shelf_label(const char* text) {
  if (strlen(text) > 300) __builtin_trap();
  return SHELF_OK;
}

int shelf_copy_title(char* buffer, size_t size) {
  memset(buffer, 'x', size + 1);
  return SHELF_OK;
}

int shelf_weigh(shelf* shelf) {
  if (shelf->count > 0) __builtin_trap();
  return 0;
}

void shelf_check(int value) {
  if (value == 100) exit(3);
}

int shelf_greet(const char* name) { return (int)strlen(name); }
