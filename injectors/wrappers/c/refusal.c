// Nothing here calls a function that may be wrapped, but for `syscall`, which never is.
#include "refusal.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SETTLED = 1, ONLY_LOGS = 2, VERBOSE = 4, COUNTS = 8 };

static unsigned mode;
static char log_path[PATH_MAX];

struct line {
  char text[400];
  size_t size;
};

static void add(struct line* line, const char* text) {
  while (*text != '\0' && line->size < sizeof line->text - 1) line->text[line->size++] = *text++;
}

static void add_number(struct line* line, unsigned long number) {
  char digits[24];
  char* first = digits + sizeof digits - 1;
  *first = '\0';
  do *--first = (char)('0' + number % 10);
  while ((number /= 10) != 0);
  add(line, first);
}

static void begin(struct line* line) {
  line->size = 0;
  add(line, "robust harden: ");
  add(line, program_invocation_short_name ? program_invocation_short_name : "");
  add(line, ": ");
}

// The file is opened for each line, because a descriptor that was kept would get in the application's way.
static void write_line(struct line* line) {
  const int error = errno;
  line->text[line->size++] = '\n';
  const long file = log_path[0] == '\0' ? -1
                                        : syscall(SYS_openat, AT_FDCWD, log_path,
                                                  O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | O_NOCTTY, 0666);
  syscall(SYS_write, file < 0 ? STDERR_FILENO : file, line->text, line->size);
  if (file >= 0) syscall(SYS_close, file);
  errno = error;
}

// What follows `prefix`, or null.
static const char* after(const char* text, const char* prefix) {
  while (*prefix != '\0') {
    if (*text++ != *prefix++) return NULL;
  }
  return text;
}

static const char* variable(const char* name_and_sign) {
  for (char** entry = environ; entry && *entry; entry++) {
    const char* value = after(*entry, name_and_sign);
    if (value) return value;
  }
  return "";
}

static unsigned take_word(const char** words) {
  static const struct {
    const char* word;
    unsigned bits;
  } known[] = {{"log", ONLY_LOGS | VERBOSE}, {"verbose", VERBOSE}, {"count", COUNTS}};
  for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
    const char* rest = after(*words, known[i].word);
    if (!rest || (*rest != '\0' && *rest != ',')) continue;
    *words = rest + (*rest == ',');
    return known[i].bits;
  }
  struct line line;
  begin(&line);
  add(&line, "ROBUST_HARDEN takes log, verbose and count, with commas; ignoring: ");
  add(&line, *words);
  write_line(&line);
  *words = "";
  return 0;
}

// The application may change its folder, so a relative path is made absolute.
static void settle_log_path(const char* path) {
  if (*path == '\0') return;
  const int error = errno;
  long size = *path == '/' ? 0 : syscall(SYS_getcwd, log_path, sizeof log_path);
  errno = error;
  if (size > 0) log_path[size - 1] = '/';
  if (size < 0) size = 0;
  while (*path != '\0' && size < PATH_MAX - 1) log_path[size++] = *path++;
  log_path[*path == '\0' ? size : 0] = '\0';
}

// Whoever starts a set-user-ID program must not turn its checks off, nor have it write files.
__attribute__((constructor)) static void settle_mode(void) {
  if (mode & SETTLED) return;
  unsigned bits = SETTLED;
  if (!getauxval(AT_SECURE)) {
    settle_log_path(variable("ROBUST_HARDEN_LOG="));
    for (const char* words = variable("ROBUST_HARDEN="); *words != '\0';) bits |= take_word(&words);
  }
  mode = bits;
  if (mode & COUNTS) rb_count_calls();
}

bool rb_refuses(struct rb_symbol* symbol, const char* clause) {
  if (environ) settle_mode();
  __atomic_fetch_add(&symbol->refusals, 1, __ATOMIC_RELAXED);
  if (mode & VERBOSE) {
    struct line line;
    begin(&line);
    add(&line, mode & ONLY_LOGS ? "would refuse " : "refused ");
    add(&line, symbol->name);
    add(&line, ": ");
    add(&line, clause);
    write_line(&line);
  }
  return !(mode & ONLY_LOGS);
}

static void write_count(const char* name, unsigned long calls, unsigned long refusals) {
  struct line line;
  begin(&line);
  add(&line, name);
  add(&line, ": ");
  add_number(&line, mode & ONLY_LOGS ? calls : calls + refusals);
  add(&line, " checked, ");
  add_number(&line, refusals);
  add(&line, mode & ONLY_LOGS ? " would be refused" : " refused");
  write_line(&line);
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
