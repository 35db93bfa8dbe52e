// Checks the lists that scandir, glob and getdents return.
#pragma once

#include <dirent.h>
#include <glob.h>

#include "../../../typevalues/c/folders.h"

static inline bool are_sorted_entries(struct dirent** list, long count, const char* folder, int direction) {
  int fd = open(folder, O_PATH);
  for (long i = 0; i < count; i++) {
    struct stat status;
    if (fstatat(fd, list[i]->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0) return false;
    int order = i > 0 ? strcmp(list[i]->d_name, list[i - 1]->d_name) : direction;
    if (order * direction <= 0) return false;
  }
  return true;
}

static inline int order_of_entries(const struct dirent** a, const struct dirent** b) {
  return strcmp((*a)->d_name, (*b)->d_name);
}

// Whether `size` bytes are whole records, each of an entry of the folder.
static inline bool are_entry_records(const void* records, long size, int folder) {
  long at = 0;
  while (at < size) {
    const struct dirent* entry = (const struct dirent*)((const char*)records + at);
    struct stat status;
    if (fstatat(folder, entry->d_name, &status, AT_SYMLINK_NOFOLLOW) != 0 && errno != EACCES) return false;
    if (entry->d_reclen == 0) return false;
    at += entry->d_reclen;
  }
  return at == size;
}

static inline const char* glob_answer(int flags) {
  return (flags & GLOB_NOESCAPE) != 0 ? glob_answers.literal : glob_answers.escaping;
}

static inline long glob_match_count(int flags) {
  long count = 0;
  for (const char* at = glob_answer(flags); *at != '\0'; at++) count += *at == ';';
  return count;
}

static inline bool is_glob_match(const char* found, const char* match, int flags) {
  size_t length = strlen(match);
  if (strncmp(found, match, length) != 0) return false;
  if ((flags & GLOB_MARK) == 0 || !S_ISDIR(mode_at(match, true)) || strcmp(match, "/") == 0)
    return found[length] == '\0';
  return strcmp(found + length, "/") == 0 || (match[length - 1] == '/' && found[length] == '\0');
}

static inline bool are_glob_matches(char* const* found, int flags) {
  long count = glob_match_count(flags);
  char* match = text_of(glob_answer(flags));
  for (long i = 0; i < count; i++, match += strlen(match) + 1) {
    *strchr(match, ';') = '\0';
    bool listed = is_glob_match(found[i], match, flags);
    for (long j = 0; j < count && (flags & GLOB_NOSORT) != 0; j++)
      listed |= is_glob_match(found[j], match, flags);
    if (!listed) return false;
  }
  return true;
}

static inline bool lists_path(const glob_t* found, const char* path) {
  for (size_t i = 0; i < found->gl_pathc; i++) {
    if (strcmp(found->gl_pathv[i], path) == 0) return true;
  }
  return false;
}
