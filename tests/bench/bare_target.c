// What a person would write to give sum_of to libFuzzer.
#include <stdint.h>

#include "../harness/entry/magic.h"

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  sum_of(data, size);
  return 0;
}
