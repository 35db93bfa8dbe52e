// The reproducer's program: runs one command confined, and says whether it still fails.
//
//   replay crash|loop|deadlock CPU_MS MEMORY WAY ROOT FOLDER INPUT VISIBLE... -- VARIABLE... -- COMMAND...
//
// WAY is "stdin", "terminal", "command", or the input file's path, beginning with "./".
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../../c/confinement.h"
#include "output.h"
#include "terminal.h"
#include "watch.h"

enum { FIXED = 0, STILL_THERE = 1, CANNOT_TELL = 125 };

static struct output errors;

static void on_tick(void) { trim_output(&errors); }
static void on_sample(pid_t task) { (void)task; }

static bool on_call(pid_t task, const struct __ptrace_syscall_info* call) {
  (void)task;
  (void)call;
  return false;
}

// Ends the list at its "--", and returns the next.
static char** after_list(char** list) {
  while (*list != NULL && strcmp(*list, "--") != 0) ++list;
  if (*list == NULL) _exit(CANNOT_TELL);
  *list = NULL;
  return list + 1;
}

static char* read_input(const char* path, size_t* size) {
  FILE* file = fopen(path, "rb");
  if (file == NULL || fseek(file, 0, SEEK_END) != 0) give_up(path);
  *size = (size_t)ftell(file);
  char* bytes = resized(NULL, *size);
  if (fseek(file, 0, SEEK_SET) != 0 || fread(bytes, 1, *size, file) != *size) give_up(path);
  fclose(file);
  return bytes;
}

static void show_errors(void) {
  const size_t size = close_output(&errors);
  for (size_t i = size > 4000 ? size - 4000 : 0; i < size; ++i) {
    const char byte = errors.text[i];
    fputc(byte == '\n' || (byte >= ' ' && byte <= '~') ? byte : '?', stderr);
  }
  if (size > 0 && errors.text[size - 1] != '\n') fputc('\n', stderr);
}

static int judge(bool expects_crash, const struct run_observation* seen, bool got_input) {
  static const char* const ends[] = {"exits",     "dies of a signal", "loops",          "fills its memory",
                                     "deadlocks", "sleeps",           "waits for input"};
  if (seen->crash.signal != 0) {
    printf("it crashes: %s%s\n", strsignal(seen->crash.signal), seen->crash.caught ? ", caught" : "");
    return expects_crash ? STILL_THERE : CANNOT_TELL;
  }
  printf("it %s (status %d)\n", ends[seen->end], seen->status);
  if (seen->end == END_TIME || seen->end == END_MEMORY || seen->end == END_DEADLOCK) {
    return expects_crash ? CANNOT_TELL : STILL_THERE;
  }
  if (!got_input) puts("it did not get as far as its input");
  return got_input ? FIXED : CANNOT_TELL;
}

static bool was_read(const char* way, int standard_input, const struct run_observation* seen) {
  if (strcmp(way, "terminal") == 0) return terminal_was_read();
  // That is how the loader and the shell say that a program could not be started.
  if (strcmp(way, "command") == 0) return seen->status != 126 && seen->status != 127;
  struct stat file;
  const int gone = way[0] == '.' ? stat(way, &file) : fstat(standard_input, &file);
  return gone != 0 || file.st_atim.tv_sec != long_ago[0].tv_sec;
}

int main(int argc, char** argv) {
  if (argc < 11) return CANNOT_TELL;
  const struct run_limits limits = {.memory = strtoull(argv[3], NULL, 10),
                                    .cpu_ms = (uint32_t)strtoul(argv[2], NULL, 10),
                                    .patience_ms = 5000,
                                    .stack = USUAL_STACK};
  char** environment = after_list(argv + 8);
  char** command = after_list(environment);
  size_t size = 0;
  const char* input = read_input(argv[7], &size);
  confine(&(struct confinement){argv[5], argv + 8, "/work", argv[6]});

  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, NULL);
  for (int number = 1; number < NSIG; ++number) signal(number, SIG_DFL);
  open_output(&errors);
  int standard[3] = {memfd_create("input", MFD_CLOEXEC), open("/dev/zero", O_WRONLY | O_CLOEXEC),
                     errors.descriptor};
  if (strcmp(argv[4], "stdin") == 0 && pwrite(standard[0], input, size, 0) != (ssize_t)size) give_up(argv[7]);
  futimens(standard[0], long_ago);
  if (argv[4][0] == '.') utimensat(AT_FDCWD, argv[4], long_ago, 0);
  if (strcmp(argv[4], "terminal") == 0) standard[0] = standard[1] = standard[2] = open_terminal(input, size);
  // Only its system calls tell a wait for a timer from a deadlock, and watching them slows a loop down.
  const struct watchers watchers = {
      .sampled = on_sample, .ticked = on_tick, .calls = strcmp(argv[1], "deadlock") == 0 ? on_call : NULL};
  struct run_observation seen;
  run_clock(true);
  watch(start_task(command, environment, standard, limits.stack), limits, &watchers, &seen);
  run_clock(false);
  show_errors();
  return judge(strcmp(argv[1], "crash") == 0, &seen, was_read(argv[4], standard[0], &seen));
}
