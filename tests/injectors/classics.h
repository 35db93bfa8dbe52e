#pragma once

enum { NO_TRIANGLE, EQUILATERAL, ISOSCELES, RIGHT, SCALENE };

int triangle(int a, int b, int c);
long hexadecimal(const char* text);  // -1 unless it is at most seven digits.

double covered(int of_triangle);  // The share of that function's outcomes that calls have had.
void forget_outcomes(void);
