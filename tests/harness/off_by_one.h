#pragma once

enum { MOST_RESERVED = 70001 };

int reserve(long count);
int is_right(int a, int b, int c);
