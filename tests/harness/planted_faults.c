// A library to interpose, with one fault of each kind. Built with -DMENDED, it has none.
#include <errno.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef MENDED
static const int faulty = 0;
#else
static const int faulty = 1;
#endif

size_t strlen(const char* text) {
  size_t length = 0;
  while (((const volatile char*)text)[length] != '\0') length++;
  if (faulty && length == 3) __builtin_trap();
  return length;
}

size_t strnlen(const char* text, size_t size) {
  for (volatile int stuck = faulty && size == 17 && text[0] == '%'; stuck;) continue;
  size_t length = 0;
  while (length < size && ((const volatile char*)text)[length] != '\0') length++;
  return length;
}

int close(int descriptor) { return syscall(SYS_close, descriptor) < 0 && !faulty ? -1 : 0; }

int dup(int descriptor) {
  const int copy = (int)syscall(SYS_dup, descriptor);
  if (faulty && copy < 0 && errno == EBADF) errno = EINVAL;
  return copy;
}

void* memset(void* start, int byte, size_t size) {
  for (size_t i = 0; i < size; i++) ((volatile char*)start)[i] = (char)byte;
  if (faulty && size > 0) ((volatile char*)start)[size] = '!';
  return start;
}
