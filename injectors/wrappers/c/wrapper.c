// Finds the functions that the wrappers stand before.
#include "wrapper.h"

#include <dlfcn.h>
#include <stddef.h>

static bool counting;
static __thread bool searching __attribute__((tls_model("initial-exec")));

static bool in_one_object(const void* a, const void* b) {
  Dl_info first, second;
  return dladdr(a, &first) && dladdr(b, &second) && first.dli_fbase == second.dli_fbase;
}

// Only dlsym sees another interposer's function, which has no version. Only dlvsym is sure to choose rightly
// among the library's own.
static void* look_up(const struct rb_symbol* symbol) {
  void* found = dlsym(RTLD_NEXT, symbol->name);
#ifdef __GLIBC__
  void* exact = symbol->version ? dlvsym(RTLD_NEXT, symbol->name, symbol->version) : found;
  if (exact && exact != found && (!found || in_one_object(exact, found))) found = exact;
  if (!exact) dlerror();
#endif
  if (!found) dlerror();
  return found;
}

static void resolve(struct rb_symbol* symbol) {
  const int error = errno;
  searching = true;
  __atomic_store_n(&symbol->next, look_up(symbol), __ATOMIC_RELAXED);
  searching = false;
  errno = error;
}

static long do_nothing(void) { return 0; }

static long missing(void) { __builtin_trap(); }

void* rb_find_next(struct rb_symbol* symbol) {
  if (!__atomic_load_n(&symbol->next, __ATOMIC_RELAXED)) {
    // dlsym frees its last error's text, and that may be the first call of `free`.
    if (searching) return (void*)do_nothing;
    resolve(symbol);
  }
  void* next = __atomic_load_n(&symbol->next, __ATOMIC_RELAXED);
  if (counting) {
    __atomic_fetch_add(&symbol->calls, 1, __ATOMIC_RELAXED);
  } else {
    __atomic_store_n(&symbol->quick, next, __ATOMIC_RELAXED);
  }
  return next ? next : (void*)missing;
}

void rb_count_calls(void) {
  counting = true;
  for (struct rb_symbol* symbol = __start_rb_symbols; symbol < __stop_rb_symbols; symbol++)
    __atomic_store_n(&symbol->quick, NULL, __ATOMIC_RELAXED);
}

// Later would be too late: dlsym is not async-signal-safe, takes a lock that a fork can leave held, and wipes
// out what dlerror has to say. Calls from earlier constructors are served as they come.
__attribute__((constructor(101))) static void resolve_all(void) {
  for (struct rb_symbol* symbol = __start_rb_symbols; symbol < __stop_rb_symbols; symbol++) {
    if (!symbol->next) resolve(symbol);
  }
}
