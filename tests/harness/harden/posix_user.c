#include <dlfcn.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <search.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <wchar.h>

#include "scenario.h"

static char* const nowhere = (char*)64;

static void bad_calls(void) {
  char line[16] = "";
  int number = 0;
  EXPECT(strlen(HIDDEN(nowhere)) == 0 && strlen(at_the_edge(10000)) == 0);
  EXPECT(memcpy(line, at_the_edge(4), HIDDEN(5)) == line && line[0] == '\0');
  EXPECT(memcmp(HIDDEN(nowhere), "a", HIDDEN(1)) != 0);
  EXPECT(fgets(line, HIDDEN(16), (FILE*)HIDDEN(nowhere)) == NULL && errno == EFAULT);
  EXPECT(fopen("/dev/null", HIDDEN(nowhere)) == NULL && errno == EFAULT);
  EXPECT(snprintf(line, HIDDEN(16), "%f %d %s", 1.0, 2, HIDDEN(nowhere)) == -1 && errno == EFAULT);
  EXPECT(HIDDEN(sprintf(at_the_edge(4), "%d", HIDDEN(1234))) == -1);
  EXPECT(sscanf(HIDDEN(nowhere), "%d", &number) == 0);
  EXPECT(sscanf("a 1 2", "%*[]a] %d %d", &number, HIDDEN(nowhere)) == 0 && number == 0);
  FILE* stream = fopen("/dev/null", "r");
  EXPECT(fclose(stream) == 0 && fclose(HIDDEN(stream)) == EOF);
  EXPECT(fclose(fdopen(dup(0), "r")) == 0);
}

static int compare(const void* a, const void* b) { return (a > b) - (a < b); }

static void calls_that_work(void) {
  errno = EDOM;
  EXPECT(memcpy(HIDDEN(NULL), HIDDEN(NULL), HIDDEN(0)) == NULL);
  EXPECT(strncmp(at_the_edge(3), "aaab", HIDDEN(3)) == 0);
  char* mapped = at_the_edge(4);
  memcpy(mapped, "12\na", HIDDEN(4));
  EXPECT(memchr(mapped, '\n', HIDDEN((size_t)-1 / 2)) == mapped + 2 && strtol(mapped, NULL, 10) == 12);
  EXPECT(mbrtowc(NULL, mapped + 3, 16, NULL) == 1);
  EXPECT(snprintf(mapped, HIDDEN(1 << 30), "%d", 123) == 3);
  char words[] = "a,b";
  EXPECT(strtok(words, ",") == words && strtok(NULL, ",") == words + 2);
  void* tree = NULL;
  EXPECT(tsearch((void*)5, &tree, compare) != NULL);
  EXPECT(errno == EDOM);
  EXPECT(getcwd(NULL, 0) != NULL && getcwd(NULL, 4096) != NULL && realpath(".", NULL) != NULL);
}

static void many_arguments(void) {
  char text[200];
  snprintf(text, HIDDEN(sizeof text), "%d %d %d %d %d %d %d %s %g %g %g %g %g %g %g %g %g %Lg %.*s %s", 1, 2,
           3, 4, 5, 6, 7, "eight", 1.5, 2.5, 3.5, 4.5, 5.5, 6.5, 7.5, 8.5, 9.5, 10.5L, 2, at_the_edge(2),
           "end");
  EXPECT(strcmp(text, "1 2 3 4 5 6 7 eight 1.5 2.5 3.5 4.5 5.5 6.5 7.5 8.5 9.5 10.5 aa end") == 0);
  snprintf(text, HIDDEN(sizeof text), "%2$s %1$d", 1, "two");
  EXPECT(strcmp(text, "two 1") == 0);
}

// A copy is made exactly if all its pages allow it, however the protections have changed.
static void random_ranges(void) {
  enum { PAGES = 80 };
  const size_t page = (size_t)getpagesize(), size = PAGES * page;
  char* area = at_the_edge(size);
  char* other = at_the_edge(size);
  int protections[PAGES];
  for (size_t i = 0; i < PAGES; i++) protections[i] = 2;
  unsigned seed = 1;
  for (int round = 0; round < 3000; round++) {
    const size_t changed = (size_t)rand_r(&seed) % PAGES;
    protections[changed] = rand_r(&seed) % 10 == 0 ? rand_r(&seed) % 2 : 2;
    mprotect(area + changed * page, page,
             (int[]){PROT_NONE, PROT_READ, PROT_READ | PROT_WRITE}[protections[changed]]);
    const size_t start = (size_t)rand_r(&seed) % size, count = 1 + (size_t)rand_r(&seed) % (size - start);
    int least = 2;
    for (size_t i = start / page; i <= (start + count - 1) / page; i++)
      least = protections[i] < least ? protections[i] : least;
    *other = 0;
    memcpy(other, area + start, count);
    EXPECT((*other == 'a') == (least >= 1));
    if (protections[start / page] == 0) continue;
    *other = 'b';
    memcpy(area + start, other, count);
    EXPECT((area[start] == 'b') == (least == 2));
    for (size_t i = 0; least == 2 && i < count; i += count - 1 + (count == 1)) area[start + i] = 'a';
  }
}

static void work_on_known_memory(void) {
  static char text[20000] = "123", copy[sizeof text];
  memcpy(copy, text, HIDDEN(sizeof text));
  EXPECT(strlen(HIDDEN(text)) == 3 && snprintf(copy, HIDDEN(9), "%s%d", text, 4) == 4);
}

// In strict mode, any system call but read, write and exit kills the process.
static void no_system_calls(void) {
  work_on_known_memory();
  EXPECT(prctl(PR_SET_SECCOMP, SECCOMP_MODE_STRICT) == 0 || errno == EINVAL);
  for (int i = 0; i < 1000; i++) work_on_known_memory();
  syscall(SYS_exit, 0);
}

static char* lazy_page;

static void unprotect(int signal_number) {
  (void)signal_number;
  mprotect(lazy_page, 1, PROT_READ | PROT_WRITE);  // NOLINT(bugprone-signal-handler): safe on Linux.
}

static void own_fault_handler(void) {
  lazy_page = at_the_edge(0);
  signal(SIGSEGV, unprotect);
  memcpy(lazy_page, "abc", HIDDEN(4));
  EXPECT(strlen(lazy_page) == 3 && strlen(HIDDEN(nowhere)) == 0);
}

static void interrupt(int signal_number) {
  (void)signal_number;
  if (strlen(HIDDEN("abc")) != 3 || strlen(HIDDEN(nowhere)) != 0) _exit(1);
}

static void* churn(void* unused) {
  for (int i = 0; i < 1000; i++) {
    char* text = at_the_edge(5000);
    EXPECT(memchr(text, 'a', HIDDEN(5000)) == text);
    text[4999] = '\0';
    EXPECT(strlen(text) == 4999);
    munmap(text + 5000 - getpagesize(), 2 * (size_t)getpagesize());
  }
  return unused;
}

static void threads_signals_and_forks(void) {
  signal(SIGALRM, interrupt);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 500}, {0, 500}}, NULL);
  pthread_t threads[4];
  for (int i = 0; i < 4; i++) EXPECT(pthread_create(&threads[i], NULL, churn, NULL) == 0);
  for (int i = 0, status = 1; i < 10; i++) {
    if (fork() == 0) interrupt(0), _exit(0);
    EXPECT(wait(&status) > 0 && status == 0);
  }
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
}

static size_t early_lengths;

static void before_constructors(void) { early_lengths = strlen(HIDDEN("abc")) + strlen(HIDDEN(nowhere)); }

__attribute__((used, section(".preinit_array"))) static void (*const early)(void) = before_constructors;

static void start_up(void) {
  EXPECT(early_lengths == 3 && dlopen("./absent.so", RTLD_NOW) == NULL);
  EXPECT(strtol(HIDDEN("1"), NULL, 10) == 1 && dlerror() != NULL);
}

// getcwd's check finds fault with this, though the kernel would not touch the part that is missing.
static void overstated(void) { EXPECT(getcwd(at_the_edge(4096), HIDDEN(1 << 20)) != NULL); }

int main(int argc, char** argv) {
  SCENARIO(bad_calls);
  SCENARIO(calls_that_work);
  SCENARIO(many_arguments);
  SCENARIO(random_ranges);
  SCENARIO(no_system_calls);
  SCENARIO(own_fault_handler);
  SCENARIO(threads_signals_and_forks);
  SCENARIO(start_up);
  SCENARIO(overstated);
  return 2;
}
