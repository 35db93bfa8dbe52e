// Clocks and timers, read straight from the kernel.
#pragma once

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

#include "memory.h"

static inline __int128 nanoseconds_in(const struct timespec* time) {
  return (__int128)time->tv_sec * 1000000000 + time->tv_nsec;
}

static inline __int128 microseconds_in(const struct timeval* time) {
  return (__int128)time->tv_sec * 1000000 + time->tv_usec;
}

// In nanoseconds, or -1.
static inline long clock_reading(clockid_t clock_id) {
  struct timespec now;
  return syscall(SYS_clock_gettime, clock_id, &now) == 0 ? (long)nanoseconds_in(&now) : -1;
}

static inline long clock_resolution(clockid_t clock_id) {
  struct timespec step;
  return syscall(SYS_clock_getres, clock_id, &step) == 0 ? (long)nanoseconds_in(&step) : -1;
}

static inline bool clock_exists(clockid_t clock_id) { return clock_resolution(clock_id) >= 0; }

static inline bool reads_like(clockid_t clock_id, clockid_t other) {
  long before = clock_reading(other), reading = clock_reading(clock_id);
  return before <= reading && reading <= clock_reading(other);
}

static inline struct itimerspec* timer_setting(long seconds, long nanoseconds, long period,
                                               long period_nanoseconds) {
  return OBJECT(struct itimerspec, {period, period_nanoseconds}, {seconds, nanoseconds});
}

// A timer that is armed expires in two hours, and then every minute.
enum { TIMER_DELAY = 7200, TIMER_PERIOD = 60 };

static inline timer_t new_timer(clockid_t clock_id, struct sigevent* event, bool armed) {
  timer_t timer;
  require(timer_create(clock_id, event, &timer) >= 0);
  if (armed) timer_settime(timer, 0, timer_setting(TIMER_DELAY, 0, TIMER_PERIOD, 0), NULL);
  return timer;
}

static inline timer_t deleted_timer(struct sigevent* event) {
  timer_t timer = new_timer(CLOCK_MONOTONIC, event, false);
  return timer_delete(timer), timer;
}

// Its first expiry lies two and a half periods back, so two more have been missed when its signal is taken.
static inline timer_t overrun_timer(struct sigevent* event) {
  timer_t timer = new_timer(CLOCK_REALTIME, event, false);
  timer_settime(timer, TIMER_ABSTIME,
                timer_setting(clock_reading(CLOCK_REALTIME) / 1000000000 - 9000, 0, 3600, 0), NULL);
  uint64_t set = 1ULL << (event->sigev_signo - 1);
  require(syscall(SYS_rt_sigtimedwait, &set, NULL, NULL, sizeof set) > 0);
  return timer;
}

static inline int arm_interval_timers(long seconds, long period) {
  struct itimerval setting = {{period, 0}, {seconds, 0}};
  for (int which = ITIMER_REAL; which <= ITIMER_PROF; which++)
    require(syscall(SYS_setitimer, which, &setting, NULL) == 0);
  return 0;
}

static inline int timer_descriptor(clockid_t clock_id, bool armed) {
  int fd = (int)syscall(SYS_timerfd_create, clock_id, 0);
  require(fd >= 0);
  if (armed) syscall(SYS_timerfd_settime, fd, 0, timer_setting(TIMER_DELAY, 0, TIMER_PERIOD, 0), NULL);
  return fd;
}
