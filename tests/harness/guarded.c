// A bug behind four comparisons, which blind input all but never passes.
#include <stdlib.h>

static volatile int depth;

void parse(const unsigned char* text, size_t size) {
  if (size < 4 || text[0] != 'q') return;
  depth = 1;
  if (text[1] != 0x93) return;
  depth = 2;
  if (text[2] != '!') return;
  depth = 3;
  if (text[3] != 0xe7) return;
  char* volatile copy = malloc(4);
  copy[depth + 1] = 0;
  free(copy);
#ifndef __SANITIZE_ADDRESS__
  abort();
#endif
}
