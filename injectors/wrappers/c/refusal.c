#include "refusal.h"

#include <unistd.h>

#include "log.h"

enum { SETTLED = 1, ONLY_LOGS = 2, VERBOSE = 4, COUNTS = 8 };

const struct rb_settings rb_settings = {
    "harden",
    "ROBUST_HARDEN",
    "ROBUST_HARDEN_LOG",
    {{"log", ONLY_LOGS | VERBOSE}, {"verbose", VERBOSE}, {"count", COUNTS}}};

static unsigned mode;

__attribute__((constructor)) static void settle_mode(void) {
  if (mode & SETTLED) return;
  mode = SETTLED | rb_read_settings();
  if (mode & COUNTS) rb_count_calls();
}

bool rb_refuses(struct rb_symbol* symbol, const char* clause) {
  if (environ) settle_mode();
  __atomic_fetch_add(&symbol->refusals, 1, __ATOMIC_RELAXED);
  if (mode & VERBOSE) {
    struct rb_line line;
    rb_begin_line(&line);
    rb_add(&line, mode & ONLY_LOGS ? "would refuse " : "refused ");
    rb_add(&line, symbol->name);
    rb_add(&line, ": ");
    rb_add(&line, clause);
    rb_write_line(&line);
  }
  return !(mode & ONLY_LOGS);
}

static void write_count(const char* name, unsigned long calls, unsigned long refusals) {
  struct rb_line line;
  rb_begin_line(&line);
  rb_add(&line, name);
  rb_add(&line, ": ");
  rb_add_number(&line, mode & ONLY_LOGS ? calls : calls + refusals, 10);
  rb_add(&line, " checked, ");
  rb_add_number(&line, refusals, 10);
  rb_add(&line, mode & ONLY_LOGS ? " would be refused" : " refused");
  rb_write_line(&line);
}

__attribute__((destructor)) static void write_counts(void) {
  if (!(mode & COUNTS)) return;
  unsigned long calls = 0, refusals = 0;
  for (const struct rb_symbol* symbol = __start_rb_symbols; symbol < __stop_rb_symbols; symbol++) {
    if (symbol->only_watches || symbol->calls + symbol->refusals == 0) continue;
    write_count(symbol->name, symbol->calls, symbol->refusals);
    calls += symbol->calls;
    refusals += symbol->refusals;
  }
  write_count("in all", calls, refusals);
}
