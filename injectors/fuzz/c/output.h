// Keeps the start and the end of what a run writes, however much that is.
#pragma once

#include <stddef.h>

enum { OUTPUT_PART = 16 << 10 };

struct output {
  int descriptor;  // For the run to write to.
  size_t start_size;
  char text[2 * OUTPUT_PART];
};

void open_output(struct output* output);
void trim_output(struct output* output);     // Call this often while the run lasts.
size_t close_output(struct output* output);  // Returns the size of the text.
