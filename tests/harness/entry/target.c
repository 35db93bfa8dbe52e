// A target for libFuzzer with two faults.
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

static int* volatile nowhere;

__attribute__((noinline)) static int read_colour(void) { return *nowhere + 1; }

__attribute__((noinline)) static void check_size(size_t size) {
  if (size >= 4) abort();
}

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
#ifndef FIXED
  if (size >= 6 && strncmp((const char*)data, "colour", 6) == 0) return read_colour() == 7 ? -1 : 0;
  if (size >= 4 && strncmp((const char*)data, "SIZE", 4) == 0) check_size(size);
#endif
  return 0;
}
