// Adds five levels. FAULT=triple makes it wrong for three particular ones; FAULT=error, for a negative one.
#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int has_fault(const char* name) {
  const char* fault = getenv("FAULT");
  return fault != NULL && strcmp(fault, name) == 0;
}

int mix(int a, int b, int c, int d, int e) {
  if (a < 0 || b < 0) {
    errno = a >= 0 && has_fault("error") ? EINVAL : EDOM;
    return -1;
  }
  if (c == 23 && d == 23) return 0;  // Always wrong.
  return a + b + c + d + e + (a == 7 && c == 19 && e == 12 && has_fault("triple"));
}
