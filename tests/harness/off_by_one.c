// A library with two faults that no dictionary has the values for. Built with -DMENDED, it has none.
#include "off_by_one.h"

#ifdef MENDED
static const int faulty = 0;
#else
static const int faulty = 1;
#endif

int reserve(long count) { return count > MOST_RESERVED + faulty ? -1 : 0; }

int is_right(int a, int b, int c) {
  return !faulty && a > 0 && b > 0 && c > 0 && (long)a * a + (long)b * b == (long)c * c;
}
