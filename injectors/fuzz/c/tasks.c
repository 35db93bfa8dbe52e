#include "tasks.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../c/tracing.h"

struct task tasks[MOST_TASKS];
size_t task_count;
pid_t parked_task;

void give_up(const char* what) {
  dprintf(STDERR_FILENO, "%s: %s\n", what, strerror(errno));
  _exit(125);
}

void* resized(void* memory, size_t size) {
  void* moved = realloc(memory, size + 1);
  if (moved == NULL) give_up("cannot allocate memory");
  return moved;
}

struct task* find_task(pid_t id) {
  for (size_t i = 0; i < task_count; ++i) {
    if (tasks[i].id == id) return &tasks[i];
  }
  return NULL;
}

struct task* add_task(pid_t id) {
  struct task* known = find_task(id);
  if (known != NULL) return known;
  errno = EAGAIN;
  if (task_count == MOST_TASKS) give_up("cannot watch more threads");
  tasks[task_count] = (struct task){.id = id};
  return &tasks[task_count++];
}

void forget_task(pid_t id) {
  struct task* task = find_task(id);
  if (task != NULL) memmove(task, task + 1, (size_t)(&tasks[--task_count] - task) * sizeof *task);
  if (id == parked_task) parked_task = 0;
}

bool is_ours(pid_t id) {
  siginfo_t unused;
  return waitid(P_PID, (id_t)id, &unused, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0;
}

bool has_news(void) {
  siginfo_t news = {0};
  return waitid(P_ALL, 0, &news, WEXITED | WNOHANG | WNOWAIT | __WALL) == 0 && news.si_pid != 0;
}

// A process that is killed while it forks leaves a child that no event has announced.
static void add_stragglers(void) {
  DIR* processes = opendir("/proc");
  if (processes == NULL) give_up("cannot list /proc");
  for (const struct dirent* entry; (entry = readdir(processes)) != NULL;) {
    const pid_t id = atoi(entry->d_name);
    if (id > 0 && id != parked_task && is_ours(id)) add_task(id);
  }
  closedir(processes);
}

void end_tasks(void) {
  while (task_count > 0) {
    for (size_t i = task_count; i-- > 0;) {
      // A thread that calls execve takes its leader's id, and its own vanishes without an event.
      if (is_ours(tasks[i].id)) {
        kill(tasks[i].id, SIGKILL);
      } else {
        forget_task(tasks[i].id);
      }
    }
    int status = 0;
    const pid_t id = task_count > 0 ? waitpid(-1, &status, __WALL) : 0;
    if (id > 0 && !WIFSTOPPED(status)) forget_task(id);
    if (id > 0 && WIFSTOPPED(status) && id != parked_task) add_task(id);
    if (task_count == 0) add_stragglers();
  }
}

static void become(char* const* arguments, char* const* environment, const int standard[3],
                   uint64_t stack_size) {
  setsid();
  for (int i = 0; i < 3; ++i) dup2(standard[i], i);
  ioctl(STDIN_FILENO, TIOCSCTTY, 0);
  // The same addresses and the same depth of stack in every run make a crash repeatable.
  personality(ADDR_NO_RANDOMIZE);
  struct rlimit stack;
  getrlimit(RLIMIT_STACK, &stack);
  stack.rlim_cur = stack.rlim_max < stack_size ? stack.rlim_max : stack_size;
  setrlimit(RLIMIT_STACK, &stack);
  execve(arguments[0], arguments, environment);
  dprintf(STDERR_FILENO, "cannot execute %s: %s\n", arguments[0], strerror(errno));
  _exit(127);
}

pid_t start_task(char* const* arguments, char* const* environment, const int standard[3],
                 uint64_t stack_size) {
  int ready[2];
  if (pipe2(ready, O_CLOEXEC) != 0) give_up("cannot make a pipe");
  // The child must be open to ptrace, and its parent must not be once the child runs the program.
  prctl(PR_SET_DUMPABLE, 1);
  const pid_t child = fork();
  if (child == 0) {
    char byte = 0;
    close(ready[1]);
    if (read(ready[0], &byte, 1) != 1) _exit(127);
    become(arguments, environment, standard, stack_size);
  }
  prctl(PR_SET_DUMPABLE, 0);
  if (child < 0) give_up("cannot fork");
  if (ptrace(PTRACE_SEIZE, child, 0, (long)TRACE_OPTIONS) != 0) give_up("cannot trace the program (ptrace)");
  if (write(ready[1], "", 1) != 1) give_up("cannot start the program");
  close(ready[0]);
  close(ready[1]);
  return add_task(child)->id;
}

int proc_open(pid_t id, const char* name, int flags) {
  char path[64];
  snprintf(path, sizeof path, "/proc/%d/%s", id, name);
  return open(path, flags | O_CLOEXEC);
}

const char* proc_text(pid_t id, const char* name, size_t* size) {
  static char text[256 << 10];
  size_t used = 0;
  const int file = proc_open(id, name, O_RDONLY);
  if (file >= 0) {
    for (ssize_t got; (got = read(file, text + used, sizeof text - 1 - used)) > 0;) used += (size_t)got;
    close(file);
  }
  text[used] = '\0';
  if (size != NULL) *size = used;
  return text;
}

size_t read_memory(pid_t id, uint64_t address, void* into, size_t size) {
  const struct iovec here = {into, size};
  const struct iovec there = {(void*)address, size};
  const ssize_t got = process_vm_readv(id, &here, 1, &there, 1, 0);
  return got < 0 ? 0 : (size_t)got;
}

bool all_descriptors(pid_t id, bool (*accepts)(pid_t id, int descriptor, const char* target)) {
  const int opened = proc_open(id, "fd", O_RDONLY);
  DIR* folder = opened < 0 ? NULL : fdopendir(opened);
  if (folder == NULL) return false;
  bool accepted = true;
  for (const struct dirent* entry; accepted && (entry = readdir(folder)) != NULL;) {
    char target[PATH_MAX];
    const ssize_t size = readlinkat(opened, entry->d_name, target, sizeof target - 1);
    if (size < 0) continue;
    target[size] = '\0';
    accepted = accepts(id, atoi(entry->d_name), target);
  }
  closedir(folder);
  return accepted;
}

void write_code(pid_t id, uint64_t address, const unsigned char* code, size_t size) {
  while (size > 0) {
    const size_t skipped = address % sizeof(long);
    const size_t part = size < sizeof(long) - skipped ? size : sizeof(long) - skipped;
    long word = ptrace(PTRACE_PEEKTEXT, id, address - skipped, 0);
    memcpy((char*)&word + skipped, code, part);
    ptrace(PTRACE_POKETEXT, id, address - skipped, word);
    address += part;
    code += part;
    size -= part;
  }
}
