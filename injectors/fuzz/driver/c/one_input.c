// Gives one file to a library's LLVMFuzzerTestOneInput. Without instrumentation, libFuzzer would only be in
// the way.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);
__attribute__((weak)) int LLVMFuzzerInitialize(int* count, char*** arguments);

int main(int count, char** arguments) {
  const char* path = arguments[count - 1];
  if (LLVMFuzzerInitialize != NULL) LLVMFuzzerInitialize(&count, &arguments);
  FILE* file = fopen(path, "rb");
  const long size = file != NULL && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  // It is no larger than the input, so that a sanitizer sees a read past its end.
  uint8_t* data = size >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)size) : NULL;
  if (data == NULL || fread(data, 1, (size_t)size, file) != (size_t)size) {
    perror(path);
    _Exit(2);
  }
  LLVMFuzzerTestOneInput(data, (size_t)size);
  _Exit(0);
}
