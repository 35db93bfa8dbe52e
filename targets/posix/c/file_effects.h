// What calls on files must have done or reported.
#pragma once

#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/time.h>

#include "../../../typevalues/c/descriptors.h"
#include "../../../typevalues/c/paths.h"

static inline const struct stat* descriptor_status(int fd) {
  struct stat status = status_of(fd);
  return copy_of(&status, sizeof status);
}

static inline const struct stat* path_status(const char* path, bool follow) {
  struct stat status = status_at(path, follow);
  return copy_of(&status, sizeof status);
}

static inline bool same_file(const struct stat* a, const struct stat* b) {
  return a->st_mode != 0 && a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static inline bool same_file_time(struct timespec a, struct timespec b) {
  return a.tv_sec == b.tv_sec && a.tv_nsec == b.tv_nsec;
}

static inline bool same_status(const struct stat* a, const struct stat* b) {
  return same_file(a, b) && a->st_mode == b->st_mode && a->st_nlink == b->st_nlink &&
         a->st_uid == b->st_uid && a->st_gid == b->st_gid && a->st_rdev == b->st_rdev &&
         a->st_size == b->st_size && a->st_blocks == b->st_blocks && a->st_blksize == b->st_blksize &&
         (S_ISCHR(a->st_mode) || same_file_time(a->st_mtim, b->st_mtim));  // Others use the devices too.
}

static inline bool is_owned(const struct stat* status) { return status->st_uid == geteuid(); }

// Whether two descriptors refer to one open file description: a flag set through one shows in the other.
static inline bool share_description(int a, int b) {
  if (!same_file(descriptor_status(a), descriptor_status(b))) return false;
  int flags = status_flags_of(a);
  fcntl(a, F_SETFL, flags ^ O_APPEND);
  bool shared = status_flags_of(a) == status_flags_of(b);
  fcntl(a, F_SETFL, flags);
  return shared;
}

static inline bool carries_data(int from, int to) {
  return write(from, "ping", 4) == 4 && delivers(to, "ping", 4);
}

static inline bool file_has_zeros(int fd, long offset, long size) {
  size_t checked = size < 4096 ? (size_t)size : 4096;
  return size <= 0 || file_holds(fd, offset, guarded(checked), checked);
}

static inline bool link_holds(const char* path, const char* text, size_t size) {
  char content[PATH_MAX];
  ssize_t length = readlink(path, content, sizeof content);
  return length >= (ssize_t)size && memcmp(content, text, size) == 0;
}

static inline bool time_was_set(struct timespec wanted, struct timespec before, struct timespec after) {
  if (wanted.tv_nsec == UTIME_NOW)
    return after.tv_sec >= before.tv_sec - 1 && after.tv_sec > 0 && after.tv_sec < 1L << 40;
  return same_file_time(after, wanted.tv_nsec == UTIME_OMIT ? before : wanted);
}

static inline bool times_were_set(const struct timespec* times, const struct stat* before,
                                  const struct stat* after) {
  struct timespec now = {0, UTIME_NOW};
  return time_was_set(times ? times[0] : now, before->st_atim, after->st_atim) &&
         time_was_set(times ? times[1] : now, before->st_mtim, after->st_mtim);
}

static inline const struct timespec* in_nanoseconds(const struct timeval* times) {
  if (times == NULL) return NULL;
  return ARRAY(struct timespec, {times[0].tv_sec, times[0].tv_usec * 1000},
               {times[1].tv_sec, times[1].tv_usec * 1000});
}

static inline const struct statfs* system_of(int fd) {
  struct statfs* system = guarded(sizeof *system);
  fstatfs(fd, system);
  return system;
}

static inline const struct statfs* system_at(const char* path) {
  struct statfs* system = guarded(sizeof *system);
  statfs(path, system);
  return system;
}

// The counts of what is free are left out, as they change under a shared file system.
static inline bool describes_system(const struct statvfs* given, const struct statfs* actual) {
  return given->f_bsize == (unsigned long)actual->f_bsize && given->f_blocks == actual->f_blocks &&
         given->f_namemax == (unsigned long)actual->f_namelen && given->f_bavail <= given->f_bfree &&
         given->f_bfree <= given->f_blocks && given->f_favail <= given->f_ffree &&
         ((given->f_flag ^ actual->f_flags) & (ST_RDONLY | ST_NOSUID)) == 0;
}

static inline long longest_name_on(const struct statfs* system) { return system->f_namelen; }

// The length of the current folder's path, or PATH_MAX if it has none that fits.
static inline long current_path_length(void) {
  char path[PATH_MAX];
  long size = syscall(SYS_getcwd, path, sizeof path);
  return size > 0 ? size - 1 : PATH_MAX;
}

// Absolute, with no link, dot, dot-dot or spare slash in it.
static inline bool is_canonical(const char* path) {
  if (path[0] != '/') return false;
  if (path[1] == '\0') return true;
  char* prefix = text_of(path);
  for (char* slash; (slash = strrchr(prefix, '/')) != NULL; *slash = '\0') {
    if (slash[1] == '\0' || strcmp(slash, "/.") == 0 || strcmp(slash, "/..") == 0) return false;
    if (S_ISLNK(mode_at(prefix, false))) return false;
  }
  return true;
}

// Whether only the six placeholders that end at `end` changed, and into portable characters.
static inline bool fills_template(const char* name, const char* pattern, size_t end) {
  return strlen(name) == strlen(pattern) && memcmp(name, pattern, end - 6) == 0 &&
         strcmp(name + end, pattern + end) == 0 && memchr(name + end - 6, '/', 6) == NULL &&
         is_portable_name(text_from(name + end - 6, 6));
}

int watched_file;

// The mode of the file that `path` named when this was first asked.
static inline long watched_mode(const char* path, bool follow) {
  if (watched_file == 0) watched_file = open(path, O_PATH | (follow ? 0 : O_NOFOLLOW));
  return mode_of(watched_file);
}
