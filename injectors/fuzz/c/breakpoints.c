#include "breakpoints.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "folder.h"
#include "machine.h"

struct module {
  char* path;
  const unsigned char* file;
  uint32_t* blocks;
  uint32_t count;
  bool* disarmed;
};

// Where one process has a module's code. Threads and children get a layout of their own when they trap.
struct placement {
  uint64_t start, end;
  uint64_t base;  // The address of the file's first byte.
  uint32_t module;
};

struct layout {
  pid_t task;
  size_t count;
  struct placement placements[MOST_MODULES];
};

struct entry {
  pid_t task;
  uint64_t address;
  unsigned char code[sizeof breakpoint_code];
};

static struct module modules[MOST_MODULES];
static uint32_t module_count;
static struct layout parked_layout, last_layout;
static pid_t forked_task;
static struct entry entries[64];
static size_t entry_count;
static struct block* reached;
static size_t reached_count, reached_room;

void add_module(const char* record, size_t size) {
  struct module* module = &modules[module_count++];
  memcpy(&module->count, record, sizeof module->count);
  const size_t bytes = module->count * sizeof *module->blocks;
  module->blocks = memcpy(resized(NULL, bytes), record + sizeof module->count, bytes);
  module->disarmed = memset(resized(NULL, module->count), 0, module->count);
  module->path = strndup(record + sizeof module->count + bytes, size - sizeof module->count - bytes);
  const int file = open(real_path(module->path), O_RDONLY | O_CLOEXEC);
  module->file = mmap(NULL, (size_t)lseek(file, 0, SEEK_END), PROT_READ, MAP_PRIVATE, file, 0);
  if (module->file == MAP_FAILED) give_up(module->path);
  close(file);
}

static void read_layout(pid_t task, struct layout* layout) {
  layout->task = task;
  layout->count = 0;
  const char* line = proc_text(task, "maps", NULL);
  for (const char* end; (end = strchr(line, '\n')) != NULL; line = end + 1) {
    const char* path = memchr(line, '/', (size_t)(end - line));
    char* rest = NULL;
    struct placement found = {.start = strtoull(line, &rest, 16)};
    found.end = strtoull(rest + 1, &rest, 16);
    if (path == NULL || rest[3] != 'x' || rest[4] != 'p') continue;
    path = sandbox_path(path);
    found.base = found.start - strtoull(rest + 6, NULL, 16);
    for (; found.module < module_count && layout->count < MOST_MODULES; ++found.module) {
      const char* known = modules[found.module].path;
      if (strlen(known) == (size_t)(end - path) && strncmp(known, path, strlen(known)) == 0) {
        layout->placements[layout->count++] = found;
      }
    }
  }
}

static const struct layout* layout_of(pid_t task) {
  if (task == forked_task) return &parked_layout;
  if (task != last_layout.task) read_layout(task, &last_layout);
  return &last_layout;
}

static const struct placement* placement_of(const struct layout* layout, uint64_t address) {
  for (const struct placement* each = layout->placements; each < layout->placements + layout->count; ++each) {
    if (address >= each->start && address < each->end) return each;
  }
  return NULL;
}

static void arm(const struct layout* layout) {
  const int memory = proc_open(layout->task, "mem", O_RDWR);
  for (const struct placement* each = layout->placements; each < layout->placements + layout->count; ++each) {
    const struct module* module = &modules[each->module];
    if (module->count == 0) continue;
    const size_t size = each->end - each->start;
    unsigned char* code = resized(NULL, size);
    const size_t got = read_memory(layout->task, each->start, code, size);
    for (uint32_t i = 0; i < module->count; ++i) {
      const uint64_t at = each->base + module->blocks[i] - each->start;
      if (at >= got || module->disarmed[i]) continue;
      memcpy(code + at, breakpoint_code, sizeof breakpoint_code);
      // Landlock keeps /proc read-only, which leaves the slow way.
      if (memory < 0) write_code(layout->task, each->start + at, breakpoint_code, sizeof breakpoint_code);
    }
    // If this fails, the task is dead or the kernel forbids it. Either way the run reports no coverage.
    (void)!pwrite(memory, code, got, (off_t)each->start);
    free(code);
  }
  close(memory);
}

void arm_parked_task(void) {
  read_layout(parked_task, &parked_layout);
  arm(&parked_layout);
}

void disarm(const struct block* blocks, size_t count) {
  for (const struct block* block = blocks; block < blocks + count; ++block) {
    const struct module* module = &modules[block->module];
    const uint32_t offset = module->blocks[block->index];
    module->disarmed[block->index] = true;
    for (size_t i = 0; parked_task != 0 && i < parked_layout.count; ++i) {
      const struct placement* each = &parked_layout.placements[i];
      const uint64_t address = each->base + offset;
      if (each->module == block->module && address >= each->start && address < each->end) {
        write_code(parked_task, address, module->file + offset, sizeof breakpoint_code);
      }
    }
  }
}

uint64_t entry_point(pid_t task) {
  size_t size = 0;
  const char* vector = proc_text(task, "auxv", &size);
  for (uint64_t pair[2]; size >= sizeof pair; vector += sizeof pair, size -= sizeof pair) {
    memcpy(pair, vector, sizeof pair);
    if (pair[0] == AT_ENTRY) return pair[1];
  }
  return 0;
}

void arm_at_entry(pid_t task) {
  if (task == forked_task) forked_task = 0;
  last_layout.task = 0;
  if (entry_count == sizeof entries / sizeof *entries) return;
  struct entry entry = {.task = task, .address = entry_point(task)};
  if (read_memory(task, entry.address, entry.code, sizeof entry.code) != sizeof entry.code) return;
  write_code(task, entry.address, breakpoint_code, sizeof breakpoint_code);
  entries[entry_count++] = entry;
}

void begin_coverage(pid_t forked) {
  forked_task = forked;
  last_layout.task = 0;
  entry_count = reached_count = 0;
}

static bool take_entry(pid_t task, uint64_t address) {
  for (struct entry* entry = entries; entry < entries + entry_count; ++entry) {
    if (entry->task != task || entry->address != address) continue;
    write_code(task, address, entry->code, sizeof entry->code);
    *entry = entries[--entry_count];
    read_layout(task, &last_layout);
    arm(&last_layout);
    return true;
  }
  return false;
}

static int compare_offsets(const void* left, const void* right) {
  return (*(const uint32_t*)left > *(const uint32_t*)right) -
         (*(const uint32_t*)left < *(const uint32_t*)right);
}

static bool take_block(pid_t task, uint64_t address) {
  const struct placement* placement = placement_of(layout_of(task), address);
  if (placement == NULL) return false;
  const struct module* module = &modules[placement->module];
  const uint32_t offset = (uint32_t)(address - placement->base);
  const uint32_t* found = bsearch(&offset, module->blocks, module->count, sizeof offset, compare_offsets);
  if (found == NULL) return false;
  write_code(task, address, module->file + offset, sizeof breakpoint_code);
  if (reached_count == reached_room) {
    reached_room = 2 * reached_room + 64;
    reached = resized(reached, reached_room * sizeof *reached);
  }
  reached[reached_count++] = (struct block){placement->module, (uint32_t)(found - module->blocks)};
  return true;
}

bool take_breakpoint(pid_t task) {
  registers all;
  if (!get_registers(task, &all)) return false;
  PC_OF(all) -= BREAKPOINT_ADVANCE;
  return (take_entry(task, PC_OF(all)) || take_block(task, PC_OF(all))) && set_registers(task, &all);
}

const struct block* reached_blocks(size_t* count) {
  *count = reached_count;
  return reached;
}

uint64_t crash_signature(pid_t task, const struct crash* crash) {
  enum { CALLERS = 3 };
  static uint64_t stack[8 << 10];
  registers all;
  if (!get_registers(task, &all)) return 0;
  const struct layout* layout = layout_of(task);
  uint64_t signature = (uint64_t)crash->signal * 4 + crash->sender;
  // An overflowed stack is good again a little higher up, and only the recursion tells anything.
  const uint64_t from = SP_OF(all) + (crash->stack_overflow ? 128 << 10 : 0);
  const size_t words = read_memory(task, from, stack, sizeof stack) / sizeof *stack;
  uint64_t lowest = UINT64_MAX;
  unsigned callers = 0;
  for (size_t i = 0; i < words && callers < CALLERS; ++i) {
    if (placement_of(layout, stack[i]) == NULL) continue;
    if (stack[i] < lowest) lowest = stack[i];
    if (crash->stack_overflow) continue;
    signature = signature * 1000003 + stack[i];
    // In the modules' own code, the instruction says nearly all.
    callers += placement_of(layout, PC_OF(all)) != NULL && crash->sender == SENT_BY_KERNEL ? CALLERS : 1;
  }
  return signature * 1000003 + (crash->stack_overflow ? lowest : PC_OF(all));
}
