// A library that trusts its callers.
#pragma once

#include <stddef.h>

typedef struct box box;

enum { BRITTLE_OK, BRITTLE_FULL = -1, BRITTLE_INVALID = -2 };

box* box_open(void);
box* box_open_unseen(void);  // The suite does not know of it.
int box_read(box* from);
void box_close(box* done);

int sum_bytes(const unsigned char* bytes, size_t count);
int spin(int steps);
size_t name_length(const char* name);
int maybe_text(const char* text);
int first_of(const char* text);  // Its older version took a number.
int divide(int a, int b);
