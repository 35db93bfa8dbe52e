// Directory streams, file trees and glob patterns, each with a record of what it must yield.
#pragma once

#include <dirent.h>
#include <ftw.h>
#include <glob.h>
#include <stdlib.h>

#include "descriptors.h"
#include "paths.h"

// The folder that the case lists. Its entries are numbered, and dot and dot-dot come after them.
struct folder_listing {
  const char* folder;
  int entries;
  bool seen[160];
  int told_entry;
} folder_listing;

static inline char* numbered_folder(int entries, size_t name_length) {
  const char* folder = empty_folder();
  char* path = joined(joined(folder, "/"), repeated("n", name_length));
  char* name = path + strlen(folder) + 1;
  for (int i = 0; i < entries; i++) {
    name[0] = (char)('0' + i / 100);
    name[1] = (char)('0' + i / 10 % 10);
    name[2] = (char)('0' + i % 10);
    if (i == 1)
      make_link(path, "nowhere");
    else if (i == 2)
      make_folder(path);
    else
      make_node(path, S_IFREG);
  }
  folder_listing = (struct folder_listing){.folder = folder, .entries = entries};
  return text_of(folder);
}

static inline int entry_number(const char* name) {
  if (name[0] == '.') return folder_listing.entries + (name[1] == '.');
  return (name[0] - '0') * 100 + (name[1] - '0') * 10 + name[2] - '0';
}

// Whether this is an entry of the folder, and one that has not come before.
static inline bool is_next_entry(const struct dirent* entry) {
  char path[2 * NAME_MAX];
  size_t at = strlen(folder_listing.folder);
  int number = entry_number(entry->d_name);
  if (number < 0 || number > folder_listing.entries + 1 || folder_listing.seen[number]) return false;
  folder_listing.seen[number] = true;
  memcpy(path, folder_listing.folder, at);
  path[at] = '/';
  memcpy(path + at + 1, entry->d_name, strlen(entry->d_name) + 1);
  return (long)entry->d_ino == inode_at(path, false);
}

static inline bool all_entries_came(void) {
  return memchr(folder_listing.seen, 0, (size_t)folder_listing.entries) == NULL;
}

static inline bool lists_the_rest(DIR* stream) {
  for (struct dirent* entry; (entry = readdir(stream)) != NULL;) {
    if (!is_next_entry(entry)) return false;
  }
  return all_entries_came();
}

static inline bool lists_everything(DIR* stream) {
  memset(folder_listing.seen, 0, sizeof folder_listing.seen);
  return lists_the_rest(stream);
}

static inline long entries_left_in(DIR* stream) {
  long count = 0;
  while (readdir(stream) != NULL) count++;
  return count;
}

static inline DIR* folder_stream(int entries, size_t name_length) {
  DIR* stream = opendir(numbered_folder(entries, name_length));
  require(stream != NULL);
  return stream;
}

static inline DIR* after_entries(DIR* stream, int count) {
  for (struct dirent* entry; count > 0 && (entry = readdir(stream)) != NULL; count--)
    require(is_next_entry(entry));
  return stream;
}

static inline DIR* rewound_stream(DIR* stream) {
  entries_left_in(stream);
  rewinddir(stream);
  return stream;
}

static inline DIR* without_its_folder(DIR* stream) {
  require(rmdir(folder_listing.folder) == 0);
  return stream;
}

// The number of the entry that comes next, or -1 at the end.
static inline int next_entry_number(DIR* stream) {
  struct dirent* entry = readdir(stream);
  return entry ? entry_number(entry->d_name) : -1;
}

// The stream's position, after which the stream is moved on by one entry, or to its end.
static inline long place_left(DIR* stream, bool to_the_end) {
  long place = telldir(stream);
  folder_listing.told_entry = next_entry_number(stream);
  if (to_the_end) entries_left_in(stream);
  return place;
}

static inline bool is_back_in_place(DIR* stream) {
  return next_entry_number(stream) == folder_listing.told_entry;
}

static inline bool leads_back(DIR* stream, long place) {
  place_left(stream, true);
  seekdir(stream, place);
  return is_back_in_place(stream);
}

static inline struct dirent* entry_named(const char* name) {
  struct dirent* entry = guarded(sizeof *entry);
  memcpy(entry->d_name, name, strlen(name) + 1);
  return entry;
}

static inline int selects_all(const struct dirent* entry) { return entry != NULL ? -1 : 0; }

static inline int selects_none(const struct dirent* entry) { return entry == NULL; }

// Like any function of the application's, it may leave errno set.
static inline int selects_visible(const struct dirent* entry) {
  errno = EDOM;
  return entry->d_name[0] != '.';
}

static inline int names_ascend(const struct dirent** a, const struct dirent** b) {
  errno = EDOM;
  return strcmp((*a)->d_name, (*b)->d_name);
}

static inline int names_descend(const struct dirent** a, const struct dirent** b) {
  return names_ascend(b, a);
}

// Makes a tree from entries that end in ';': "folder/", "link>target" or "file". Returns its root.
static inline char* tree_in(const char* root, const char* entries) {
  char path[64];
  size_t at = strlen(root) + 1;
  memcpy(path, root, at - 1);
  path[at - 1] = '/';
  for (const char* end; (end = strchr(entries, ';')) != NULL; entries = end + 1) {
    memcpy(path + at, entries, (size_t)(end - entries));
    path[at + (size_t)(end - entries)] = '\0';
    char* arrow = strchr(path, '>');
    if (arrow) *arrow = '\0';
    if (arrow)
      make_link(path, arrow + 1);
    else if (end[-1] == '/')
      make_folder(path);
    else
      make_node(path, S_IFREG);
  }
  return text_of(root);
}

static inline char* tree_of(const char* entries) { return tree_in(empty_folder(), entries); }

static inline char* with_mode_below(char* root, const char* inner, mode_t mode) {
  with_mode(joined(root, inner), mode);
  return root;
}

static inline char* chain_of_folders(size_t depth) {
  const char* root = empty_folder();
  char* path = nested("", root, "/d", depth);
  for (char* slash = path + strlen(root) + 2; *slash == '/'; slash += 2) {
    *slash = '\0';
    make_folder(path);
    *slash = '/';
  }
  make_folder(path);
  return text_of(root);
}

// Each pattern comes with its matches, in order and each ending in ';', with and without GLOB_NOESCAPE.
struct glob_answers {
  const char* escaping;
  const char* literal;
  int errors;
  int last_error;
} glob_answers;

static inline const char* glob_pattern_of(const char* pattern, const char* escaping, const char* literal) {
  tree_in(".", "a.c;b.c;ab;.hidden;x*y;x\\y;[;sub/;sub/c.c;sub/deep/;to>sub;void>none;.loop>.loop;.locked/;");
  with_mode(".locked", 0);
  glob_answers = (struct glob_answers){.escaping = escaping, .literal = literal};
  return text_of(pattern);
}

static inline const char* glob_pattern(const char* pattern, const char* matches) {
  return glob_pattern_of(pattern, matches, matches);
}

static inline int glob_carries_on(const char* path, int error) {
  glob_answers.errors += path != NULL;
  glob_answers.last_error = error;
  return 0;
}

static inline int glob_gives_up(const char* path, int error) { return glob_carries_on(path, error) - 1; }

static inline glob_t* glob_record(size_t offsets) {
  glob_t* record = unwritten(sizeof *record);
  record->gl_offs = offsets;
  return record;
}

static inline glob_t* used_glob_record(int flags) {
  glob_t* record = glob_record(2);
  require(glob("zz", GLOB_NOCHECK | flags, NULL, record) == 0);
  return record;
}

// What the callback of nftw has seen.
struct tree_walk {
  int flags;
  int stop_at;
  int visits;
  int last_level;
  int start;
  bool wrong_kind, wrong_place, wrong_order, wrong_folder;
} tree_walk;

static inline int walking_with(int flags) {
  tree_walk.flags = flags;
  tree_walk.last_level = -1;
  tree_walk.start = renumbered(opened(".", O_PATH), 63);
  return flags;
}

static inline bool is_kind_of_visit(const char* path, const struct stat* given, int kind) {
  bool physical = (tree_walk.flags & FTW_PHYS) != 0;
  struct stat actual;
  if (fstatat(tree_walk.start, path, &actual, physical ? AT_SYMLINK_NOFOLLOW : 0) != 0) {
    return errno == EACCES ? kind == FTW_NS : kind == FTW_SLN && S_ISLNK(given->st_mode);
  }
  if (given->st_ino != actual.st_ino || given->st_mode != actual.st_mode) return false;
  if (!S_ISDIR(actual.st_mode)) return kind == (S_ISLNK(actual.st_mode) ? FTW_SL : FTW_F);
  if (faccessat(tree_walk.start, path, R_OK, 0) != 0) return kind == FTW_DNR;
  return kind == ((tree_walk.flags & FTW_DEPTH) != 0 ? FTW_DP : FTW_D);
}

static inline int checks_visit(const char* path, const struct stat* status, int kind, struct FTW* place) {
  int error = errno, step = place->level - tree_walk.last_level;
  tree_walk.wrong_kind |= !is_kind_of_visit(path, status, kind);
  tree_walk.wrong_place |= place->base != (int)last_component_at(path);
  tree_walk.wrong_order |= (tree_walk.flags & FTW_DEPTH) != 0 ? step < -1 : step > 1;
  if ((tree_walk.flags & FTW_CHDIR) != 0 && kind == FTW_F) {
    tree_walk.wrong_folder |= inode_at(path + place->base, true) != (long)status->st_ino;
  }
  tree_walk.last_level = place->level;
  errno = error;
  return ++tree_walk.visits == tree_walk.stop_at ? 42 : 0;
}

static inline int stops_at_once(const char* path, const struct stat* status, int kind, struct FTW* place) {
  tree_walk.stop_at = 1;
  return checks_visit(path, status, kind, place);
}

static inline int stops_later(const char* path, const struct stat* status, int kind, struct FTW* place) {
  tree_walk.stop_at = 3;
  return checks_visit(path, status, kind, place);
}
