// Puts every private, writable page of the process back as it was.
//
// At first each page is either absent or shared with the supervisor, so a write to one, by the process or by
// the kernel, raises the count of page faults. Only then are they looked at. A page with content that has
// become the process's own is copied back after each case from then on. Of those that were absent, a few
// stay, to be cleared after each case, and the rest are dropped again.
#include <sys/resource.h>

#include "core.h"

enum {
  MAX_RUNS = 256,
  MAX_SAVED_BYTES = 1 << 20,
  MAX_KEPT = 48,
  FEW_KEPT = 16,
  CASES_BETWEEN_DROPS = 128,
  MAX_ABSENT_BYTES = 128 << 20,  // Beyond either, forking is cheaper.
};

struct run {
  char* start;
  size_t size;
};

struct runs {
  size_t count, bytes;
  struct run run[MAX_RUNS];
};

static struct image {
  struct runs saved, absent;
  struct {
    char* page;
    const char* content;
  } written[MAX_SAVED_BYTES / 4096];
  size_t written_count;
  const char* next_content;
  struct run dropping;
  char* kept[MAX_KEPT];
  size_t kept_count;
  unsigned cases;
  long faults;
  struct floating_state floating;
  char maps[128 << 10];
  _Alignas(64) char content[MAX_SAVED_BYTES];
}* const image = (struct image*)OWN->image;
_Static_assert(sizeof *image <= sizeof OWN->image, "the image has its own room");

static long page_faults(void) {
  struct rusage usage;
  RAW(getrusage, RUSAGE_THREAD, &usage);
  return usage.ru_minflt + usage.ru_majflt;
}

static bool add_page(struct runs* runs, char* page) {
  struct run* last = &runs->run[runs->count > 0 ? runs->count - 1 : 0];
  if (runs->count == 0 || last->start + last->size != page) {
    if (runs->count == MAX_RUNS) return false;
    *(last = &runs->run[runs->count++]) = (struct run){page, 0};
  }
  last->size += page_size;
  runs->bytes += page_size;
  return true;
}

static long open_page_map(void) { return RAW(openat, AT_FDCWD, "/proc/self/pagemap", O_RDONLY); }

static bool exists(uint64_t entry) { return entry >> 62 != 0; }  // In memory or in swap.

// In swap, or mapped by no other process and not from a file.
static bool may_be_written(uint64_t entry) {
  return entry >> 62 & 1 || (entry >> 56 & 1 && !(entry >> 61 & 1));
}

// Gives `visit` each page's entry, until it returns false.
static inline bool for_each_page(long page_map, struct run run, bool (*visit)(char* page, uint64_t entry)) {
  uint64_t entries[1024];
  for (size_t done = 0, pages = run.size / page_size; done < pages; done += COUNT(entries)) {
    const size_t count = pages - done < COUNT(entries) ? pages - done : COUNT(entries);
    if (RAW(pread64, page_map, entries, count * 8, ((uintptr_t)run.start / page_size + done) * 8) !=
        (long)count * 8)
      return false;
    for (size_t i = 0; i < count; i++) {
      if (!visit(run.start + (done + i) * page_size, entries[i])) return false;
    }
  }
  return true;
}

static bool sort_anonymous_page(char* page, uint64_t entry) {
  return add_page(exists(entry) ? &image->saved : &image->absent, page);
}

static bool sort_file_page(char* page, uint64_t entry) {
  (void)entry;
  return add_page(&image->saved, page);
}

static const char* read_hex(const char* text, char** address) {
  uintptr_t number = 0;
  for (; *text != '-' && *text != ' '; text++)
    number = number * 16 + (uintptr_t)(*text <= '9' ? *text - '0' : *text - 'a' + 10);
  *address = (char*)number;
  return text + 1;
}

// A line is "START-END rw-p OFFSET MAJOR:MINOR INODE PATH".
static bool sort_mapping(long page_map, const char* line) {
  char *start = NULL, *end = NULL;
  const char* field = read_hex(read_hex(line, &start), &end);
  if (field[1] != 'w' || field[3] != 'p' || (start >= OWN_START && start < OWN_END)) return true;
  if (end - start > MAX_ABSENT_BYTES) return false;
  for (int skipped = 0; skipped < 3; skipped++) field += rb_find(field, ' ', 64) + 1;
  return for_each_page(page_map, (struct run){start, (size_t)(end - start)},
                       *field == '0' ? sort_anonymous_page : sort_file_page);
}

static void restore_known_pages(void) {
  for (size_t i = 0; i < image->written_count; i++)
    copy_bytes(image->written[i].page, image->written[i].content, page_size);
  for (size_t i = 0; i < image->kept_count; i++) fill_bytes(image->kept[i], 0, page_size);
  restore_floating_state(&image->floating);
}

bool take_image(void) {
  const size_t size = (size_t)read_whole("/proc/self/maps", image->maps, sizeof image->maps);
  const long page_map = open_page_map();
  bool fits = size > 0 && size + 1 < sizeof image->maps;
  for (size_t at = 0; fits && at < size; at += rb_find(image->maps + at, '\n', size - at) + 1) {
    fits = sort_mapping(page_map, image->maps + at);
  }
  RAW(close, page_map);
  if (!fits || image->saved.bytes > sizeof image->content || image->absent.bytes > MAX_ABSENT_BYTES)
    return false;
  char* content = image->content;
  for (const struct run* run = image->saved.run; run < image->saved.run + image->saved.count; run++) {
    copy_bytes(content, run->start, run->size);
    content += run->size;
  }
  save_floating_state(&image->floating);
  restore_image(true);
  return true;
}

static bool settle_saved_page(char* page, uint64_t entry) {
  const char* content = image->next_content;
  image->next_content += page_size;
  if (!may_be_written(entry)) return true;
  size_t i = 0;
  while (i < image->written_count && image->written[i].page != page) i++;
  if (i < image->written_count) return true;
  image->written[image->written_count].page = page;
  image->written[image->written_count++].content = content;
  copy_bytes(page, content, page_size);
  return true;
}

static void drop(void) {
  if (image->dropping.size > 0) RAW(madvise, image->dropping.start, image->dropping.size, MADV_DONTNEED);
  image->dropping.size = 0;
}

static bool settle_absent_page(char* page, uint64_t entry) {
  if (!exists(entry)) return true;
  for (size_t i = 0; i < image->kept_count; i++) {
    if (image->kept[i] == page) return true;
  }
  if (image->kept_count < MAX_KEPT && image->cases != 0) {
    image->kept[image->kept_count++] = page;
    fill_bytes(page, 0, page_size);
    return true;
  }
  if (image->dropping.start + image->dropping.size != page) drop();
  if (image->dropping.size == 0) image->dropping.start = page;
  image->dropping.size += page_size;
  return true;
}

void restore_image(bool unsure) {
  // Pages that one stretch of cases needed would otherwise burden all that follow.
  if (++image->cases >= CASES_BETWEEN_DROPS && image->kept_count > FEW_KEPT)
    image->cases = 0, image->kept_count = 0;
  restore_known_pages();
  if (!unsure && image->cases != 0 && page_faults() == image->faults) return;
  const long page_map = open_page_map();
  image->next_content = image->content;
  for (size_t i = 0; i < image->saved.count; i++) {
    if (!for_each_page(page_map, image->saved.run[i], settle_saved_page)) end_process(1);
  }
  for (size_t i = 0; i < image->absent.count; i++) {
    if (!for_each_page(page_map, image->absent.run[i], settle_absent_page)) end_process(1);
  }
  drop();
  RAW(close, page_map);
  image->faults = page_faults();
}
