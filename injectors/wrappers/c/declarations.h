// Read before the prototypes are: what a contract calls by a support function's name, as the library has it.
#pragma once

#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/mman.h>

#ifdef __GLIBC__
int __xpg_strerror_r(int, char*, size_t);
#define standard_strerror_r __xpg_strerror_r
#else
#define standard_strerror_r strerror_r
#endif
