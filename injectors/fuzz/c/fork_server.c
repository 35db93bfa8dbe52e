#include "fork_server.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "breakpoints.h"
#include "file_use.h"
#include "folder.h"
#include "machine.h"
#include "watch.h"

// A file that the parked task has open. All its children share the offset.
struct open_file {
  int descriptor;
  off_t offset;
};

// Each is tried once the one before it has failed for this command.
static uint32_t fork_point = FORKED_AT_INPUT;
static pid_t halted_task;
static registers at_call;
static uint64_t loop_address;
static struct open_file open_files[32];
static size_t open_file_count;

// Whether the call makes something that the process's forks would share, or learns what they would not.
static bool makes_shared_state(const struct __ptrace_syscall_info* call) {
  static const long numbers[] = {
      SYS_clone,         SYS_clone3,     SYS_pipe2,    SYS_socket,    SYS_socketpair,
      SYS_eventfd2,      SYS_mkdirat,    SYS_unlinkat, SYS_setitimer, SYS_timer_create,
      SYS_epoll_create1, SYS_exit_group, SYS_getpid,   SYS_gettid,
#ifdef SYS_fork
      SYS_fork,          SYS_vfork,      SYS_pipe,     SYS_mkdir,     SYS_unlink,
      SYS_alarm,         SYS_creat,
#endif
  };
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; ++i) {
    if ((uint64_t)numbers[i] == call->entry.nr) return true;
  }
#ifdef SYS_open
  if (call->entry.nr == SYS_open) return (call->entry.args[1] & (O_CREAT | O_ACCMODE)) != 0;
#endif
  return call->entry.nr == SYS_openat && (call->entry.args[2] & (O_CREAT | O_ACCMODE)) != 0;
}

static bool is_fork_point(pid_t task, const struct __ptrace_syscall_info* call) {
  halted_task = task;
  return touches_input(task, call) || (fork_point == FORKED_EARLY && makes_shared_state(call));
}

static bool can_be_shared(pid_t task, int descriptor, const char* target) {
  (void)target;
  const int process = (int)syscall(SYS_pidfd_open, task, 0);
  const int copy = (int)syscall(SYS_pidfd_getfd, process, descriptor, 0);
  close(process);
  struct stat file;
  if (copy < 0 || fstat(copy, &file) != 0) return descriptor <= STDERR_FILENO;
  const bool read_only = (fcntl(copy, F_GETFL) & O_ACCMODE) == O_RDONLY;
  if ((S_ISREG(file.st_mode) || S_ISDIR(file.st_mode)) && read_only && !is_input(&file) &&
      open_file_count < sizeof open_files / sizeof *open_files) {
    open_files[open_file_count++] = (struct open_file){copy, lseek(copy, 0, SEEK_CUR)};
    return true;
  }
  close(copy);
  return S_ISCHR(file.st_mode) || is_input(&file);
}

// Whether a fork of the task is as good as a fresh start that has come this far.
static bool can_be_forked(pid_t task) {
  const char* maps = proc_text(task, "maps", NULL);
  if (strstr(maps, " rw-s ") != NULL || strstr(maps, " rwxs ") != NULL) return false;
  return task_count == 1 && halted_task == task && !timer_was_set && folders_are_clean() &&
         all_descriptors(task, can_be_shared);
}

static void close_open_files(void) {
  while (open_file_count > 0) close(open_files[--open_file_count].descriptor);
}

void mend_fork_server(void) {
  if (parked_task != 0) write_code(parked_task, loop_address, fork_loop_code, sizeof fork_loop_code);
}

static void park(const struct command* command, struct run_limits limits) {
  close_open_files();
  // Otherwise each run would look up the same symbols again. It does not pay for a program run anew.
  static char bind_now[] = "LD_BIND_NOW=1";
  char** environment = command->environment;
  if (fork_point == FORKED_AT_INPUT) *--environment = bind_now;
  const pid_t task = start_task(command->arguments, environment, command->standard, limits.stack);
  struct run_observation unused;
  limits.cpu_ms += 10000;
  limits.patience_ms += 5000;
  if (watch(task, limits, &(struct watchers){.calls = is_fork_point}, &unused)) return;
  // The entry point's code never runs again, so the loop can go there.
  loop_address = entry_point(task);
  if (!can_be_forked(task) || !get_registers(task, &at_call) ||
      !enter_fork_loop(task, at_call, loop_address, CLONE_PARENT | SIGCHLD)) {
    end_tasks();
    return;
  }
  forget_task(task);
  parked_task = task;
  arm_parked_task();
  mend_fork_server();
}

static bool await_stop(pid_t task, int* status, unsigned ticks) {
  while (waitpid(task, status, __WALL) < 0) {
    if (errno != EINTR || ticks-- == 0) return false;
  }
  return WIFSTOPPED(*status);
}

static void end_parked_task(void) {
  if (parked_task != 0) add_task(parked_task);
  parked_task = 0;
  end_tasks();
}

// Each turn of the loop ends in a stop of its own, as it makes a traced child.
static pid_t next_child(void) {
  enum { PATIENCE_TICKS = 20000 };
  int status = 0;
  do {
    // Any signal is dropped: a run has sent it to its group, or to the id that it had before the fork.
    if (ptrace(PTRACE_CONT, parked_task, 0, 0) != 0 || !await_stop(parked_task, &status, PATIENCE_TICKS) ||
        (status >> 16 == 0 && WSTOPSIG(status) == SIGSEGV)) {
      return 0;
    }
  } while (status >> 16 != PTRACE_EVENT_FORK);
  unsigned long message = 0;
  ptrace(PTRACE_GETEVENTMSG, parked_task, 0, &message);
  const pid_t child = add_task((pid_t)message)->id;
  if (!await_stop(child, &status, UINT32_MAX) || !repeat_call(child, at_call)) return 0;
  for (size_t i = 0; i < open_file_count; ++i)
    lseek(open_files[i].descriptor, open_files[i].offset, SEEK_SET);
  return ptrace(PTRACE_CONT, child, 0, 0) == 0 ? child : 0;
}

pid_t fork_run(const struct command* command, struct run_limits limits, void (*place)(void),
               uint32_t* start) {
  if (fork_point > *start) {
    end_parked_task();
    fork_point = *start;
  }
  while (fork_point != STARTED_FRESH) {
    const bool is_new = parked_task == 0;
    if (is_new) park(command, limits);
    if (is_new) place();
    const pid_t child = parked_task != 0 ? next_child() : 0;
    *start = fork_point;
    if (child != 0) return child;
    end_parked_task();
    if (is_new) --fork_point;
  }
  *start = STARTED_FRESH;
  return 0;
}

void stop_fork_server(void) {
  end_parked_task();
  fork_point = FORKED_AT_INPUT;
}
