#include "folder.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "observation.h"
#include "tasks.h"

// A file or folder that each run must find as it is. Any change shows in its size, its mode or its time,
// which is set to one long past.
struct kept {
  char* path;
  char* content;  // Null unless it is a fixture.
  size_t size;
  struct stat clean;
};

struct input {
  char* name;
  int descriptor;
  struct stat placed;
};

static struct kept* kept;
static size_t kept_count;
static char** roots;
static struct input inputs[MOST_INPUT_FILES];
static size_t named_count;
static struct input standard_input = {.descriptor = -1};
static bool must_rebuild = true;
static bool can_set_times;  // The Landlock sandbox forbids it.
static size_t prefix_size;

static struct kept* keep(const char* path) {
  kept = resized(kept, (kept_count + 1) * sizeof *kept);
  kept[kept_count] = (struct kept){.path = strdup(path)};
  return &kept[kept_count++];
}

// What the sandbox has put here are the ways to the user's programs, which are mounts of their own.
static void adopt(const char* path, dev_t device) {
  struct stat status;
  if (lstat(path, &status) != 0 || status.st_dev != device) return;
  keep(path)->clean = status;
  DIR* folder = S_ISDIR(status.st_mode) ? opendir(path) : NULL;
  if (folder == NULL) return;
  for (const struct dirent* entry; (entry = readdir(folder)) != NULL;) {
    char* inner = NULL;
    if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
    if (asprintf(&inner, "%s/%s", path, entry->d_name) > 0) adopt(inner, device);
    free(inner);
  }
  closedir(folder);
}

const char* real_path(const char* path) {
  char* moved = NULL;
  if (prefix_size == 0 || asprintf(&moved, "%.*s%s", (int)prefix_size, roots[0], path) < 0) return path;
  static char* last;
  free(last);
  last = moved;
  return access(moved, F_OK) == 0 ? moved : path;
}

const char* sandbox_path(const char* path) {
  return strncmp(path, roots[0], prefix_size) == 0 ? path + prefix_size : path;
}

void adopt_folders(char** paths) {
  prefix_size = strlen(paths[0]) - strlen("/tmp");
  can_set_times = utimensat(AT_FDCWD, ".", long_ago, 0) == 0;
  for (roots = paths; *paths != NULL; ++paths) {
    struct stat status;
    if (stat(*paths, &status) != 0) give_up(*paths);
    adopt(*paths, status.st_dev);
  }
  standard_input.descriptor = memfd_create("input", MFD_CLOEXEC);
  char path[32];
  snprintf(path, sizeof path, "/proc/self/fd/%d", standard_input.descriptor);
  // Runs share this open file, and so its offset. Here too, /dev/stdin then names the input.
  const int readable = open(path, O_RDONLY | O_CLOEXEC);
  if (readable < 0 || dup2(readable, STDIN_FILENO) < 0) give_up("cannot make a file for the input");
  close(readable);
}

void add_fixture(const char* record, size_t size) {
  uint32_t mode = 0;
  memcpy(&mode, record, sizeof mode);
  struct kept* fixture = keep(record + sizeof mode);
  const size_t start = sizeof mode + strlen(fixture->path) + 1;
  fixture->size = size - start;
  fixture->content = memcpy(resized(NULL, fixture->size + 1), record + start, fixture->size);
  fixture->content[fixture->size] = '\0';
  fixture->clean.st_mode = mode;
  must_rebuild = true;
}

void name_input_files(char* const* names, size_t count) {
  bool same = count == named_count;
  for (size_t i = 0; same && i < count; ++i) same = strcmp(inputs[i].name, names[i]) == 0;
  if (same) return;
  for (size_t i = 0; i < named_count; ++i) {
    free(inputs[i].name);
    close(inputs[i].descriptor);
  }
  for (size_t i = 0; i < count; ++i) inputs[i] = (struct input){strdup(names[i]), -1, {0}};
  named_count = count;
  must_rebuild = true;
}

static bool was_adopted(const struct stat* status) {
  for (const struct kept* each = kept; each < kept + kept_count && each->content == NULL; ++each) {
    if (each->clean.st_ino == status->st_ino && each->clean.st_dev == status->st_dev) return true;
  }
  return false;
}

static void empty(int parent, const char* name, dev_t device) {
  struct stat status;
  if (fstatat(parent, name, &status, AT_SYMLINK_NOFOLLOW) != 0 || status.st_dev != device) return;
  if (S_ISDIR(status.st_mode)) {
    fchmodat(parent, name, 0755, 0);
    const int opened = openat(parent, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR* folder = opened < 0 ? NULL : fdopendir(opened);
    if (folder == NULL) give_up("cannot clean the folder");
    for (const struct dirent* entry; (entry = readdir(folder)) != NULL;) {
      if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0) continue;
      empty(opened, entry->d_name, device);
    }
    closedir(folder);
  }
  if (!was_adopted(&status)) unlinkat(parent, name, S_ISDIR(status.st_mode) ? AT_REMOVEDIR : 0);
}

static bool fill(int file, const char* bytes, size_t size) {
  for (size_t done = 0; done < size;) {
    const ssize_t written = pwrite(file, bytes + done, size - done, (off_t)done);
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) done += (size_t)written;
  }
  return true;
}

static bool create(const struct kept* fixture) {
  const mode_t mode = fixture->clean.st_mode;
  if (S_ISDIR(mode)) return mkdir(fixture->path, 0755) == 0;
  if (S_ISLNK(mode)) return symlink(fixture->content, fixture->path) == 0;
  const int file = open(fixture->path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode & 0777);
  return file >= 0 && fill(file, fixture->content, fixture->size) && close(file) == 0;
}

static void rebuild(void) {
  for (char** root = roots; *root != NULL; ++root) {
    struct stat status;
    if (stat(*root, &status) == 0) empty(AT_FDCWD, *root, status.st_dev);
  }
  for (const struct kept* each = kept; each < kept + kept_count; ++each) {
    if (each->content != NULL && !create(each)) give_up(each->path);
  }
  for (struct input* input = inputs; input < inputs + named_count; ++input) {
    close(input->descriptor);
    input->descriptor = open(input->name, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0644);
    if (input->descriptor < 0 || fstat(input->descriptor, &input->placed) != 0) give_up(input->name);
  }
  for (struct kept* each = kept; each < kept + kept_count; ++each) {
    utimensat(AT_FDCWD, each->path, long_ago, AT_SYMLINK_NOFOLLOW);
    if (lstat(each->path, &each->clean) != 0) give_up(each->path);
  }
  must_rebuild = false;
}

bool folders_are_clean(void) {
  struct stat now;
  for (const struct kept* each = kept; each < kept + kept_count; ++each) {
    if (lstat(each->path, &now) != 0) return false;
    if (!is_input(&now) && (memcmp(&now.st_mtim, &each->clean.st_mtim, sizeof now.st_mtim) != 0 ||
                            now.st_size != each->clean.st_size || now.st_mode != each->clean.st_mode)) {
      return false;
    }
  }
  for (const struct input* input = inputs; input < inputs + named_count; ++input) {
    if (fstat(input->descriptor, &now) != 0 || now.st_mode != input->placed.st_mode) return false;
  }
  return true;
}

static void place(struct input* input, const char* bytes, size_t size) {
  if (ftruncate(input->descriptor, (off_t)size) != 0 || !fill(input->descriptor, bytes, size)) {
    give_up("cannot store the input");
  }
  futimens(input->descriptor, long_ago);
  if (input->placed.st_ino == 0) fstat(input->descriptor, &input->placed);
}

void place_input(const char* bytes, size_t size, size_t first_size) {
  if (must_rebuild || !can_set_times || !folders_are_clean()) rebuild();
  static size_t standard_size = SIZE_MAX;
  const size_t for_standard = named_count == 0 ? size : 0;
  if (for_standard != 0 || standard_size != 0) place(&standard_input, bytes, standard_size = for_standard);
  lseek(STDIN_FILENO, 0, SEEK_SET);
  if (named_count == 1) place(&inputs[0], bytes, size);
  if (named_count == 2) {
    place(&inputs[0], bytes, first_size);
    place(&inputs[1], bytes + first_size, size - first_size);
  }
}

static bool is_file_of(const struct input* input, const struct stat* file) {
  return input->placed.st_ino == file->st_ino && input->placed.st_dev == file->st_dev;
}

bool is_input(const struct stat* file) {
  if (named_count == 0) return is_file_of(&standard_input, file);
  return is_file_of(&inputs[0], file) || (named_count == 2 && is_file_of(&inputs[1], file));
}

bool input_was_read(void) {
  struct stat now;
  const int file = named_count == 0 ? standard_input.descriptor : inputs[0].descriptor;
  if (named_count == 0 && lseek(STDIN_FILENO, 0, SEEK_CUR) > 0) return true;
  if (!can_set_times) return named_count > 0;  // Only a traced run can tell.
  return fstat(file, &now) == 0 && now.st_atim.tv_sec != long_ago[0].tv_sec;
}
