// A case's arguments in memory: each ends at a guard page, and is checked for writes that were not allowed.
#include "core.h"

enum { SLOTS = 12, SLOT_SIZE = 128 << 10, READ_ONLY_SLOTS = 3, MAX_OBJECTS = 32, MARGIN = 16 };

static const uint64_t margin_word = 0xc5c5c5c5c5c5c5c5;
typedef uint64_t margin_part __attribute__((aligned(1), may_alias));

static struct object {
  char *start, *end;
  const char *writable_start, *writable_end;  // Both null while the contract has not spoken of it.
  uint64_t before, after;                     // Checksums of what lies either side of that.
  uint8_t parameter;
} objects[MAX_OBJECTS];
static unsigned object_count, slots_mapped, slots_used, read_only_slots_used;
static unsigned slots_kept, read_only_slots_kept;
static size_t slot_sizes[SLOTS];  // Of the object in each.
static int owner = -1;

static char* slot_start(unsigned slot) { return OBJECTS_START + slot * (SLOT_SIZE + page_size); }

static char* read_only_page(unsigned slot) { return slot_start(SLOTS) + page_size * 2 * slot; }

// Each mapping slows a fork, so the guard pages are mere gaps, and a forked case maps just the slots it uses.
static char* take_slot(size_t size) {
  if (slots_used == slots_mapped) map_at(slot_start(slots_mapped++), SLOT_SIZE, MAP_PRIVATE);
  slot_sizes[slots_used] = size;
  return slot_start(slots_used++);
}

void map_all_slots(void) {
  while (slots_mapped < SLOTS) map_at(slot_start(slots_mapped++), SLOT_SIZE, MAP_PRIVATE);
}

bool map_slot_at(const void* address) {
  if (!is_in_slot(address) || (const char*)address < slot_start(slots_mapped)) return false;
  map_all_slots();
  return true;
}

// A read-only page is filled through a second mapping, which takes no system call.
void map_read_only_slots(void) {
  map_at(READ_ONLY_ALIASES, READ_ONLY_SLOTS * page_size, MAP_SHARED);
  for (unsigned slot = 0; slot < READ_ONLY_SLOTS; slot++) {
    char* page = read_only_page(slot);
    RAW(mremap, READ_ONLY_ALIASES + slot * page_size, 0, page_size, MREMAP_MAYMOVE | MREMAP_FIXED, page);
    if (RAW(mprotect, page, page_size, PROT_READ) != 0) give_up("cannot map its objects");
  }
}

void objects_are_for(int parameter) { owner = parameter; }

// Returns the start of the guard page.
static char* map_with_guard(size_t size) {
  size_t span = (size + page_size - 1) / page_size * page_size;
  long area = rb_system_call(SYS_mmap, 0, (long)(span + page_size), PROT_READ | PROT_WRITE,
                             MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (area == -1 ||
      rb_system_call(SYS_mprotect, area + (long)span, (long)page_size, PROT_NONE, 0, 0, 0) != 0) {
    rb_give_up();
  }
  return (char*)area + span;
}

void* rb_guarded(size_t size) {
  bool fits = size <= SLOT_SIZE - MARGIN && slots_used < SLOTS;
  char *end = fits ? take_slot(size) + SLOT_SIZE : map_with_guard(size + MARGIN), *start = end - size;
  if (owner >= 0 && size > 0 && object_count < MAX_OBJECTS) {
    objects[object_count++] = (struct object){.start = start, .end = end, .parameter = (uint8_t)owner};
    ((margin_part*)start)[-1] = ((margin_part*)start)[-2] = margin_word;
  }
  return start;
}

void* rb_read_only(const void* bytes, size_t size) {
  if (size > page_size || read_only_slots_used == READ_ONLY_SLOTS) {
    char* copy = rb_copy(map_with_guard(size) - size, bytes, size);
    size_t into_page = (uintptr_t)copy % page_size;
    rb_system_call(SYS_mprotect, (long)(copy - into_page), (long)(into_page + size), PROT_READ, 0, 0, 0);
    return copy;
  }
  char* alias = READ_ONLY_ALIASES + read_only_slots_used * page_size;
  fill_bytes(alias, 0, page_size - size);
  copy_bytes(alias + page_size - size, bytes, size);
  return read_only_page(read_only_slots_used++) + page_size - size;
}

void release_objects(void) { object_count = 0; }

void keep_objects(void) {
  slots_kept = slots_used;
  read_only_slots_kept = read_only_slots_used;
}

void forget_objects(void) {
  for (unsigned slot = slots_kept; slot < slots_used; slot++)
    fill_bytes(slot_start(slot) + SLOT_SIZE - slot_sizes[slot] - MARGIN, 0, slot_sizes[slot] + MARGIN);
  object_count = 0;
  slots_used = slots_kept;
  read_only_slots_used = read_only_slots_kept;
}

bool is_in_slot(const void* address) {
  const size_t offset = (size_t)((const char*)address - OBJECTS_START), stride = SLOT_SIZE + page_size;
  return offset / stride < SLOTS && offset % stride < SLOT_SIZE;
}

void rb_may_write(int parameter, const void* start, __int128 size) {
  const char* from = start;
  for (struct object* object = objects; object < objects + object_count; object++) {
    if (from < object->start || from >= object->end) continue;
    const char* to = size > object->end - from ? object->end : from + (size < 0 ? 0 : size);
    if (object->writable_start == object->writable_end) {
      object->writable_start = from;
      object->writable_end = to;
      object->parameter = (uint8_t)parameter;
    } else if (from != to) {
      if (from < object->writable_start) object->writable_start = from;
      if (to > object->writable_end) object->writable_end = to;
    }
  }
}

static uint64_t sum_before(const struct object* object) {
  return checksum(object->start, (size_t)(object->writable_start - object->start));
}

static uint64_t sum_after(const struct object* object) {
  return checksum(object->writable_end, (size_t)(object->end - object->writable_end));
}

void seal_objects(void) {
  for (struct object* object = objects; object < objects + object_count; object++) {
    if (object->writable_start == NULL) continue;
    object->before = sum_before(object);
    object->after = sum_after(object);
  }
}

bool find_overrun(uint8_t* parameter) {
  for (const struct object* object = objects; object < objects + object_count; object++) {
    const margin_part* margin = (const margin_part*)object->start - 2;
    bool intact = margin[0] == margin_word && margin[1] == margin_word;
    if (object->writable_start != NULL)
      intact &= object->before == sum_before(object) && object->after == sum_after(object);
    if (intact) continue;
    *parameter = object->parameter;
    return true;
  }
  return false;
}

bool is_just_past_object(const void* address, uint8_t* parameter) {
  for (const struct object* object = objects; object < objects + object_count; object++) {
    if ((uintptr_t)address - (uintptr_t)object->end >= page_size) continue;
    *parameter = object->parameter;
    return true;
  }
  return false;
}
