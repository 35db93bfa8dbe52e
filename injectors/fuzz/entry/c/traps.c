// Setting and taking a trap calls nothing in the C library, whose own code may be full of them.
#include <link.h>
#include <stdlib.h>
#include <string.h>

#include "../../c/machine.h"
#include "entry.h"

enum { MOST_MODULES = 64 };

struct trap {
  char code[sizeof breakpoint_code];
};

static struct module {
  char* base;  // Where the file's first byte would be.
  char *start, *end;
  const struct entry_block* blocks;
  uint32_t count;
  struct trap* traps;
} modules[MOST_MODULES];
static size_t module_count;

static struct sprung {
  const struct module* module;
  uint32_t block;
} sprung[1 << 14];
static uint32_t sprung_count;

static void write_code(char* address, const void* bytes) {
  for (size_t i = 0; i < sizeof breakpoint_code; i++) ((volatile char*)address)[i] = ((const char*)bytes)[i];
  __builtin___clear_cache(address, address + sizeof breakpoint_code);
}

static void add_module(const struct entry_module* given, const struct dl_phdr_info* object) {
  for (const ElfW(Phdr)* part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++) {
    if (part->p_type != PT_LOAD || !(part->p_flags & PF_X) || module_count == MOST_MODULES) continue;
    char* start = (char*)(object->dlpi_addr + part->p_vaddr);
    const size_t into_page = (uintptr_t)start % page_size;
    struct trap* traps = calloc(given->blocks.count + 1, sizeof *traps);
    if (traps == NULL || RAW(mprotect, start - into_page, into_page + part->p_memsz,
                             PROT_READ | PROT_WRITE | PROT_EXEC) != 0) {
      tally->is_blind = true;
      free(traps);
      continue;
    }
    modules[module_count++] = (struct module){
        start - part->p_offset, start, start + part->p_memsz, ITEMS(struct entry_block, code, given->blocks),
        given->blocks.count,    traps};
  }
}

static int look_at_object(struct dl_phdr_info* object, size_t size, void* unused) {
  (void)size, (void)unused;
  char* path = realpath(object->dlpi_name, NULL);
  const struct entry_module* given = ITEMS(struct entry_module, code, code->modules);
  for (uint32_t i = 0; path != NULL && i < code->modules.count; i++) {
    if (strcmp(strrchr(path, '/') + 1, (const char*)code + given[i].name) == 0) add_module(&given[i], object);
  }
  free(path);
  return 0;
}

void set_traps(void) {
  dl_iterate_phdr(look_at_object, NULL);
  for (const struct module* module = modules; module < modules + module_count; module++) {
    for (uint32_t i = 0; i < module->count; i++) {
      char* address = module->base + module->blocks[i].offset;
      if (address < module->start || address >= module->end) continue;
      __builtin_memcpy(module->traps[i].code, address, sizeof breakpoint_code);
      write_code(address, breakpoint_code);
    }
  }
}

// The number of the block that starts there, or the count of them.
static uint32_t block_at(const struct module* module, const char* address) {
  uint32_t low = 0;
  for (uint32_t high = module->count; low < high;) {
    const uint32_t middle = (low + high) / 2;
    if (module->base + module->blocks[middle].offset < address) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return module->base + module->blocks[low].offset == address ? low : module->count;
}

bool take_trap(ucontext_t* context) {
  char* address = (char*)PC_IN(context) - BREAKPOINT_ADVANCE;
  for (const struct module* module = modules; module < modules + module_count; module++) {
    const uint32_t block =
        address >= module->start && address < module->end ? block_at(module, address) : module->count;
    if (block == module->count) continue;
    write_code(address, module->traps[block].code);
    PC_IN(context) -= BREAKPOINT_ADVANCE;
    if (tally->is_in_case && sprung_count < COUNT(sprung))
      sprung[sprung_count++] = (struct sprung){module, block};
    return true;
  }
  return false;
}

uint32_t credit_traps(void) {
  const uint32_t count = sprung_count;
  for (const struct sprung* one = sprung; one < sprung + count; one++) {
    const struct entry_block* block = &one->module->blocks[one->block];
    offer_clues(block[0].first_clue, block[1].first_clue);
  }
  sprung_count = 0;
  return count;
}

void reset_traps(void) {
  for (const struct sprung* one = sprung; one < sprung + sprung_count; one++)
    write_code(one->module->base + one->module->blocks[one->block].offset, breakpoint_code);
  sprung_count = 0;
}
