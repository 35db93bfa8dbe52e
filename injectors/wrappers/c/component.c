#include "component.h"

#include <link.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/auxv.h>

// Only glibc has it, from 2.32.
extern const char* strerrorname_np(int) __attribute__((weak, visibility("default")));

struct range {
  uintptr_t start;
  uintptr_t end;
};

static struct range own_code[64];
static size_t own_count;
static bool ready;

static bool holds(struct range range, const void* address) {
  return (uintptr_t)address >= range.start && (uintptr_t)address < range.end;
}

static int note_object(struct dl_phdr_info* object, size_t size, void* unused) {
  (void)size;
  (void)unused;
  struct range range = {UINTPTR_MAX, 0};
  for (const ElfW(Phdr)* part = object->dlpi_phdr; part < object->dlpi_phdr + object->dlpi_phnum; part++) {
    if (part->p_type != PT_LOAD) continue;
    if (range.start == UINTPTR_MAX) range.start = object->dlpi_addr + part->p_vaddr;
    range.end = object->dlpi_addr + part->p_vaddr + part->p_memsz;
  }
  bool is_own = holds(range, own_code) || holds(range, (const void*)getauxval(AT_BASE));
  for (const struct rb_symbol* symbol = __start_rb_symbols; symbol < __stop_rb_symbols; symbol++)
    is_own |= holds(range, symbol->next);
  if (is_own && own_count < sizeof own_code / sizeof *own_code) own_code[own_count++] = range;
  return 0;
}

// It follows the constructor of wrapper.c, which finds the functions.
__attribute__((constructor(102))) static void find_own_code(void) {
  const int error = errno;
  dl_iterate_phdr(note_object, NULL);
  errno = error;
  __atomic_store_n(&ready, true, __ATOMIC_RELEASE);
}

bool rb_is_application(const void* caller) {
  if (!__atomic_load_n(&ready, __ATOMIC_ACQUIRE)) return false;
  for (size_t i = 0; i < own_count; i++) {
    if (holds(own_code[i], caller)) return false;
  }
  return true;
}

const char* rb_errno_name(long error) {
  return strerrorname_np && error > 0 ? strerrorname_np((int)error) : NULL;
}
