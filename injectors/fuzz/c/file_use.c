#include "file_use.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "channel.h"
#include "folder.h"

enum { NONE = -1, PATH_ROOM = PATH_MAX + 64 };

// Which arguments are the descriptor and the path. With both, the path starts from the descriptor.
static const struct file_call {
  long number;
  int descriptor;
  int path;
} file_calls[] = {
    {SYS_read, 0, NONE},    {SYS_pread64, 0, NONE},  {SYS_readv, 0, NONE},   {SYS_preadv, 0, NONE},
    {SYS_preadv2, 0, NONE}, {SYS_fstat, 0, NONE},    {SYS_lseek, 0, NONE},   {SYS_mmap, 4, NONE},
    {SYS_ioctl, 0, NONE},   {SYS_sendfile, 1, NONE}, {SYS_splice, 0, NONE},  {SYS_copy_file_range, 0, NONE},
    {SYS_openat, 0, 1},     {SYS_openat2, 0, 1},     {SYS_newfstatat, 0, 1}, {SYS_statx, 0, 1},
    {SYS_faccessat, 0, 1},  {SYS_faccessat2, 0, 1},  {SYS_execve, NONE, 0},  {SYS_chdir, NONE, 0},
#ifdef SYS_open
    {SYS_open, NONE, 0},    {SYS_stat, NONE, 0},     {SYS_lstat, NONE, 0},   {SYS_access, NONE, 0},
#endif
};

// Writes the path by which the supervisor reaches the call's file. Returns the part that the call gave,
// or null if the call is about no file.
static const char* file_of(pid_t task, const struct __ptrace_syscall_info* call, char path[PATH_ROOM]) {
  const struct file_call* known = file_calls;
  while ((uint64_t)known->number != call->entry.nr) {
    if (++known == file_calls + sizeof file_calls / sizeof *file_calls) return NULL;
  }
  char given[PATH_MAX] = "";
  if (known->path != NONE)
    given[read_memory(task, call->entry.args[known->path], given, PATH_MAX - 1)] = '\0';
  const int descriptor = known->descriptor == NONE ? AT_FDCWD : (int)call->entry.args[known->descriptor];
  int start = 0;
  if (given[0] != '/') {
    start = descriptor == AT_FDCWD ? sprintf(path, "/proc/%d/cwd", task)
                                   : sprintf(path, "/proc/%d/fd/%d", task, descriptor);
    if (given[0] != '\0') path[start++] = '/';
  }
  return memcpy(path + start, given, strlen(given) + 1);
}

bool touches_input(pid_t task, const struct __ptrace_syscall_info* call) {
  if (call->entry.nr == SYS_ioctl && call->entry.args[1] != FIONREAD) return false;
  char path[PATH_ROOM];
  struct stat file;
  return file_of(task, call, path) != NULL && stat(path, &file) == 0 && is_input(&file);
}

static void report_loaded(const char* link) {
  char path[PATH_MAX] = "";
  if (readlink(link, path, sizeof path - 1) <= 0) return;
  put_record(RECORD_LOADED, sandbox_path(path), strlen(sandbox_path(path)), NULL, 0);
}

void report_program(pid_t task) {
  char link[32];
  snprintf(link, sizeof link, "/proc/%d/exe", task);
  report_loaded(link);
}

// Landlock shows that a file is there, and refuses to open it.
static bool is_hidden(const char* path) {
  struct stat file;
  if (stat(path, &file) != 0) return errno == ENOENT;
  const int opened = S_ISREG(file.st_mode) ? open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : NONE;
  if (opened >= 0) close(opened);
  return S_ISREG(file.st_mode) && opened < 0;
}

void report_file_use(pid_t task, const struct __ptrace_syscall_info* call) {
  char path[PATH_ROOM];
  const char* given = file_of(task, call, path);
  if (given == NULL) return;
  if (call->entry.nr == SYS_mmap && (call->entry.args[2] & PROT_EXEC) != 0) report_loaded(path);
  if (*given != '\0' && is_hidden(path)) {
    put_record(RECORD_MISSING, given, strlen(given), NULL, 0);
  }
}
