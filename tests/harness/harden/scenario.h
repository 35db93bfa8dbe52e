// A program made of scenarios, of which its argument names one. Each ends with status 0 if all went as said.
#pragma once

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define EXPECT(truth) ((truth) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #truth), exit(1)))

// The compiler must not know the value.
#define HIDDEN(value)                                       \
  ({                                                        \
    __typeof__((void)0, (value)) volatile hidden = (value); \
    hidden;                                                 \
  })

#define SCENARIO(name) \
  if (argc == 2 && strcmp(argv[1], #name) == 0) return name(), 0

// So many letters, and then a page that cannot be touched.
static inline char* at_the_edge(size_t size) {
  const size_t page = (size_t)getpagesize(), span = (size / page + 1) * page;
  char* area = mmap(NULL, span + page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  EXPECT(area != MAP_FAILED && mprotect(area + span, page, PROT_NONE) == 0);
  return memset(area + span - size, 'a', size);
}
