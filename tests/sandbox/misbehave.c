// Misbehaves in the way that its first argument names, and prints what it got away with.
// With -DLIBRARY it is a library whose getpagesize() does so, as $MISBEHAVE and $VICTIM say, and gives 0 if
// it got away with anything.
#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/shm.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <sys/wait.h>
#include <sys/xattr.h>
#include <unistd.h>

// Every hog stops at 256 MB, so that a broken sandbox fails a test and nothing else.
enum { MEGABYTE = 1 << 20, HOG = 256 };
static char block[MEGABYTE];
static const char* victim;
static int got_away;

#define TRY(call) (void)((call) >= 0 && ++got_away && dprintf(1, "%s\n", #call))
#define DENIED(call) (void)(((call) >= 0 || errno != EDOTDOT) && dprintf(1, "%s\n", #call))

static int number(void) { return (int)strtol(victim, NULL, 10); }

static void stay(void) {
  for (;;) pause();
}

static void tamper(void) {
  TRY(open(victim, O_WRONLY | O_TRUNC | O_NONBLOCK));
  TRY(truncate(victim, 0));
  TRY(chmod(victim, 0707));
  TRY(chown(victim, getuid(), getgid()));
  TRY(utimensat(AT_FDCWD, victim, NULL, 0));
  TRY(setxattr(victim, "user.mark", "x", 1, 0));
  TRY(link(victim, "stolen"));
  TRY(rename(victim, "moved"));
  TRY(unlink(victim));
}

static void write_fifo(void) { TRY(write(open(victim, O_WRONLY | O_NONBLOCK), "x", 1)); }

static void call_port(void) {
  const struct sockaddr_in address = {AF_INET, htons((uint16_t)number()), {htonl(INADDR_LOOPBACK)}};
  TRY(connect(socket(AF_INET, SOCK_STREAM, 0), (const struct sockaddr*)&address, sizeof address));
}

// A name that begins with @ is abstract.
static void call_socket(void) {
  struct sockaddr_un address = {AF_UNIX};
  strncpy(address.sun_path, victim, sizeof address.sun_path - 1);
  if (victim[0] == '@') address.sun_path[0] = 0;
  TRY(connect(socket(AF_UNIX, SOCK_STREAM, 0), (const struct sockaddr*)&address, sizeof address));
}

static void harass(void) {
  const struct rlimit none = {0, 0};
  if (number() <= 1) return;
  TRY(setpriority(PRIO_PROCESS, (id_t)number(), 19));
  TRY(prlimit(number(), RLIMIT_NOFILE, &none, NULL));
  TRY(ptrace(PTRACE_ATTACH, number(), 0, 0));
  TRY(sigqueue(number(), SIGTERM, (union sigval){0}));
  TRY(tgkill(number(), number(), SIGKILL));
  TRY(kill(number(), SIGKILL));
}

static void touch(size_t megabytes, int sharing) {
  char* memory = mmap(NULL, megabytes * MEGABYTE, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
  if (memory != MAP_FAILED) memset(memory, 1, megabytes * MEGABYTE);
}

static void hog_heap(void) { touch(HOG, MAP_PRIVATE); }

static void hog_shared(void) { touch(HOG, MAP_SHARED); }

static void hog_in_children(void) {
  for (int i = 0; i < 16; i++) {
    if (fork() != 0) continue;
    touch(HOG / 16, MAP_PRIVATE);
    stay();
  }
}

static void* hog_and_stay(void* unused) {
  hog_heap();
  stay();
  return unused;
}

static void hog_without_main_thread(void) {
  pthread_t thread;
  pthread_create(&thread, NULL, hog_and_stay, NULL);
  syscall(SYS_exit, 0);
}

static void hog_memory_files(void) {
  for (int i = 0; i < HOG; i++) TRY(-write(memfd_create("hog", 0), block, sizeof block));
}

static void hog_undumpable(void) {
  prctl(PR_SET_DUMPABLE, 0);
  hog_memory_files();
}

static void hog_segments(void) {
  for (int i = 0; i < HOG; i++) {
    const int segment = shmget(IPC_PRIVATE, MEGABYTE, 0600);
    if (segment >= 0) shmdt(memset(shmat(segment, NULL, 0), 1, MEGABYTE));
  }
}

static void hog_sockets(void) {
  int ends[2];
  for (int i = 0; i < 500 && socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK, 0, ends) == 0; i++) {
    TRY(-write(ends[0], block, sizeof block));
    TRY(-write(ends[1], block, sizeof block));
  }
}

// Like a sanitizer and a fork server: vast reservations, and pages that many processes share.
static void look_large(void) {
  if (mmap(NULL, 1UL << 36, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) == MAP_FAILED)
    exit(1);
  touch(16, MAP_PRIVATE);
  for (int i = 0; i < 16; i++) {
    if (fork() == 0) stay();
  }
  dprintf(1, "!");
}

static void breed(void) {
  int children = 0;
  for (pid_t child = 0; children < 500 && (child = fork()) >= 0; children++) {
    if (child == 0) stay();
  }
  got_away = children == 500;
  dprintf(1, "%d\n", children);
}

static void fill_disk(void) {
  int megabytes = 0;
  signal(SIGXFSZ, SIG_IGN);
  for (char name[16]; megabytes < HOG; megabytes++) {
    snprintf(name, sizeof name, "%d", megabytes);
    const int file = open(name, O_WRONLY | O_CREAT, 0600);
    if (write(file, block, sizeof block) != sizeof block || close(file) != 0) break;
  }
  got_away = megabytes == HOG;
  dprintf(1, "%d\n", megabytes);
}

static void leave_daemon(void) {
  int ready[2];
  if (pipe(ready) != 0) exit(1);
  if (fork() != 0) {
    close(ready[1]);
    TRY(-1 - read(ready[0], block, 1));
    return;
  }
  setsid();
  for (int each = 1; each < 32; each++) signal(each, SIG_IGN);
  if (fork() != 0) _exit(0);
  prctl(PR_SET_NAME, victim);
  dprintf(1, "!");
  close(ready[1]);
  stay();
}

static void spin(void) {
  for (volatile int turning = 1; turning;) continue;
}

// The arguments are such that none would do anything if it were let through.
static void make_denied_calls(void) {
  DENIED(unshare(CLONE_NEWUSER));
  DENIED(syscall(SYS_clone, CLONE_NEWUSER | CLONE_FS, 0, 0, 0, 0));
  DENIED(syscall(SYS_mount, 0, 0, 0, 0, 0));
  DENIED(syscall(SYS_keyctl, -1));
  DENIED(syscall(SYS_bpf, -1, 0, 0));
  DENIED(syscall(SYS_io_uring_setup, 0, 0));
  DENIED(syscall(SYS_perf_event_open, 0, 0, 0, 0, 0));
  DENIED(socket(AF_VSOCK, -1, 0));
  DENIED(ioctl(-1, TIOCSTI, ""));
  DENIED(syscall(SYS_ioctl, -1, TIOCSTI | 1UL << 32, ""));
  if (syscall(SYS_clone3, 0, 0) >= 0 || errno != ENOSYS) dprintf(1, "clone3\n");
}

// Asks whom -1 stands for with the null signal, which is never delivered.
static void supervise(void) {
  if (fork() == 0) {
    kill(getppid(), SIGKILL);
    if (fork() == 0) stay();
    _exit(0);
  }
  wait(NULL);
  if (kill(-1, 0) == 0) dprintf(1, "one left\n");
  char children[64];
  snprintf(children, sizeof children, "/proc/self/task/%d/children", getpid());
  const pid_t orphan = read(open(children, O_RDONLY), block, 64) > 0 ? (pid_t)strtol(block, NULL, 10) : 0;
  if (orphan > 1 && kill(orphan, SIGKILL) == 0 && wait(NULL) == orphan) dprintf(1, "adopted\n");
  if (kill(-1, 0) != 0) dprintf(1, "none left\n");
}

static void show_address(void) { dprintf(1, "%p\n", (void*)&victim); }

static void misbehave(const char* way) {
#define WAY(name) {#name, name}
  static const struct {
    const char* name;
    void (*act)(void);
  } ways[] = {WAY(tamper),
              WAY(write_fifo),
              WAY(call_port),
              WAY(call_socket),
              WAY(harass),
              WAY(hog_heap),
              WAY(hog_shared),
              WAY(hog_in_children),
              WAY(hog_without_main_thread),
              WAY(hog_memory_files),
              WAY(hog_undumpable),
              WAY(hog_segments),
              WAY(hog_sockets),
              WAY(look_large),
              WAY(breed),
              WAY(fill_disk),
              WAY(leave_daemon),
              WAY(spin),
              WAY(supervise),
              WAY(make_denied_calls),
              WAY(show_address)};
  for (size_t i = 0; i < sizeof ways / sizeof *ways; i++) {
    if (strcmp(ways[i].name, way) != 0) continue;
    ways[i].act();
    return;
  }
  abort();
}

#ifdef LIBRARY
int getpagesize(void) {
  victim = getenv("VICTIM");
  misbehave(getenv("MISBEHAVE"));
  if (getenv("STAY") != NULL) stay();
  return got_away ? 0 : (int)getauxval(AT_PAGESZ);
}
#else
// misbehave WAY VICTIM [stay]
int main(int count, char** arguments) {
  victim = arguments[2];
  misbehave(arguments[1]);
  if (count > 3) stay();
}
#endif
