// Nothing here calls a function that may be wrapped, but for `syscall`, which never is.
#include "log.h"

#include <fcntl.h>
#include <limits.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

static char log_path[PATH_MAX];

void rb_add(struct rb_line* line, const char* text) {
  while (*text != '\0' && line->size < sizeof line->text - 1) line->text[line->size++] = *text++;
}

void rb_add_number(struct rb_line* line, unsigned long number, unsigned base) {
  char digits[24];
  char* first = digits + sizeof digits - 1;
  *first = '\0';
  do *--first = "0123456789abcdef"[number % base];
  while ((number /= base) != 0);
  rb_add(line, first);
}

void rb_begin_line(struct rb_line* line) {
  line->size = 0;
  rb_add(line, "robust ");
  rb_add(line, rb_settings.subcommand);
  rb_add(line, ": ");
  rb_add(line, program_invocation_short_name ? program_invocation_short_name : "");
  rb_add(line, ": ");
}

// The file is opened for each line, because a descriptor that was kept would get in the application's way.
void rb_write_line(struct rb_line* line) {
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

static const char* variable(const char* name) {
  for (char** entry = environ; entry && *entry; entry++) {
    const char* value = after(*entry, name);
    if (value && *value == '=') return value + 1;
  }
  return "";
}

static unsigned take_word(const char** words) {
  for (const struct rb_word* known = rb_settings.words; known->word; known++) {
    const char* rest = after(*words, known->word);
    if (!rest || (*rest != '\0' && *rest != ',')) continue;
    *words = rest + (*rest == ',');
    return known->bits;
  }
  struct rb_line line;
  rb_begin_line(&line);
  rb_add(&line, rb_settings.variable);
  rb_add(&line, " takes ");
  for (const struct rb_word* known = rb_settings.words; known->word; known++) {
    rb_add(&line, known->word);
    rb_add(&line, known[1].word && !known[2].word ? " and " : ", ");
  }
  rb_add(&line, "with commas; ignoring: ");
  rb_add(&line, *words);
  rb_write_line(&line);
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
unsigned rb_read_settings(void) {
  if (getauxval(AT_SECURE)) return 0;
  settle_log_path(variable(rb_settings.log_variable));
  unsigned bits = 0;
  for (const char* words = variable(rb_settings.variable); *words != '\0';) bits |= take_word(&words);
  return bits;
}
