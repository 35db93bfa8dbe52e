// Starting, awaiting and ending the runner's children, and the little else that it needs of the kernel.
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "core.h"

__asm__(MACHINE_ROUTINES);

size_t page_size;

size_t rb_page_size(void) { return page_size; }

void end_process(int status) {
  while (true) RAW(exit_group, status);
}

void give_up(const char* why) {
  RAW(write, 2, why, rb_find(why, 0, 256));
  end_process(2);
}

void map_at(void* start, size_t size, int sharing) {
  if (RAW(mmap, start, size, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) !=
      (long)start) {
    give_up("cannot map its memory");
  }
}

long read_whole(const char* path, char* into, size_t room) {
  long file = RAW(openat, AT_FDCWD, path, O_RDONLY), size = 0;
  for (long got = 0; file >= 0 && (got = RAW(read, file, into + size, room - 1 - (size_t)size)) > 0;)
    size += got;
  RAW(close, file);
  into[size] = '\0';
  return size;
}

bool for_each_entry(const char* folder, bool (*visit)(const struct folder_entry*, void*), void* context) {
  _Alignas(8) char entries[2048];
  long file = RAW(openat, AT_FDCWD, folder, O_RDONLY | O_DIRECTORY), size = 0;
  bool going = file >= 0;
  while (going && (size = RAW(getdents64, file, entries, sizeof entries)) > 0) {
    for (long at = 0; going && at < size; at += ((struct folder_entry*)(entries + at))->size) {
      const struct folder_entry* entry = (struct folder_entry*)(entries + at);
      bool is_dots = entry->name[0] == '.' && entry->name[entry->name[1] == '.' ? 2 : 1] == '\0';
      going = is_dots || visit(entry, context);
    }
  }
  RAW(close, file);
  return going && size == 0;
}

long nanoseconds_on(int clock) {
  struct timespec time = {0, 0};
  RAW(clock_gettime, clock, &time);
  return time.tv_sec * 1000000000 + time.tv_nsec;
}

void close_from(int first) {
  enum { CLOSE_RANGE = 436 };  // Older headers lack it. New system calls have one number everywhere.
  if (raw_system_call(CLOSE_RANGE, first, ~0U, 0, 0, 0, 0) == 0) return;
  for (int descriptor = first; descriptor < 1024; descriptor++) RAW(close, descriptor);
}

void open_standard_descriptors(void) {
  close_from(0);
  for (int descriptor = 0; descriptor <= 2; descriptor++) {
    RAW(openat, AT_FDCWD, "/dev/null", descriptor == 0 ? O_RDONLY : O_WRONLY);
  }
}

void handle_signal(int signal, void (*handler)(int, siginfo_t*, void*)) {
  enum { HAS_RESTORER = 0x04000000 };
  // With nothing blocked in a handler, leaving it by a jump needs no system call.
  const struct {
    void (*handler)(int, siginfo_t*, void*);
    unsigned long flags;
    void (*restorer)(void);
    uint64_t mask;
  } action = {handler, handler ? SA_SIGINFO | SA_ONSTACK | SA_NODEFER | HAS_RESTORER : 0,
              handler ? return_from_signal : NULL, 0};
  RAW(rt_sigaction, signal, &action, NULL, sizeof action.mask);
}

static struct {
  int32_t id_word;
  void *robust_list, *cleared_at_exit;
  size_t robust_list_size;
} thread = {.id_word = -1};

// The library keeps the thread's id in a place of its own choosing, and only its own fork updates that. One
// trial of it, in a throw-away process, shows where.
void learn_thread_record(void) {
  extern pid_t __fork(void) __attribute__((weak, visibility("default")));  // Seldom interposed.
  RAW(get_robust_list, 0, &thread.robust_list, &thread.robust_list_size);
  RAW(prctl, PR_GET_TID_ADDRESS, &thread.cleared_at_exit);
  int32_t before[THREAD_RECORD_SIZE / 4], supervisor = (int32_t)RAW(gettid);
  copy_bytes(before, thread_record(), sizeof before);
  SHARED->thread_id_word = -1;
  long trial = RAW(clone, SIGCHLD);
  if (trial == 0) {
    long parent = RAW(gettid);
    (__fork ? __fork : fork)();
    long own = RAW(gettid);
    if (own == parent) RAW(wait4, -1);
    for (int32_t i = 0; own != parent && i < (int32_t)COUNT(before); i++) {
      if (before[i] == supervisor && ((volatile int32_t*)thread_record())[i] == own)
        SHARED->thread_id_word = i;
    }
    end_process(0);
  }
  int status = 0;
  await_child(trial, 5000000000, &status);
  end_all_children();
  thread.id_word = SHARED->thread_id_word;
}

void adopt_thread_record(void) {
  if (thread.id_word >= 0)
    thread_record()[thread.id_word] = (int32_t)RAW(set_tid_address, thread.cleared_at_exit);
  if (thread.robust_list != NULL) RAW(set_robust_list, thread.robust_list, thread.robust_list_size);
}

long start_child(void) {
  long child = RAW(clone, SIGCHLD);
  if (child < 0) give_up("cannot start a process");
  if (child > 0) return child;
  adopt_thread_record();
  RAW(prctl, PR_SET_DUMPABLE, 1);
  RAW(rt_sigprocmask, SIG_SETMASK, &(uint64_t){0}, NULL, 8);
  open_standard_descriptors();
  return 0;
}

// The supervisor keeps SIGCHLD blocked. A stop counts as an end.
bool await_child(long child, long nanoseconds, int* status) {
  const uint64_t signals = 1 << (SIGCHLD - 1);
  const long deadline = nanoseconds_on(CLOCK_MONOTONIC) + nanoseconds;
  while (RAW(wait4, child, status, WNOHANG | WUNTRACED) == 0) {
    long left = deadline - nanoseconds_on(CLOCK_MONOTONIC);
    if (left <= 0) return false;
    RAW(rt_sigtimedwait, &signals, NULL, (&(struct timespec){left / 1000000000, left % 1000000000}), 8);
  }
  return true;
}

// As process 1 it inherits every orphan, so having no child means that nothing else is left.
void end_all_children(void) {
  for (int waiting = WNOHANG; RAW(wait4, -1, NULL, __WALL | waiting) != -ECHILD; waiting = 0) {
    RAW(kill, -1, SIGKILL);
  }
  RAW(rt_sigtimedwait, &(uint64_t){1 << (SIGCHLD - 1)}, NULL, (&(struct timespec){0, 0}), 8);
}
