// A few pages at a fixed place, with nothing else near them, so that a range that runs past them hits no
// object.
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "descriptors.h"

enum { AREA_PAGES = 4, AREA_MARK = 'm' };

static inline long page_bytes(void) { return getpagesize(); }

static inline long page_offset_of(const void* address) {
  return (long)((uintptr_t)address % (uintptr_t)page_bytes());
}

// It lies within the smallest address space of a 64-bit Linux, and far from where libraries and stacks go.
static inline char* area_page(long page) { return (char*)(0x33ULL << 32) + page * page_bytes(); }

static inline char* mapped_area(int protection, int flags, int fd) {
  long area = syscall(SYS_mmap, area_page(0), AREA_PAGES * page_bytes(), protection, flags, fd, 0);
  require(area == (long)area_page(0));
  if (protection & PROT_WRITE) *area_page(0) = AREA_MARK;
  return area_page(0);
}

static inline char* private_area(int protection) {
  return mapped_area(protection, MAP_PRIVATE | MAP_ANONYMOUS, -1);
}

static inline char* shared_file_area(int access_mode) {
  const char* file = sample_file();
  close(resized(opened(file, O_WRONLY), AREA_PAGES * page_bytes()));
  return mapped_area(access_mode == O_RDWR ? PROT_READ | PROT_WRITE : PROT_READ, MAP_SHARED,
                     opened(file, access_mode));
}

static inline char* with_hole(char* area) {
  return syscall(SYS_munmap, area + page_bytes(), page_bytes()), area;
}

static inline char* with_first_page_locked(char* area) {
  require(syscall(SYS_mlock, area, 1) == 0);
  return area;
}

static inline bool is_mapped(const void* address) {
  return syscall(SYS_msync, (const char*)address - page_offset_of(address), 1, MS_ASYNC) == 0;
}

// The bytes from `address` up to the first page that is not mapped.
static inline long mapped_bytes_at(const char* address) {
  long size = 0;
  while (size < 64 * page_bytes() && is_mapped(address + size))
    size += page_bytes() - page_offset_of(address + size);
  return size;
}

static inline bool is_locked(const void* address) {
  return syscall(SYS_msync, (const char*)address - page_offset_of(address), 1, MS_INVALIDATE) != 0 &&
         errno == EBUSY;
}

static inline bool can_be_read(const void* address) { return readable_size(address) > 0; }

static inline bool can_be_written(const void* address) { return writable_size(address) > 0; }

static inline int first_byte_of(const void* address) { return *(const unsigned char*)address; }

static inline bool mapping_reaches_file(char* address, int fd, long offset) {
  *address = '!';
  return file_holds(fd, offset, "!", 1);
}

static inline const char* last_byte_of(const char* address, size_t size) { return address + size - 1; }

static inline bool new_page_is_locked(void) {
  return is_locked((void*)syscall(SYS_mmap, NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
}
