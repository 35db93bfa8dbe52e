// Prints how many calls a second one core can make if each has a process of its own and nothing else is done.
// One call in four crashes.
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { CALLS = 8000 };

int main(void) {
  static const char* volatile const texts[] = {"abc", "", NULL, "hello"};
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET((size_t)sched_getcpu(), &one);
  sched_setaffinity(0, sizeof one, &one);
  setrlimit(RLIMIT_CORE, &(struct rlimit){1, 1});
  struct timespec start, end;
  clock_gettime(CLOCK_MONOTONIC, &start);
  for (int i = 0; i < CALLS; i++) {
    if (fork() == 0) _exit((int)strlen(texts[i % 4]));
    wait(NULL);
  }
  clock_gettime(CLOCK_MONOTONIC, &end);
  printf("%.0f\n",
         CALLS / ((double)(end.tv_sec - start.tv_sec) + (double)(end.tv_nsec - start.tv_nsec) / 1e9));
}
