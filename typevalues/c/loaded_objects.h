// Shared objects, and the dynamic linker's state.
#pragma once

#include <dlfcn.h>
#include <stdbool.h>
#include <stdlib.h>

#include "files.h"

static inline const void* library_function(void) { return (const void*)labs; }

// The path of the object that defines that function.
static inline const char* library_path(void) {
  Dl_info info;
  require(dladdr(library_function(), &info) != 0);
  return text_of(info.dli_fname);
}

// The first `size` bytes of that object.
static inline const char* cut_library(size_t size) {
  char* head = guarded(size);
  int fd = open(library_path(), O_RDONLY);
  require(read(fd, head, size) == (ssize_t)size && close(fd) == 0);
  return joined("./", make_file_of(fresh_name(), head, size, 0755));
}

static inline void* loaded_object(const char* path) {
  void* object = dlopen(path, RTLD_NOW);
  require(object != NULL);
  return object;
}

static inline bool offers_library_function(void* object) {
  return dlsym(object, "labs") == library_function();
}

static inline bool has_linker_error(void) { return dlerror() != NULL; }

// The same failure gives the same message.
static inline bool tells_of_missing_file(const char* message) {
  const char* kept = copy_of(message, strlen(message) + 1);
  return dlopen("./missing.so", RTLD_NOW) == NULL && strcmp(kept, dlerror()) == 0;
}

static inline bool is_one_line(const char* text) { return *text != '\0' && text[strlen(text) - 1] != '\n'; }
