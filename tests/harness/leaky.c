// A library whose one function looks pure. It tells whether the process is as a fresh one would be, and then
// spoils it in the way that it is asked to.
#include "leaky.h"

#include <errno.h>
#include <fcntl.h>
#include <fenv.h>
#include <locale.h>
#include <mqueue.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

static int counter = 7;
static char large[1 << 20];
static __thread int own;
static char* heap;
static char* const far = (char*)0x3000000000;

__attribute__((constructor)) static void start(void) { heap = calloc(1, 64); }

static void* wait_for_ever(void* unused) {
  pause();
  return unused;
}

static void handle(int number) { (void)number; }

// Deep below anything that a call usually touches.
__attribute__((noinline)) static int deep_stack(unsigned char mark) {
  volatile unsigned char area[300000];
  const int was = area[100];
  if (mark != 0) area[100] = mark;
  return was;
}

static int memory_state(void) {
  unsigned char resident = 0;
  if (counter != 7 || large[5000] != 0 || large[900000] != 0 || own != 0 || heap[9] != 0) return 1;
  if (deep_stack(0) != 0 || getenv("LEAK") != NULL || strcmp(setlocale(LC_ALL, NULL), "C") != 0) return 2;
  return fegetround() != FE_TONEAREST || mincore(far, 1, &resident) == 0 ? 3 : 0;
}

static int process_state(void) {
  struct sigaction action;
  struct rlimit limit;
  struct stat status;
  sigset_t signals;
  char folder[64];
  if (fcntl(3, F_GETFD) != -1 || fcntl(0, F_GETFD) != 0 || fcntl(1, F_GETFL) & O_NONBLOCK) return 10;
  if (sigaction(SIGUSR1, NULL, &action) != 0 || action.sa_handler != SIG_DFL) return 11;
  if (sigprocmask(SIG_BLOCK, NULL, &signals) != 0 || !sigisemptyset(&signals)) return 12;
  if (getrlimit(RLIMIT_NOFILE, &limit) != 0 || limit.rlim_cur != 1024 || limit.rlim_max != 1024) return 13;
  if (umask(022) != 022 || getcwd(folder, sizeof folder) == NULL || strcmp(folder, "/tmp/case") != 0)
    return 14;
  if (stat(".", &status) != 0 || (status.st_mode & 0777) != 0755 || access("left", F_OK) == 0) return 15;
  if (access("/tmp/left", F_OK) == 0 || access("/dev/shm/left", F_OK) == 0 ||
      access("/dev/mqueue/left", F_OK) == 0)
    return 16;
  if (waitpid(-1, NULL, WNOHANG) != -1 || stat("/proc/self/task", &status) != 0 || status.st_nlink != 3)
    return 17;
  return getpriority(PRIO_PROCESS, 0) != getpriority(PRIO_PROCESS, 1) || getsid(0) == getpid() ? 18 : 0;
}

// Looking at these takes a fork.
static int other_state(void) {
  struct itimerval timer;
  struct rlimit limit;
  if (getitimer(ITIMER_REAL, &timer) != 0 || timer.it_value.tv_sec != 0 || shmget(77, 1, 0) != -1) return 20;
  return getrlimit(RLIMIT_MEMLOCK, &limit) != 0 || limit.rlim_cur == 4096 ? 21 : 0;
}

static int spoil(int way) {
  sigset_t signals;
  pthread_t thread;
  sigfillset(&signals);
  switch (way) {
    case 0: large[5000] = heap[9] = 1; return counter = own = 1;
    case 1: return (int)read(open("/dev/urandom", O_RDONLY), large + 899000, 4000);  // The kernel writes.
    case 2: return deep_stack('x');
    case 3: return setenv("LEAK", "1", 1) + (setlocale(LC_ALL, "C.UTF-8") != NULL);
    case 4:
      return fesetround(FE_UPWARD) + (mmap(far, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == far);
    case 5: return dup(0) + close(0) + fcntl(1, F_SETFL, O_NONBLOCK);
    case 6: return signal(SIGUSR1, handle) == SIG_ERR;
    case 7: return sigprocmask(SIG_BLOCK, &signals, NULL);
    case 8: return setrlimit(RLIMIT_NOFILE, &(struct rlimit){9, 1024});
    case 9: return setrlimit(RLIMIT_NOFILE, &(struct rlimit){9, 9});
    case 10: return (int)umask(0777) + chdir("/");
    case 11:
      return mkdir("left", 0700) + mkdir("left/deep", 0700) + creat("left/deep/file", 0) + chmod("left", 0) +
             chmod(".", 0);
    case 12:
      return creat("/tmp/left", 0) + creat("/dev/shm/left", 0) +
             mq_open("/left", O_CREAT | O_RDWR, 0600, NULL);
    case 13: return fork() == 0 ? pause() : 0;
    case 14: return pthread_create(&thread, NULL, wait_for_ever, NULL);
    case 15: return setpriority(PRIO_PROCESS, 0, 19) + setsid() + (large[900000] = 1);
    case 16: return (int)alarm(100) + shmget(77, 1, IPC_CREAT | 0600);
    case 17: return prlimit(1, RLIMIT_MEMLOCK, &(struct rlimit){4096, 4096}, NULL);
    case 18: return kill(-1, SIGKILL);
    default: return 0;
  }
}

int leak(int way, int closely) {
  int state = memory_state();
  if (state == 0) state = process_state();
  if (state == 0 && closely) state = other_state();
  spoil(way);
  return state;
}
