// Pathnames that end, or go wrong, at each step of their resolution, and the probes that find that step.
#pragma once

#include <errno.h>
#include <limits.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "files.h"

static inline const char* link_to(const char* target) { return make_link(fresh_name(), target); }

static inline const char* looping_link(void) {
  const char* name = fresh_name();
  return make_link(name, name);
}

static inline const char* second_name_of(const char* existing) {
  const char* name = fresh_name();
  require(link(existing, name) == 0);
  return name;
}

// A path to `name` that passes through so many symbolic links.
static inline char* through_links(const char* name, size_t links) {
  return nested(joined(link_to("."), "/"), name, "", links);
}

// A path to `name` that is `length` bytes long.
static inline char* padded_path(const char* name, size_t length) {
  return joined(".", nested("/", name, "", length - 1 - strlen(name)));
}

static inline char* name_of_length(size_t length) { return nested("", fresh_name(), "n", length - 2); }

static inline char* absolute_path(const char* name) {
  char folder[PATH_MAX];
  require(syscall(SYS_getcwd, folder, sizeof folder) > 0);
  return joined(joined(folder, "/"), name);
}

static inline char* parent_of_subfolder(void) {
  return joined(make_folder(joined(empty_folder(), "/inner")), "/..");
}

// The length of a path without its trailing slashes.
static inline size_t stem_length(const char* path) {
  size_t length = strlen(path);
  while (length > 1 && path[length - 1] == '/') length--;
  return length;
}

static inline char* stem_of(const char* path) { return text_from(path, stem_length(path)); }

static inline size_t last_component_at(const char* path) {
  size_t start = stem_length(path);
  while (start > 0 && path[start - 1] != '/') start--;
  return start;
}

static inline bool last_component_is(const char* path, const char* name) {
  return strcmp(stem_of(path) + last_component_at(path), name) == 0;
}

// A fact is used in other sandboxes than the one that probed it, and each has its own device numbers for the
// file systems that it mounts.
static inline long file_system_of(const char* path) {
  const char* const own[] = {"/tmp", "/dev/shm", "/dev", "/proc", "/"};
  const dev_t device = status_at(path, true).st_dev;
  for (long i = 0; i < (long)(sizeof own / sizeof *own); i++) {
    if (status_at(own[i], true).st_dev == device) return -1 - i;
  }
  return (long)device;
}

// Facts are probed with the value alone, so a made path must lead neither out of the case's folder nor to
// another value's file.
static inline char* made_path(const char* data, size_t size) {
  char* path = text_from(data, size);
  if (*path == '/' || *path == '.' || *path == 'f') *path = '_';
  return path;
}

// The directory that holds the last component.
static inline char* folder_of(const char* path) {
  return joined(text_from(path, last_component_at(path)), ".");
}

static inline size_t longest_component(const char* path) {
  size_t longest = 0;
  for (size_t run = 0; *path != '\0'; path++) {
    run = *path == '/' ? 0 : run + 1;
    if (run > longest) longest = run;
  }
  return longest;
}

static inline bool is_portable_name(const char* name) {
  return name[strspn(name, SAMPLE_TEXT "_-/")] == '\0' && strchr(name, '\n') == NULL;
}

static inline int lookup_error(const char* path) {
  return fstatat(AT_FDCWD, path, &(struct stat){0}, 0) == 0 ? 0 : errno;
}

static inline bool permits(const char* path, int access_mode) { return access(path, access_mode) == 0; }

static inline bool lies_on_read_only_system(const char* path) {
  struct statfs system;
  return statfs(path, &system) == 0 && (system.f_flags & ST_RDONLY) != 0;
}

// The entries of a directory, with dot and dot-dot, or 0 if it cannot be read.
static inline long entries_at(const char* path) {
  int fd = open(path, O_RDONLY | O_DIRECTORY);
  long count = 0;
  unsigned short records[2048];
  for (long size; (size = syscall(SYS_getdents64, fd, records, sizeof records)) > 0;) {
    for (long at = 0; at < size; at += records[at / 2 + 8]) count++;  // A record's length is at byte 16.
  }
  close(fd);
  return count;
}

static inline long trailing_placeholders(const char* name) {
  long count = 0;
  for (size_t end = strlen(name); end > 0 && name[end - 1] == 'X'; end--) count++;
  return count;
}

static inline int enter(const char* folder) {
  require(chdir(folder) == 0);
  return 0;
}

// Enters so many nested folders, each with the longest name.
static inline int descend(int depth) {
  for (const char* name = name_of_length(NAME_MAX); depth > 0; depth--) enter(make_folder(name));
  return 0;
}

// Every kind of step has a name here, and most have one in the folder "d" too.
static inline int enter_maze(void) {
  enter(make_folder("maze"));
  make_folder("d");
  make_node("f", S_IFREG);
  make_link("up", "d/..");
  make_link("absolute", absolute_path("d"));
  make_link("slash", "f/");
  make_link("loop", "d/loop");
  make_link("d/d", ".");
  make_link("d/f", "../f");
  make_link("d/up", "..");
  make_link("d/slash", "../absolute//");
  make_link("d/loop", "../loop");
  return 0;
}

static inline const char* path_of_steps(const char* a, const char* b, const char* c, const char* d) {
  static char path[64];
  char* end = path;
  for (const char** step = (const char*[]){a, b, c, d, NULL}; *step != NULL; step++) {
    memcpy(end, *step, strlen(*step));
    end += strlen(*step);
    *end++ = '/';
  }
  end[-1] = '\0';
  return path;
}

static inline bool is_file_time(struct timespec time) {
  return time.tv_nsec == UTIME_NOW || time.tv_nsec == UTIME_OMIT ||
         (time.tv_nsec >= 0 && time.tv_nsec < 1000000000);
}
