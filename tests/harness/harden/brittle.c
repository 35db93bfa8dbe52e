#include "brittle.h"

#include <errno.h>
#include <stdlib.h>

struct box {
  void* reserved[2];
  int* volatile content;
};

static box* new_box(void) {
  static int content = 7;
  box* made = malloc(sizeof *made);
  *made = (box){.content = &content};
  return made;
}

box* box_open(void) { return new_box(); }

box* box_open_unseen(void) { return new_box(); }

int box_read(box* from) { return *from->content; }

void box_close(box* done) {
  done->content = NULL;
  free(done);
}

int sum_bytes(const unsigned char* bytes, size_t count) {
  unsigned sum = 0;
  for (size_t i = 0; i < count; i++) sum += bytes[i];
  return (int)(sum % 1000);
}

int spin(int steps) {
  for (volatile int left = steps; left < 0;) continue;
  return 0;
}

size_t name_length(const char* name) {
  const volatile char* end = name;
  while (*end != '\0') end++;
  return (size_t)(end - name);
}

int maybe_text(const char* text) { return *text != '\0'; }

int first_of_number(long number) { return (int)number; }
int first_of_text(const char* text) { return (unsigned char)*text; }
__asm__(".symver first_of_number, first_of@BRITTLE_1");
__asm__(".symver first_of_text, first_of@@BRITTLE_2");

int divide(int a, int b) {
  if (b == 0) abort();
  return a / b;
}
