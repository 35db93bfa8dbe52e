// A library for `robust import` to read. Its comments, names and attributes are the evidence under test.
#pragma once

#include <stdarg.h>
#include <stddef.h>

#include "shelf_types.h"

int shelf_init(void);

shelf* shelf_new(size_t capacity);
int shelf_add(shelf* shelf, const char* title);
void shelf_free(shelf* shelf);

// An index out of range, an empty shelf and foreign memory are the caller's faults.

const char* shelf_title(const shelf* shelf, int index);
const char* shelf_pop(shelf* shelf);
void* shelf_alloc(size_t size);
void shelf_release_block(void* block);

int shelf_cursor_open(shelf* shelf, shelf_cursor** cursor);
int shelf_cursor_count(shelf_cursor* cursor);
void shelf_cursor_close(shelf_cursor* cursor);

int shelf_packer_init_(shelf_stream* stream, int stream_size);
#define shelf_packer_init(stream) shelf_packer_init_((stream), (int)sizeof(shelf_stream))
int shelf_unpacker_init(shelf_stream* stream);
int shelf_packer_total(shelf_stream* stream);
void shelf_packer_end(shelf_stream* stream);
void shelf_unpacker_end(shelf_stream* stream);

int shelf_sort(shelf* shelf, enum shelf_order order, int flags);
int shelf_visit(shelf* shelf, int (*visitor)(void* user, const char* title), void* user);
int shelf_area(const shelf_box* box);
unsigned shelf_sum(const void* data, size_t size);
void shelf_fill(int one, char* other) SHELF_ACCESS(write_only, 2, 1);
int shelf_note(shelf* shelf, const char* text, ...) __attribute__((format(printf, 2, 3)));
int shelf_vprintf(shelf* shelf, const char* format, va_list arguments);

/* The divisor must not be 0. Is this ''' or """ or \ still a comment? */
int shelf_share(int total, int divisor);

void shelf_stop(void) __attribute__((noreturn));
int shelf_absent(void);
int shelf_lend(shelf_loan* loan);

#ifdef SHELF_WITH_EXTRAS
int shelf_extra(void);
#endif

// Each of these has a fault.

int shelf_ratio(int a, int b);
int shelf_label(const char* text);
int shelf_copy_title(char* buffer, size_t size);
int shelf_weigh(shelf* shelf);
void shelf_check(int value);

/// @param name Its name. It may be NULL.
int shelf_greet(const char* name);
