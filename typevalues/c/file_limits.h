// The limits and locks that a file operation can run into.
#pragma once

#include <fcntl.h>
#include <signal.h>
#include <stdint.h>
#include <sys/syscall.h>

#include "descriptors.h"
#include "resources.h"

static inline long file_size_limit(void) {
  struct rlimit limit;
  require(getrlimit(RLIMIT_FSIZE, &limit) == 0);
  return limit.rlim_cur > INT64_MAX ? INT64_MAX : (long)limit.rlim_cur;
}

// Blocks SIGPIPE and SIGXFSZ, so that both the error and the signal of a refused write can be seen.
static inline int hold_write_signals(void) {
  uint64_t held = 1UL << (SIGPIPE - 1) | 1UL << (SIGXFSZ - 1);
  require(syscall(SYS_rt_sigprocmask, SIG_BLOCK, &held, NULL, sizeof held) == 0);
  return 0;
}

static inline bool write_signal_came(int number) {
  uint64_t pending = 0;
  syscall(SYS_rt_sigpending, &pending, sizeof pending);
  return (pending >> (number - 1) & 1) != 0;
}

static inline int limit_file_size(long bytes) {
  return hold_write_signals() + lower_limit(RLIMIT_FSIZE, bytes);
}

static inline int leave_descriptors(int count) {
  int limit = 0;
  for (; count > 0; count--) limit = free_descriptor_from(limit) + 1;
  return lower_limit(RLIMIT_NOFILE, limit);
}

enum { RIVAL_FIRST = 20, RIVAL_LAST = 29 };

// Another open file description, the other end, locks some bytes. That conflicts as another process's lock
// does.
static inline int with_rival_lock(int fd, int type) {
  struct flock lock = {.l_type = (short)type, .l_start = RIVAL_FIRST, .l_len = RIVAL_LAST - RIVAL_FIRST + 1};
  paired(fd, reopened(fd, O_RDWR));
  require(fcntl(other_end(fd), F_OFD_SETLK, &lock) == 0);
  return fd;
}

static inline int with_own_lock(int fd, int command) {
  require(fcntl(fd, command, &(struct flock){.l_type = F_WRLCK}) == 0);
  return fd;
}

// The lock on these bytes as a newcomer sees it, once any rival has let go.
static inline struct flock lock_on(int fd, long first, long last) {
  struct flock lock = {
      .l_type = F_WRLCK, .l_start = first, .l_len = last == INT64_MAX ? 0 : last - first + 1};
  if (other_end(fd) >= 0) fcntl(other_end(fd), F_OFD_SETLK, &(struct flock){.l_type = F_UNLCK});
  fcntl(reopened(fd, O_RDONLY), F_OFD_GETLK, &lock);  // Closing it would drop the process's locks.
  return lock;
}

static inline int lock_type_on(int fd, long first, long last) { return lock_on(fd, first, last).l_type; }

static inline bool lock_spans(int fd, long first, long last) {
  struct flock lock = lock_on(fd, first, last);
  return lock.l_start == first && (lock.l_len == 0 ? INT64_MAX : lock.l_start + lock.l_len - 1) == last;
}

struct flock* requested_lock;

static inline struct flock* lock_request(int type, int whence, long start, long length) {
  requested_lock = OBJECT(struct flock, .l_type = (short)type, .l_whence = (short)whence, .l_start = start,
                          .l_len = length);
  return requested_lock;
}
