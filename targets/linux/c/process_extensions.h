// What the contracts of Linux's own calls on processes, threads and signals need.
#pragma once

#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../../posix/c/process_effects.h"
#include "../../posix/c/thread_effects.h"

static inline int signal_descriptor(uint64_t signals) {
  int fd = (int)syscall(SYS_signalfd4, -1, &signals, sizeof signals, 0);
  require(fd >= 0);
  return fd;
}

static inline bool reports_signal(int fd, int number) {
  make_pending(number);
  return (events_of(fd) & POLLIN) != 0;
}

static inline int process_descriptor(pid_t process) {
  int fd = (int)syscall(SYS_pidfd_open, only_child = process, 0);
  require(fd >= 0);
  return fd;
}

static inline int descriptor_of_reaped_child(void) {
  int fd = process_descriptor(exited_child(0));
  child_event(only_child, WEXITED);
  return fd;
}

static inline bool is_descriptor_of_process(int fd) {
  return syscall(SYS_pidfd_send_signal, fd, 0, NULL, 0) == 0;
}

static inline cpu_set_t* processors_of(pid_t thread) {
  cpu_set_t* processors = guarded(sizeof *processors);
  syscall(SYS_sched_getaffinity, thread, sizeof *processors, processors);
  return processors;
}

static inline cpu_set_t* one_allowed_processor(void) {
  cpu_set_t *allowed = processors_of(0), *one = guarded(sizeof *one);
  int first = 0;
  while (!CPU_ISSET(first, allowed)) first++;
  CPU_SET(first, one);
  return one;
}

static inline bool may_run_on(long processor) {
  return processor >= 0 && processor < CPU_SETSIZE && CPU_ISSET(processor, processors_of(0));
}

// Pins the caller, so that there is only one right answer to where it runs.
static inline int pin_to_one_processor(void) {
  return (int)syscall(SYS_sched_setaffinity, 0, sizeof(cpu_set_t), one_allowed_processor());
}

static inline const char* own_thread_name(void) {
  static char name[16];
  syscall(SYS_prctl, PR_GET_NAME, name, 0, 0, 0);
  return name;
}

static inline const char* name_of_thread(pthread_t thread) {
  static char name[16];
  pthread_getname_np(thread, name, sizeof name);
  return name;
}

static inline bool has_usable_stack(const pthread_attr_t* attributes) {
  char* start = NULL;
  size_t size = 0;
  return pthread_attr_getstack(attributes, (void**)&start, &size) == 0 && size > 0 &&
         readable_size(start + size - 1) > 0;
}

static inline int detach_state_in(const pthread_attr_t* attributes) {
  return ATTRIBUTE(int, pthread_attr_getdetachstate, attributes);
}

static inline unsigned long total_memory(void) {
  struct sysinfo info = {0};
  syscall(SYS_sysinfo, &info);
  return info.totalram;
}

static inline long kernel_page_bytes(void) { return (long)getauxval(AT_PAGESZ); }
