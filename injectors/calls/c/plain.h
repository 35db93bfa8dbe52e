// In the runner, values and conditions call plain_NAME wherever they say NAME. These go straight to the
// kernel, so that a fault in the library's NAME shows in its own results alone. Reproducers use the library.
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/types.h>
#include <time.h>

#include "case.h"

#define PLAIN_PADDED(number, a, b, c, d, e, f, ...) \
  rb_system_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))

#define plain_syscall(...) PLAIN_PADDED(__VA_ARGS__, 0, 0, 0, 0, 0, 0, 0)

#define plain_open(...) ((int)plain_syscall(SYS_openat, AT_FDCWD, __VA_ARGS__))

#define plain_openat(...) ((int)plain_syscall(SYS_openat, __VA_ARGS__))

#define plain_fcntl(...) ((int)plain_syscall(SYS_fcntl, __VA_ARGS__))

#define plain_ioctl(...) ((int)plain_syscall(SYS_ioctl, __VA_ARGS__))

#define plain_mmap(...) ((void*)plain_syscall(SYS_mmap, __VA_ARGS__))

static inline int plain_close(int fd) { return (int)plain_syscall(SYS_close, fd); }

static inline ssize_t plain_read(int fd, void* into, size_t size) {
  return plain_syscall(SYS_read, fd, into, size);
}

static inline ssize_t plain_write(int fd, const void* from, size_t size) {
  return plain_syscall(SYS_write, fd, from, size);
}

static inline ssize_t plain_pread(int fd, void* into, size_t size, off_t offset) {
  return plain_syscall(SYS_pread64, fd, into, size, offset);
}

static inline ssize_t plain_pwrite(int fd, const void* from, size_t size, off_t offset) {
  return plain_syscall(SYS_pwrite64, fd, from, size, offset);
}

static inline off_t plain_lseek(int fd, off_t offset, int whence) {
  return plain_syscall(SYS_lseek, fd, offset, whence);
}

static inline int plain_fstat(int fd, struct stat* status) {
  return (int)plain_syscall(SYS_fstat, fd, status);
}

static inline int plain_fstatat(int folder, const char* path, struct stat* status, int flags) {
  return (int)plain_syscall(SYS_newfstatat, folder, path, status, flags);
}

static inline int plain_stat(const char* path, struct stat* status) {
  return (int)plain_syscall(SYS_newfstatat, AT_FDCWD, path, status);
}

static inline int plain_lstat(const char* path, struct stat* status) {
  return (int)plain_syscall(SYS_newfstatat, AT_FDCWD, path, status, AT_SYMLINK_NOFOLLOW);
}

static inline int plain_fstatfs(int fd, void* status) { return (int)plain_syscall(SYS_fstatfs, fd, status); }

static inline int plain_statfs(const char* path, void* status) {
  return (int)plain_syscall(SYS_statfs, path, status);
}

static inline int plain_access(const char* path, int mode) {
  return (int)plain_syscall(SYS_faccessat, AT_FDCWD, path, mode);
}

static inline int plain_dup(int fd) { return (int)plain_syscall(SYS_dup, fd); }

static inline int plain_dup2(int fd, int other) {
  return fd == other ? fd : (int)plain_syscall(SYS_dup3, fd, other);
}

static inline int plain_dup3(int fd, int other, int flags) {
  return (int)plain_syscall(SYS_dup3, fd, other, flags);
}

static inline int plain_pipe(int* ends) { return (int)plain_syscall(SYS_pipe2, ends); }

static inline int plain_pipe2(int* ends, int flags) { return (int)plain_syscall(SYS_pipe2, ends, flags); }

static inline int plain_mkdir(const char* path, mode_t mode) {
  return (int)plain_syscall(SYS_mkdirat, AT_FDCWD, path, mode);
}

static inline int plain_mkfifo(const char* path, mode_t mode) {
  return (int)plain_syscall(SYS_mknodat, AT_FDCWD, path, S_IFIFO | mode);
}

static inline int plain_mknod(const char* path, mode_t mode, dev_t device) {
  return (int)plain_syscall(SYS_mknodat, AT_FDCWD, path, mode, device);
}

static inline int plain_symlink(const char* target, const char* path) {
  return (int)plain_syscall(SYS_symlinkat, target, AT_FDCWD, path);
}

static inline int plain_link(const char* target, const char* path) {
  return (int)plain_syscall(SYS_linkat, AT_FDCWD, target, AT_FDCWD, path);
}

static inline int plain_unlink(const char* path) { return (int)plain_syscall(SYS_unlinkat, AT_FDCWD, path); }

static inline int plain_rmdir(const char* path) {
  return (int)plain_syscall(SYS_unlinkat, AT_FDCWD, path, AT_REMOVEDIR);
}

static inline int plain_chmod(const char* path, mode_t mode) {
  return (int)plain_syscall(SYS_fchmodat, AT_FDCWD, path, mode);
}

static inline int plain_fchmod(int fd, mode_t mode) { return (int)plain_syscall(SYS_fchmod, fd, mode); }

static inline int plain_chdir(const char* path) { return (int)plain_syscall(SYS_chdir, path); }

static inline int plain_fchdir(int fd) { return (int)plain_syscall(SYS_fchdir, fd); }

static inline int plain_ftruncate(int fd, off_t size) { return (int)plain_syscall(SYS_ftruncate, fd, size); }

static inline int plain_fallocate(int fd, int mode, off_t offset, off_t size) {
  return (int)plain_syscall(SYS_fallocate, fd, mode, offset, size);
}

static inline ssize_t plain_readlink(const char* path, char* into, size_t size) {
  return plain_syscall(SYS_readlinkat, AT_FDCWD, path, into, size);
}

static inline mode_t plain_umask(mode_t mask) { return (mode_t)plain_syscall(SYS_umask, mask); }

static inline int plain_socket(int domain, int type, int protocol) {
  return (int)plain_syscall(SYS_socket, domain, type, protocol);
}

static inline int plain_socketpair(int domain, int type, int protocol, int* ends) {
  return (int)plain_syscall(SYS_socketpair, domain, type, protocol, ends);
}

static inline int plain_bind(int fd, const void* address, unsigned size) {
  return (int)plain_syscall(SYS_bind, fd, address, size);
}

static inline int plain_listen(int fd, int backlog) { return (int)plain_syscall(SYS_listen, fd, backlog); }

static inline int plain_connect(int fd, const void* address, unsigned size) {
  return (int)plain_syscall(SYS_connect, fd, address, size);
}

static inline int plain_accept(int fd, void* address, unsigned* size) {
  return (int)plain_syscall(SYS_accept, fd, address, size);
}

static inline int plain_accept4(int fd, void* address, unsigned* size, int flags) {
  return (int)plain_syscall(SYS_accept4, fd, address, size, flags);
}

static inline int plain_shutdown(int fd, int how) { return (int)plain_syscall(SYS_shutdown, fd, how); }

static inline int plain_getsockopt(int fd, int level, int name, void* value, unsigned* size) {
  return (int)plain_syscall(SYS_getsockopt, fd, level, name, value, size);
}

static inline int plain_setsockopt(int fd, int level, int name, const void* value, unsigned size) {
  return (int)plain_syscall(SYS_setsockopt, fd, level, name, value, size);
}

static inline int plain_getsockname(int fd, void* address, unsigned* size) {
  return (int)plain_syscall(SYS_getsockname, fd, address, size);
}

static inline int plain_getpeername(int fd, void* address, unsigned* size) {
  return (int)plain_syscall(SYS_getpeername, fd, address, size);
}

static inline ssize_t plain_send(int fd, const void* from, size_t size, int flags) {
  return plain_syscall(SYS_sendto, fd, from, size, flags);
}

static inline ssize_t plain_sendto(int fd, const void* from, size_t size, int flags, const void* to,
                                   unsigned to_size) {
  return plain_syscall(SYS_sendto, fd, from, size, flags, to, to_size);
}

static inline ssize_t plain_recv(int fd, void* into, size_t size, int flags) {
  return plain_syscall(SYS_recvfrom, fd, into, size, flags);
}

static inline ssize_t plain_recvfrom(int fd, void* into, size_t size, int flags, void* from,
                                     unsigned* from_size) {
  return plain_syscall(SYS_recvfrom, fd, into, size, flags, from, from_size);
}

static inline int plain_munmap(void* start, size_t size) {
  return (int)plain_syscall(SYS_munmap, start, size);
}

static inline int plain_mprotect(void* start, size_t size, int protection) {
  return (int)plain_syscall(SYS_mprotect, start, size, protection);
}

static inline ssize_t plain_process_vm_readv(pid_t id, const void* own, size_t count, const void* other,
                                             size_t other_count, long flags) {
  return plain_syscall(SYS_process_vm_readv, id, own, count, other, other_count, flags);
}

static inline ssize_t plain_process_vm_writev(pid_t id, const void* own, size_t count, const void* other,
                                              size_t other_count, long flags) {
  return plain_syscall(SYS_process_vm_writev, id, own, count, other, other_count, flags);
}

static inline pid_t plain_getpid(void) { return (pid_t)plain_syscall(SYS_getpid); }

static inline pid_t plain_getppid(void) { return (pid_t)plain_syscall(SYS_getppid); }

static inline pid_t plain_getpgid(pid_t id) { return (pid_t)plain_syscall(SYS_getpgid, id); }

static inline pid_t plain_getsid(pid_t id) { return (pid_t)plain_syscall(SYS_getsid, id); }

static inline uid_t plain_getuid(void) { return (uid_t)plain_syscall(SYS_getuid); }

static inline uid_t plain_geteuid(void) { return (uid_t)plain_syscall(SYS_geteuid); }

static inline gid_t plain_getgid(void) { return (gid_t)plain_syscall(SYS_getgid); }

static inline gid_t plain_getegid(void) { return (gid_t)plain_syscall(SYS_getegid); }

static inline int plain_kill(pid_t id, int signal) { return (int)plain_syscall(SYS_kill, id, signal); }

static inline pid_t plain_waitpid(pid_t id, int* status, int options) {
  return (pid_t)plain_syscall(SYS_wait4, id, status, options);
}

static inline int plain_sched_yield(void) { return (int)plain_syscall(SYS_sched_yield); }

static inline int plain_getrlimit(int resource, void* limit) {
  return (int)plain_syscall(SYS_prlimit64, 0, resource, NULL, limit);
}

static inline int plain_setrlimit(int resource, const void* limit) {
  return (int)plain_syscall(SYS_prlimit64, 0, resource, limit);
}

static inline int plain_poll(void* fds, unsigned long count, int milliseconds) {
  struct timespec time = {milliseconds / 1000, milliseconds % 1000 * 1000000L};
  return (int)plain_syscall(SYS_ppoll, fds, count, milliseconds < 0 ? NULL : &time);
}

static inline _Noreturn void plain__exit(int status) {
  for (;;) plain_syscall(SYS_exit_group, status);
}

static inline void* plain_memcpy(void* to, const void* from, size_t size) { return rb_copy(to, from, size); }

static inline void* plain_memmove(void* to, const void* from, size_t size) { return rb_copy(to, from, size); }

static inline void* plain_memset(void* to, int byte, size_t size) { return rb_fill(to, byte, size); }

static inline int plain_memcmp(const void* a, const void* b, size_t size) { return rb_compare(a, b, size); }

static inline void* plain_memchr(const void* bytes, int byte, size_t size) {
  size_t at = rb_find(bytes, byte, size);
  return at == size ? NULL : (char*)bytes + at;
}

static inline size_t plain_strnlen(const char* text, size_t size) { return rb_find(text, 0, size); }

static inline size_t plain_strlen(const char* text) { return rb_find(text, 0, (size_t)-1); }

static inline char* plain_strchr(const char* text, int letter) {
  return plain_memchr(text, letter, plain_strlen(text) + 1);
}

static inline char* plain_strcpy(char* to, const char* from) {
  return rb_copy(to, from, plain_strlen(from) + 1);
}

static inline char* plain_strcat(char* to, const char* from) {
  plain_strcpy(to + plain_strlen(to), from);
  return to;
}

static inline int plain_strncmp(const char* a, const char* b, size_t size) {
  size_t common = rb_find(b, 0, rb_find(a, 0, size));
  return rb_compare(a, b, common < size ? common + 1 : size);
}

static inline int plain_strcmp(const char* a, const char* b) { return plain_strncmp(a, b, (size_t)-1); }
