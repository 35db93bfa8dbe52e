#pragma once

#if defined __GNUC__ && !defined __clang__
#define SHELF_ACCESS(...) __attribute__((access(__VA_ARGS__)))
#else
#define SHELF_ACCESS(...)
#endif

#define SHELF_OK 0
#define SHELF_FULL (-1)
#define SHELF_BAD_ARGUMENT (-2)

#define SHELF_SORT_STABLE (1 << 0)
#define SHELF_SORT_CASELESS (1 << 1)

enum shelf_order { SHELF_RISING, SHELF_FALLING };

typedef struct shelf shelf;
typedef struct shelf_cursor shelf_cursor;
typedef struct shelf_loan shelf_loan;

typedef struct {
  int width, height;
} shelf_box, *shelf_box_pointer;

typedef struct {
  int* packed;
  char* unpacked;
} shelf_stream;
