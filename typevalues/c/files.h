// Makes files in the current folder, and reads them back.
#pragma once

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "memory.h"
#include "text.h"

// What a sample file, pipe or socket holds. No two stretches of it are alike.
#define SAMPLE_TEXT "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.\n"

enum { SAMPLE_SIZE = 64 };

static inline const char* sample_text(void) { return SAMPLE_TEXT; }

struct fresh_names {
  int count;
  char names[16][4];
} fresh_names;

// A name that no other value of this case has.
static inline const char* fresh_name(void) {
  require(fresh_names.count < 16);
  char* name = fresh_names.names[fresh_names.count];
  name[0] = 'f';
  name[1] = (char)('a' + fresh_names.count++);
  return name;
}

static inline char* joined(const char* head, const char* tail) {
  char* whole = guarded(strlen(head) + strlen(tail) + 1);
  memcpy(whole, head, strlen(head) + 1);
  memcpy(whole + strlen(head), tail, strlen(tail) + 1);
  return whole;
}

static inline const char* make_file_of(const char* name, const void* bytes, size_t size, mode_t mode) {
  int fd = open(name, O_WRONLY | O_CREAT | O_EXCL, mode);
  require(fd >= 0 && (size == 0 || write(fd, bytes, size) == (ssize_t)size));
  close(fd);
  return name;
}

static inline const char* make_file(const char* name, mode_t mode) {
  return make_file_of(name, SAMPLE_TEXT, SAMPLE_SIZE, mode);
}

static inline const char* make_folder(const char* name) {
  require(mkdir(name, 0755) == 0);
  return name;
}

static inline const char* make_link(const char* name, const char* target) {
  require(symlink(target, name) == 0);
  return name;
}

static inline const char* make_node(const char* name, mode_t type) {
  require(mknod(name, type | 0644, 0) == 0);
  return name;
}

static inline const char* with_mode(const char* name, mode_t mode) {
  require(chmod(name, mode) == 0);
  return name;
}

static inline const char* sample_file(void) { return make_file(fresh_name(), 0644); }

static inline const char* file_with_text(const char* text) {
  return make_file_of(fresh_name(), text, strlen(text), 0644);
}

static inline const char* empty_folder(void) { return make_folder(fresh_name()); }

// A folder whose one entry is the sample file "inner".
static inline const char* folder_with_file(void) {
  const char* folder = empty_folder();
  make_file(joined(folder, "/inner"), 0644);
  return folder;
}

// The status of what is not there is all zeros, so that every question about it has the answer "no".
static inline struct stat status_of(int fd) {
  struct stat status = {0};
  if (fd >= 0) fstat(fd, &status);
  return status;
}

static inline struct stat status_at(const char* path, bool follow) {
  struct stat status = {0};
  fstatat(AT_FDCWD, path, &status, follow ? 0 : AT_SYMLINK_NOFOLLOW);
  return status;
}

static inline long size_of(int fd) { return status_of(fd).st_size; }

static inline long mode_of(int fd) { return status_of(fd).st_mode; }

static inline long inode_of(int fd) { return (long)status_of(fd).st_ino; }

static inline long offset_of(int fd) { return lseek(fd, 0, SEEK_CUR); }

static inline long size_at(const char* path) { return status_at(path, true).st_size; }

static inline long mode_at(const char* path, bool follow) { return status_at(path, follow).st_mode; }

static inline long inode_at(const char* path, bool follow) { return (long)status_at(path, follow).st_ino; }

static inline bool entry_exists(const char* path) { return mode_at(path, false) != 0; }

static inline bool is_open(int fd) { return fcntl(fd, F_GETFD) != -1; }

static inline bool closes_on_exec(int fd) { return fcntl(fd, F_GETFD) == FD_CLOEXEC; }

static inline int status_flags_of(int fd) { return fcntl(fd, F_GETFL); }

static inline bool has_status_flag(int fd, int flag) {
  return is_open(fd) && (status_flags_of(fd) & flag) == flag;
}

static inline int access_mode_of(int fd) { return status_flags_of(fd) & (O_RDONLY | O_WRONLY | O_RDWR); }

// The first number from `start` on that is no descriptor.
static inline int free_descriptor_from(int start) {
  while (is_open(start)) start++;
  return start;
}

static inline int lowest_free_descriptor(void) { return free_descriptor_from(0); }

static inline mode_t creation_mask(void) {
  mode_t mask = umask(0);
  umask(mask);
  return mask;
}

// A path to the file that `fd` is open on, good until the next call.
static inline const char* descriptor_path(int fd) {
  if (fd < 0 || fd > 9999) return "";
  static char name[] = "/proc/self/fd/0000";
  char* digit = name + strlen("/proc/self/fd/") + (fd >= 10) + (fd >= 100) + (fd >= 1000);
  for (digit[1] = '\0'; *digit != '/'; fd /= 10) *digit-- = (char)('0' + fd % 10);
  return name;
}

// A new open file description of the file that `fd` is open on, or -1.
static inline int reopened(int fd, int flags) { return open(descriptor_path(fd), flags); }

// Whether the file has these bytes at `offset`. `fd` need not be open for reading.
static inline bool file_holds(int fd, long offset, const void* bytes, size_t size) {
  int reader = access_mode_of(fd) == O_WRONLY ? reopened(fd, O_RDONLY) : fd;
  bool same = true;
  for (size_t done = 0; same && done < size;) {
    char chunk[4096];
    size_t wanted = size - done < sizeof chunk ? size - done : sizeof chunk;
    ssize_t got = pread(reader, chunk, wanted, offset + (long)done);
    same = got > 0 && memcmp(chunk, (const char*)bytes + done, (size_t)got) == 0;
    done += (size_t)got;
  }
  if (reader != fd) close(reader);
  return same;
}

static inline bool is_on_read_only_system(int fd) {
  struct statfs system;
  return fstatfs(fd, &system) == 0 && (system.f_flags & ST_RDONLY) != 0;
}

int disk_filler;

// Takes every free block. It refuses any file system but a small one in memory.
static inline int fill_disk(void) {
  enum { TMPFS = 0x01021994 };
  struct statfs system;
  disk_filler = open(".", O_TMPFILE | O_WRONLY, 0600);
  require(fstatfs(disk_filler, &system) == 0);
  require(system.f_type == TMPFS && system.f_blocks > 0 && system.f_blocks * system.f_bsize <= 128 << 20);
  require(fallocate(disk_filler, 0, 0, (off_t)(system.f_bfree * system.f_bsize)) == 0);
  return 0;
}

static inline void free_disk(void) {
  if (disk_filler > 0) close(disk_filler);
}
