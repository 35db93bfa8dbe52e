// Descriptors of every kind and history, and the probes that tell them apart.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

#include "files.h"

// No value opens this many.
enum { CLOSED_DESCRIPTOR = 600 };

static inline int descriptor_limit(void) {
  struct rlimit limit;
  require(getrlimit(RLIMIT_NOFILE, &limit) == 0);
  return (int)limit.rlim_cur;
}

static inline int opened(const char* path, int flags) {
  int fd = open(path, flags);
  require(fd >= 0);
  return fd;
}

static inline int open_sample(int flags) { return opened(sample_file(), flags); }

static inline int at_offset(int fd, long offset) {
  require(lseek(fd, offset, SEEK_SET) == offset);
  return fd;
}

static inline int resized(int fd, long size) {
  require(ftruncate(fd, size) == 0);
  return fd;
}

static inline int with_status_flags(int fd, int flags) {
  require(fcntl(fd, F_SETFL, flags) == 0);
  return fd;
}

static inline int renumbered(int fd, int lowest) {
  int copy = fcntl(fd, F_DUPFD, lowest);
  require(copy >= 0 && close(fd) == 0);
  return copy;
}

static inline int open_unlinked(void) {
  const char* name = sample_file();
  int fd = opened(name, O_RDWR);
  require(unlink(name) == 0);
  return fd;
}

static inline int open_removed_folder(void) {
  const char* name = empty_folder();
  int fd = opened(name, O_RDONLY);
  require(rmdir(name) == 0);
  return fd;
}

static inline int with_permissions(int fd, mode_t mode) {
  require(fchmod(fd, mode) == 0);
  return fd;
}

// For each pipe, socket and terminal that a value made, the descriptor at its other end, or 0.
unsigned char other_ends[64];

static inline int other_end(int fd) { return fd >= 0 && fd < 64 && other_ends[fd] ? other_ends[fd] : -1; }

static inline int paired(int fd, int other) {
  require(fd < 64 && other < 64);
  other_ends[fd] = (unsigned char)other;
  other_ends[other] = (unsigned char)fd;
  return fd;
}

// End 0 reads and end 1 writes.
static inline int pipe_end(int end) {
  int ends[2];
  require(pipe2(ends, 0) == 0);
  return paired(ends[end], ends[1 - end]);
}

static inline int socket_end(int type) {
  int ends[2];
  require(socketpair(AF_UNIX, type, 0, ends) == 0);
  return paired(ends[0], ends[1]);
}

static inline int new_socket(int domain, int type) {
  int fd = socket(domain, type, 0);
  require(fd >= 0);
  return fd;
}

static inline int events_of(int fd) {
  struct pollfd probe = {fd, POLLIN | POLLOUT | POLLPRI | POLLRDHUP, 0};
  return poll(&probe, 1, 0) == 1 ? probe.revents : 0;
}

// Terminals and network sockets deliver a little after the write returns.
static inline int once_ready(int fd, int events) {
  require(poll(&(struct pollfd){fd, (short)events, 0}, 1, 10000) == 1);
  return fd;
}

// Sends the sample text to `fd` from its other end.
static inline int with_input(int fd) {
  require(write(other_end(fd), SAMPLE_TEXT, SAMPLE_SIZE) == SAMPLE_SIZE);
  return once_ready(fd, POLLIN);
}

static inline int abandoned(int fd) {
  require(close(other_end(fd)) == 0);
  other_ends[other_end(fd)] = 0;
  other_ends[fd] = 0;
  return fd;
}

// Shrinks a pipe or a local socket, and writes until it takes no more.
static inline int clogged(int fd, int status_flags) {
  char block[4096] = {0};
  if (fcntl(fd, F_SETPIPE_SZ, 1) < 0) setsockopt(fd, SOL_SOCKET, SO_SNDBUF, &(int){1}, sizeof(int));
  with_status_flags(fd, O_NONBLOCK);
  while (write(fd, block, sizeof block) > 0) continue;
  return with_status_flags(fd, status_flags);
}

static inline int locked_terminal_manager(void) { return opened("/dev/ptmx", O_RDWR | O_NOCTTY); }

// The subsidiary side of a new pseudo-terminal. Its manager is its other end.
static inline int new_terminal(void) {
  int manager = locked_terminal_manager();
  require(ioctl(manager, TIOCSPTLCK, &(int){0}) == 0);
  int subsidiary = ioctl(manager, TIOCGPTPEER, O_RDWR | O_NOCTTY);
  require(subsidiary >= 0);
  return paired(subsidiary, manager);
}

static inline bool is_terminal(int fd) { return ioctl(fd, TIOCGWINSZ, &(struct winsize){0}) == 0; }

static inline bool is_terminal_manager(int fd) { return ioctl(fd, TIOCGPTN, &(unsigned){0}) == 0; }

static inline long bytes_waiting(int fd) {
  int count = 0;
  return ioctl(fd, FIONREAD, &count) == 0 ? count : 0;
}

static inline int socket_option(int fd, int name) {
  int value = 0;
  return getsockopt(fd, SOL_SOCKET, name, &value, &(socklen_t){sizeof value}) == 0 ? value : 0;
}

static inline bool has_peer(int fd) {
  struct sockaddr_storage peer;
  return getpeername(fd, (struct sockaddr*)&peer, &(socklen_t){sizeof peer}) == 0;
}

// Whether the next bytes to be read from `fd` are these. It consumes them.
static inline bool delivers(int fd, const void* bytes, size_t size) {
  char chunk[32768];
  for (size_t done = 0; done < size;) {
    if (poll(&(struct pollfd){fd, POLLIN, 0}, 1, 0) != 1) return false;
    ssize_t got = read(fd, chunk, size - done < sizeof chunk ? size - done : sizeof chunk);
    if (got <= 0 || memcmp(chunk, (const char*)bytes + done, (size_t)got) != 0) return false;
    done += (size_t)got;
  }
  return true;
}

struct folder_change {
  bool forbidden;
  int way_back;
} folder_change;

static inline int working_folder_itself(void) {
  folder_change.forbidden = true;
  return AT_FDCWD;
}

// Shows up a call that resolves a path from the working directory when it was given a descriptor.
static inline int leave_working_folder(void) {
  if (folder_change.forbidden) return 0;
  folder_change.way_back = renumbered(opened(".", O_PATH), 60);
  require(chdir("/") == 0);
  return 0;
}

static inline void return_to_working_folder(void) {
  if (folder_change.way_back > 0) fchdir(folder_change.way_back);
}

static inline int with_signal_owner(int fd, pid_t owner) {
  require(fcntl(fd, F_SETOWN, owner) == 0);
  return fd;
}

static inline int signal_owner_of(int fd) { return fcntl(fd, F_GETOWN); }
