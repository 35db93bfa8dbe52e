// What the contracts of clocks and timers observe.
#pragma once

#include "../../../typevalues/c/signals.h"
#include "../../../typevalues/c/timers.h"

// Whether `left` is what remains of `whole` after a short while. A long one may be cut to 200 years, or
// rounded up.
static inline bool is_rest_of(__int128 left, __int128 whole) {
  __int128 second = 1000000000, longest = second * 200 * 365 * 86400;
  return left <= whole + second / 10 && left >= (whole < longest ? whole : longest) - 600 * second;
}

static inline __int128 delay_in(const struct itimerspec* setting) {
  return nanoseconds_in(&setting->it_value);
}

static inline __int128 period_in(const struct itimerspec* setting) {
  return nanoseconds_in(&setting->it_interval);
}

static inline bool describes_timer(const struct itimerspec* setting, bool armed) {
  if (!armed) return delay_in(setting) == 0 && period_in(setting) == 0;
  return is_rest_of(delay_in(setting), TIMER_DELAY * 1000000000L) &&
         period_in(setting) == TIMER_PERIOD * 1000000000L;
}

// An absolute setting counts from the start of the clock, which lies less than a hundred years back.
static inline bool follows_setting(const struct itimerspec* now, const struct itimerspec* setting,
                                   bool absolute) {
  if (period_in(now) != period_in(setting)) return false;
  if (!absolute) return is_rest_of(delay_in(now), delay_in(setting));
  return delay_in(now) > 0 && delay_in(now) < delay_in(setting);
}

static inline const struct itimerspec* setting_of_timer(timer_t timer) {
  static struct itimerspec setting;
  setting = (struct itimerspec){{-1, 0}, {-1, 0}};
  timer_gettime(timer, &setting);
  return &setting;
}

static inline bool timer_is_gone(timer_t timer) { return delay_in(setting_of_timer(timer)) < 0; }

static inline bool timer_notifies(timer_t timer) {
  return timer_settime(timer, TIMER_ABSTIME, timer_setting(0, 1, 0, 0), NULL) == 0 && notification_arrives();
}

static inline const struct itimerspec* as_timer_setting(const struct itimerval* setting) {
  return timer_setting(setting->it_value.tv_sec, setting->it_value.tv_usec * 1000,
                       setting->it_interval.tv_sec, setting->it_interval.tv_usec * 1000);
}

static inline const struct itimerspec* interval_timer_setting(int which) {
  struct itimerval setting = {0};
  syscall(SYS_getitimer, which, &setting);
  return as_timer_setting(&setting);
}

static inline const struct itimerspec* setting_of_timer_descriptor(int fd) {
  struct itimerspec* setting = timer_setting(-1, 0, -1, 0);
  syscall(SYS_timerfd_gettime, fd, setting);
  return setting;
}
