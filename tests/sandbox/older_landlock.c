// A library to preload, which answers as a kernel with version ABI of Landlock would, from 2 to 4.
#include <dlfcn.h>
#include <errno.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/syscall.h>

#ifndef ABI
#define ABI 4
#endif

static long (*real_syscall)(long, ...);

__attribute__((constructor)) static void find_real_syscall(void) {
  real_syscall = dlsym(RTLD_NEXT, "syscall");
}

static long fail_with(int error) {
  errno = error;
  return -1;
}

long syscall(long number, ...) {
  long given[6];
  va_list arguments;
  va_start(arguments, number);
  for (size_t i = 0; i < 6; i++) given[i] = va_arg(arguments, long);
  va_end(arguments);
  if (number == SYS_landlock_create_ruleset && (unsigned)given[2] == 1) return ABI;
  if (number == SYS_landlock_create_ruleset) {
    // Rights on files, rights on the network from version 4, and scopes from version 6.
    const uint64_t* handled = (const uint64_t*)given[0];
    if ((unsigned)given[2] != 0 || handled[0] >> (ABI < 3 ? 14 : 15) != 0) return fail_with(EINVAL);
    for (size_t i = ABI < 4 ? 1 : 2; i < (size_t)given[1] / sizeof *handled; i++) {
      if (handled[i] != 0) return fail_with(E2BIG);
    }
  }
  if (number == SYS_landlock_restrict_self && (unsigned)given[1] != 0) return fail_with(EINVAL);
  return real_syscall(number, given[0], given[1], given[2], given[3], given[4], given[5]);
}
