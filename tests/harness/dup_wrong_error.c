// A `dup` that gives the wrong error for -1.
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

int dup(int fd) {
  if (fd != -1) return (int)syscall(SYS_dup, fd);
  errno = EINVAL;
  return -1;
}
