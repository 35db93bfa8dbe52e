// The two classic subjects of test data generation. Each condition and decision notes its outcomes, so that
// coverage is judged by the code itself and not by the contracts that guide the search.
#include "classics.h"

static unsigned char outcomes[64];

static int noted(int number, int holds) {
  outcomes[number] |= holds ? 1 : 2;
  return holds;
}

#define IS(condition) noted(__COUNTER__, condition)

static int is_right(long long a, long long b, long long c) { return a * a + b * b == c * c; }

int triangle(int a, int b, int c) {
  if (IS(IS(a <= 0) || IS(b <= 0) || IS(c <= 0))) return NO_TRIANGLE;
  if (IS(IS((long)a + b <= c) || IS((long)a + c <= b) || IS((long)b + c <= a))) return NO_TRIANGLE;
  if (IS(IS(a == b) && IS(b == c))) return EQUILATERAL;
  if (IS(IS(a == b) || IS(b == c) || IS(a == c))) return ISOSCELES;
  if (IS(IS(is_right(a, b, c)) || IS(is_right(a, c, b)) || IS(is_right(b, c, a)))) return RIGHT;
  return SCALENE;
}

enum { END_OF_TRIANGLE = __COUNTER__ };

long hexadecimal(const char* text) {
  int length = 0;
  for (; IS(text[length] != '\0'); length++) {
    const char c = text[length];
    if (!IS((IS(c >= '0') && IS(c <= '9')) || (IS(c >= 'a') && IS(c <= 'f')) ||
            (IS(c >= 'A') && IS(c <= 'F'))))
      return -1;
  }
  if (IS(length > 7)) return -1;
  long number = 0;
  for (const char* c = text; IS(*c != '\0'); c++) {
    if (IS(*c <= '9')) number = number * 16 + *c - '0';
    if (IS(IS(*c >= 'A') && IS(*c <= 'F'))) number = number * 16 + *c - 'A' + 10;
    if (IS(*c >= 'a')) number = number * 16 + *c - 'a' + 10;
  }
  return number;
}

enum { END_OF_HEXADECIMAL = __COUNTER__ };

double covered(int of_triangle) {
  const int first = of_triangle ? 0 : END_OF_TRIANGLE + 1;
  const int end = of_triangle ? END_OF_TRIANGLE : END_OF_HEXADECIMAL;
  int count = 0;
  for (int i = first; i < end; i++) count += (outcomes[i] & 1) + (outcomes[i] >> 1);
  return count / (2.0 * (end - first));
}

void forget_outcomes(void) {
  for (unsigned i = 0; i < sizeof outcomes; i++) outcomes[i] = 0;
}
