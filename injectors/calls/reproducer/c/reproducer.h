// Runs test_case() as `robust` did: confined, in an empty folder, as an ordinary user, with a time limit.
//
//   cc repro.c -lm && ./a.out [LIBRARY]
//
// exits 1 if the fault is there, 0 if it is not, and 125 if it cannot tell. LIBRARY is interposed in place
// of the one that the finding came from; "" stands for none. For another system, run.sh builds this file by
// itself with -DSUPERVISOR, and starts it with LIBRARY PROGRAM ROOT [NAME=VALUE | /VISIBLE]...
#pragma once

#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <link.h>
#include <net/if.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../../c/confinement.c"  // NOLINT(bugprone-suspicious-include): so that one `cc` builds it all

// What repro.c may set.
#ifndef PRELOAD
#define PRELOAD ""
#endif
#ifndef VISIBLE
#define VISIBLE
#endif
#ifndef ENVIRONMENT
#define ENVIRONMENT
#endif
#ifndef SANITIZED  // A sanitizer reserves terabytes, and has a report to show.
#define SANITIZED false
#endif
#ifndef SECONDS
#define SECONDS 3
#endif
#ifndef CONTAINED  // Whether the call was seen to touch nothing beyond its own process.
#define CONTAINED false
#endif

#if SANITIZED
const char* __asan_default_options(void) { return "detect_leaks=0"; }
#endif

#ifdef SUPERVISOR
static void test_case(void) {}
#else
static void test_case(void);
#endif

// Adds those of `words` that are, or are not, absolute paths. Both lists end with a null.
static inline char** account_extend(char* const* list, char* const* words, bool paths) {
  size_t size = 0, most = 1;
  while (list[size] != NULL) size++;
  for (char* const* word = words; *word != NULL; word++) most++;
  char** all = calloc(size + most, sizeof *all);
  if (all == NULL) _exit(125);
  for (; *words != NULL; words++) {
    if ((**words == '/') == paths) all[size++] = *words;
  }
  for (char** place = all; *list != NULL;) *place++ = *list++;
  return all;
}

// The case's process keeps its account here, since it may crash, or lose its standard output.
static struct account {
  enum { ACCOUNT_BUILDING, ACCOUNT_CALLING, ACCOUNT_RETURNED, ACCOUNT_DONE } stage;
  pid_t process;
  bool may_wait;
  int due_status, errno_after;
  uint64_t lawful_signals;
  char broken[200];
}* account;

static inline void may_wait(void) { account->may_wait = true; }

static inline void may_die_of(int number) {
  account->lawful_signals |= number == 0 ? ~0UL : 1UL << (number - 1);
}

static inline void may_exit_with(int status) { account->due_status = status; }

// It leaves the stack as the runner does, for a fault that reads what it has not written.
__attribute__((noinline, unused)) static void calling(void) {
  volatile unsigned char below[4096];
  for (size_t i = 0; i < sizeof below; i++) below[i] = 0xfe;
  account->stage = ACCOUNT_CALLING;
  errno = ENOTNAM;  // No call has a reason to set this.
}

// Gives errno, or 0 if the call left it alone.
static inline int returned(void) {
  const int error = errno == ENOTNAM ? 0 : errno;
  if (syscall(SYS_getpid) != account->process) syscall(SYS_exit_group, 0);
  account->stage = ACCOUNT_RETURNED;
  return account->errno_after = error;
}

static inline void demand(bool holds, const char* what) {
  for (size_t i = 0; !holds && i + 1 < sizeof account->broken && what[i] != '\0'; i++)
    account->broken[i] = what[i];
  if (!holds) syscall(SYS_exit_group, 0);
}

static inline int account_verdict(int status, const char* what, const char* detail) {
  printf("%s: %s%s\n", status == 0 ? "right" : status == 1 ? "FAULT" : "cannot tell", what, detail);
  fflush(stdout);
  return status;
}

static inline int account_judge(int status, bool waited) {
  const bool gave_up =
      !waited && WIFEXITED(status) && WEXITSTATUS(status) == 125 && account->due_status != 125;
  if (account->stage == ACCOUNT_BUILDING || (account->stage == ACCOUNT_CALLING && gave_up))
    return account_verdict(125, "the library could not be loaded, or the arguments not be built", "");
  if (account->stage == ACCOUNT_DONE) return account_verdict(0, "the call did as it should", "");
  if (account->stage == ACCOUNT_RETURNED) {
    if (account->errno_after != 0) printf("errno after the call: %s\n", strerror(account->errno_after));
    return account_verdict(1, account->broken[0] != '\0' ? account->broken : "its result cannot be used", "");
  }
  if (waited || (WIFSIGNALED(status) && WTERMSIG(status) == SIGXCPU)) {
    return account_verdict(!account->may_wait, "the call did not return", "");
  }
  if (WIFEXITED(status))
    return account_verdict(WEXITSTATUS(status) != account->due_status, "the call ended the process", "");
  const int number = WIFSTOPPED(status) ? WSTOPSIG(status) : WTERMSIG(status);
  return account_verdict(!(account->lawful_signals >> (number - 1) & 1),
                         "the call raised a signal: ", strsignal(number));
}

static inline void account_interrupt(int number) { (void)number; }

// The program starts again, so that only the case runs with the library interposed.
static inline void account_start_case(int shared, char* self, const char* preload, char* const* more) {
  char* interposed = NULL;
  dup2(shared, 3);
  // The loader splits LD_PRELOAD at blanks and colons, and has no way to quote them.
  if (strpbrk(preload, " :") != NULL && dup2(open(preload, O_RDONLY), 4) == 4) preload = "/proc/self/fd/4";
  if (*preload != '\0' && asprintf(&interposed, "LD_PRELOAD=%s", preload) < 0) _exit(125);
  char** environment = account_extend((char*[]){ENVIRONMENT NULL}, more, false);
  environment = account_extend(environment, (char*[]){interposed, NULL}, false);
  for (int standard = 0; standard <= (SANITIZED ? 1 : 2); standard++) {
    close(standard);
    open("/dev/null", standard == 0 ? O_RDONLY : O_WRONLY);
  }
  umask(022);
  personality(ADDR_NO_RANDOMIZE);
  setrlimit(RLIMIT_CORE, &(struct rlimit){1, 1});
  if (!SANITIZED) setrlimit(RLIMIT_AS, &(struct rlimit){1 << 30, 1 << 30});
  setrlimit(RLIMIT_FSIZE, &(struct rlimit){64 << 20, 64 << 20});
  setrlimit(RLIMIT_CPU, &(struct rlimit){SECONDS, SECONDS + 1});
  execve(self, (char*[]){self, "--case", (char*)preload, NULL}, environment);
  _exit(125);
}

static inline bool account_can_confine(void) {
  int status = 1;
  const pid_t trial = fork();
  if (trial == 0)
    _exit(unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0 ||
          mount(NULL, "/", NULL, MS_REC | MS_PRIVATE, NULL) != 0);
  return waitpid(trial, &status, 0) == trial && status == 0;
}

// Root would pass permission checks that the finding may rest on. It stays only to reach its own files.
static inline void account_leave_root(char* const* needed) {
  enum { NOBODY = 65534 };
  if (geteuid() != 0 || seteuid(NOBODY) != 0) return;
  while (*needed != NULL && (faccessat(AT_FDCWD, *needed, R_OK, AT_EACCESS) == 0 || errno == ENOENT))
    needed++;
  if (seteuid(0) != 0 || *needed != NULL) return;
  if (setgroups(0, NULL) != 0 || setgid(NOBODY) != 0 || setuid(NOBODY) != 0) _exit(125);
  prctl(PR_SET_DUMPABLE, 1);
}

static inline int account_is_named(struct dl_phdr_info* object, size_t size, void* name) {
  const char *own = object->dlpi_name, *sought = name;
  while (*own == *sought && *own != '\0') own++, sought++;
  return size > 0 && *own == *sought;
}

static inline void account_run_case(char* preload) {
  account =
      (struct account*)syscall(SYS_mmap, NULL, sizeof *account, PROT_READ | PROT_WRITE, MAP_SHARED, 3, 0);
  syscall(SYS_close, 3);
  syscall(SYS_close, 4);
  account->process = (pid_t)syscall(SYS_getpid);
  if (*preload != '\0') {
    // The loader only warns of a library that it cannot load.
    if (!dl_iterate_phdr(account_is_named, preload)) syscall(SYS_exit_group, 125);
    char** last = environ;
    while (last[1] != NULL) last++;
    *last = NULL;  // LD_PRELOAD is not for the programs that the case starts.
  }
  test_case();
  account->stage = ACCOUNT_DONE;
  syscall(SYS_exit_group, 0);
}

int main(int count, char** arguments) {
  if (count == 3 && syscall(SYS_fcntl, 3, F_GET_SEALS) >= 0) account_run_case(arguments[2]);
  const char* named = count > 1 ? arguments[1] : getenv("LD_PRELOAD") ? getenv("LD_PRELOAD") : PRELOAD;
  char* const* more = arguments + (count > 3 ? 3 : count);
  const char* root = count > 3 ? *more++ : "/";
  char *self = realpath(count > 3 ? arguments[2] : "/proc/self/exe", NULL),
       *preload = *named != '\0' ? realpath(named, NULL) : "";
  if (preload == NULL) return account_verdict(125, "there is no ", named);
  char* usual[] = {self, VISIBLE * preload ? preload : NULL, NULL};
  char** visible = account_extend(usual, more, true);
  account_leave_root(account_extend(visible, (char*[]){(char*)root, NULL}, true));
  if (!CONTAINED || root[1] != '\0' || account_can_confine()) {
    confine(&(struct confinement){root, visible, "/tmp/case", "/dev/null"});
    setsid();
    const int network = socket(AF_INET, SOCK_DGRAM, 0);
    ioctl(network, SIOCSIFFLAGS, &(struct ifreq){.ifr_name = "lo", .ifr_flags = IFF_UP});
    close(network);
  }
  const int shared = (int)syscall(SYS_memfd_create, "account", 0);
  account = ftruncate(shared, sizeof *account) == 0
                ? mmap(NULL, sizeof *account, PROT_READ | PROT_WRITE, MAP_SHARED, shared, 0)
                : MAP_FAILED;
  if (account == MAP_FAILED) return account_verdict(125, "no shared memory", "");
  account->due_status = -1;
  const pid_t child = fork();
  if (child < 0) return account_verdict(125, "no process", "");
  if (child == 0) account_start_case(shared, self, preload, more);
  int status = 0;
  sigaction(SIGALRM, &(struct sigaction){.sa_handler = account_interrupt}, NULL);
  alarm(2 * SECONDS);
  const bool waited = waitpid(child, &status, WUNTRACED) < 0;
  if (waited || WIFSTOPPED(status)) kill(child, SIGKILL);
  return account_judge(status, waited);
}
