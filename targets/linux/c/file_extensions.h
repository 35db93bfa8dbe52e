// Linux's own kinds of descriptor, and what its own file calls must have done.
#pragma once

#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/file.h>
#include <sys/inotify.h>
#include <sys/syscall.h>

#include "../../../typevalues/c/sockets.h"

static inline int made_descriptor(long fd) {
  require(fd >= 0);
  return (int)fd;
}

static inline bool is_anonymous(int fd, const char* kind) {
  char target[300] = {0};
  return readlink(descriptor_path(fd), target, sizeof target - 1) > 0 && strstr(target, kind) != NULL;
}

static inline int new_epoll(void) { return made_descriptor(syscall(SYS_epoll_create1, 0)); }

enum { EPOLL_TOKEN = 0x5eed };

// The descriptor that the case's epoll instance watches, or 0.
int epoll_member;

static inline int epoll_watching(int epoll, int fd) {
  struct epoll_event event = {EPOLLIN, {.u64 = EPOLL_TOKEN}};
  require(syscall(SYS_epoll_ctl, epoll, EPOLL_CTL_ADD, fd, &event) == 0);
  epoll_member = fd;
  return epoll;
}

static inline int watched_or_new_pipe(void) { return epoll_member > 0 ? epoll_member : pipe_end(0); }

static inline bool epoll_watches(int epoll, int fd) {
  return syscall(SYS_epoll_ctl, epoll, EPOLL_CTL_DEL, fd, NULL) == 0;
}

static inline bool are_input_events(const struct epoll_event* events, long count) {
  for (long i = 0; i < count; i++) {
    if (events[i].events != EPOLLIN || events[i].data.u64 != EPOLL_TOKEN) return false;
  }
  return true;
}

static inline int event_counter(uint64_t count, int flags) {
  int fd = made_descriptor(syscall(SYS_eventfd2, 0, flags));
  require(write(fd, &count, sizeof count) == sizeof count);
  return fd;
}

// Empties the counter.
static inline uint64_t count_taken_from(int fd) {
  uint64_t count = 0;
  if ((events_of(fd) & POLLIN) != 0) read(fd, &count, sizeof count);
  return count;
}

static inline int new_inotify(void) { return made_descriptor(syscall(SYS_inotify_init1, 0)); }

static inline int inotify_watching(const char* path) {
  int fd = new_inotify();
  require(syscall(SYS_inotify_add_watch, fd, path, IN_ATTRIB) == 1);
  return fd;
}

static inline bool has_watch(int fd, int watch) { return syscall(SYS_inotify_rm_watch, fd, watch) == 0; }

// Not every file system has user attributes, so a probe says whether this worked.
static inline const char* with_attribute(const char* path) {
  syscall(SYS_setxattr, path, "user.sample", SAMPLE_TEXT, 16, 0);
  return path;
}

static inline int attribute_error(const char* path) {
  return syscall(SYS_getxattr, path, "user.sample", NULL, 0) >= 0 ? 0 : errno;
}

static inline bool attribute_holds(const char* path, const char* name, const void* value, size_t size) {
  char* actual = guarded(size + 1);
  return syscall(SYS_getxattr, path, name, actual, size + 1) == (long)size &&
         memcmp(actual, value, size) == 0;
}

static inline long attribute_list_size(const char* path) { return syscall(SYS_listxattr, path, NULL, 0); }

static inline bool is_attribute_list(const char* path, const char* list, size_t size) {
  char* actual = guarded(size + 1);
  return syscall(SYS_listxattr, path, actual, size + 1) == (long)size && memcmp(actual, list, size) == 0;
}

static inline int with_rival_flock(int fd, int operation) {
  paired(fd, reopened(fd, O_RDONLY));
  require(syscall(SYS_flock, other_end(fd), operation) == 0);
  return fd;
}

// The lock that `fd` holds: LOCK_SH, LOCK_EX or LOCK_UN.
static inline int flock_held_by(int fd) {
  if (other_end(fd) >= 0) close(other_end(fd));
  int newcomer = reopened(fd, O_RDONLY);
  if (syscall(SYS_flock, newcomer, LOCK_EX | LOCK_NB) == 0) return LOCK_UN;
  return syscall(SYS_flock, newcomer, LOCK_SH | LOCK_NB) == 0 ? LOCK_SH : LOCK_EX;
}

static inline int seals_of(int fd) { return fcntl(fd, F_GET_SEALS); }

static inline struct mmsghdr* message_batch(size_t count) {
  struct mmsghdr* batch = guarded(count * sizeof *batch);
  for (size_t i = 0; i < count; i++) batch[i] = (struct mmsghdr){*message_of(VECTOR(5, 11), 2), UNWRITTEN};
  return batch;
}

static inline const void* bytes_of_message(const struct mmsghdr* message) {
  return gathered(message->msg_hdr.msg_iov, 2, message->msg_len);
}

static inline bool all_were_sent(const struct mmsghdr* batch, long count, int peer) {
  for (long i = 0; i < count; i++) {
    if (batch[i].msg_len != 16 || !arrives(peer, bytes_of_message(batch + i), 16)) return false;
  }
  return true;
}
