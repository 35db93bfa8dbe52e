// A program to fuzz. It reads the file that is its last argument, or else stdin, and fails in the way that
// each word below names.
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static char text[1 << 20];
static int* volatile nowhere;
static volatile int zero;
static sigjmp_buf recovery;
static char* page;

static void write_nowhere(void) { *nowhere = 1; }
static void divide(void) { zero = 7 / zero; }
static void give_up(void) { abort(); }
static void give_up_too(void) { abort(); }

static void in_child(void) {
  if (fork() == 0) *nowhere = 2;
  wait(NULL);
}

static void leave(int signal) { _exit(signal == SIGALRM ? 0 : 3); }

static void catch_and_exit(void) {
  signal(SIGSEGV, leave);
  *nowhere = 3;
}

static void jump_back(int signal) { siglongjmp(recovery, signal); }

// NOLINTNEXTLINE(bugprone-signal-handler): it is a plain system call, and garbage collectors do the same.
static void open_page(int signal) { mprotect(page, (size_t)signal, PROT_READ | PROT_WRITE); }

static void probe_memory(void) {
  signal(SIGSEGV, jump_back);
  if (sigsetjmp(recovery, 1) == 0) *nowhere = 4;
}

static void mend_memory(void) {
  page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  signal(SIGSEGV, open_page);
  *page = 1;
  exit(1);
}

static int descend(const char* rest) {
  volatile char frame[400] = {0};
  return *rest == '(' ? descend(rest + 1) + frame[0] : 0;
}

static void nest(void) { descend(strstr(text, "NEST") + 4); }

static void spin(void) {
  while (zero == 0) continue;
}

static void dawdle(void) {
  while (clock() < CLOCKS_PER_SEC * 4 / 10) continue;
}

static void grow(void) {
  for (;;) memset(page = malloc(1 << 20), 1, 1 << 20);
}

static void lock_twice(void) {
  static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
  pthread_mutex_lock(&lock);
  pthread_mutex_lock(&lock);
}

static void doze(void) { sleep(1000); }

static void await_alarm(void) {
  signal(SIGALRM, leave);
  alarm(1);
  pause();
}

static void obey_kill(void) { kill(getpid(), SIGSEGV); }

// Only in a sandbox, whose run folder this is.
static void run_riot(void) {
  if (strcmp(getenv("HOME"), "/work") != 0) return;
  const char* canary = getenv("CANARY");
  if (canary != NULL) unlink(canary);
  if (access("litter", F_OK) == 0 || access("/tmp/litter", F_OK) == 0) abort();
  (void)!system("mkdir -p litter/a /tmp/litter; chmod 0 litter/a litter; rm -f input; sleep 1000 &");
  kill(0, SIGKILL);
}

static const struct {
  const char* word;
  void (*act)(void);
} ways[] = {{"SEGV", write_nowhere}, {"DIVIDE", divide},    {"ABORT", give_up},
            {"QUIT", give_up_too},   {"CHILD", in_child},   {"CATCH", catch_and_exit},
            {"PROBE", probe_memory}, {"MEND", mend_memory}, {"NEST", nest},
            {"SPIN", spin},          {"DAWDLE", dawdle},    {"GROW", grow},
            {"LOCK", lock_twice},    {"DOZE", doze},        {"ALARM", await_alarm},
            {"kill", obey_kill},     {"RIOT", run_riot}};

int main(int argc, char** argv) {
  FILE* input = argc > 1 ? fopen(argv[argc - 1], "r") : stdin;
  if (input == NULL) {
    perror(argv[argc - 1]);
    return 2;
  }
  if (fread(text, 1, sizeof text - 1, input) == 0) return 0;
#ifndef MENDED
  for (size_t i = 0; i < sizeof ways / sizeof *ways; ++i) {
    if (strstr(text, ways[i].word) != NULL) ways[i].act();
  }
#endif
  return 0;
}
