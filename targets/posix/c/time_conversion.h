// References for the functions that convert between seconds and the fields of a date.
#pragma once

#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "../../../typevalues/c/calendar.h"

static inline bool year_fits(long seconds, long offset) {
  long year = year_of_time(seconds, offset) - 1900;
  return year >= INT_MIN && year <= INT_MAX;
}

static inline bool shows_time(const struct tm* time, long seconds) {
  struct tm right = broken_down(seconds);
  return time->tm_year == right.tm_year && time->tm_mon == right.tm_mon && time->tm_mday == right.tm_mday &&
         time->tm_hour == right.tm_hour && time->tm_min == right.tm_min && time->tm_sec == right.tm_sec &&
         time->tm_wday == right.tm_wday && time->tm_yday == right.tm_yday;
}

static inline bool shows_local_time(const struct tm* time, long seconds) {
  bool daylight = is_daylight_time(seconds);
  return shows_time(time, seconds + current_zone.offsets[daylight]) && (time->tm_isdst > 0) == daylight &&
         time->tm_isdst >= 0 && time->tm_gmtoff == current_zone.offsets[daylight] &&
         strcmp(time->tm_zone, current_zone.names[daylight]) == 0;
}

static inline long standard_offset(void) { return current_zone.offsets[0]; }

// Whether `seconds` is what a local clock's reading stands for. Where it is left to the library to say
// whether daylight saving time applies, a reading that is skipped or repeated may be taken either way.
static inline bool is_time_of_reading(long seconds, long reading, int daylight) {
  long standard = reading - current_zone.offsets[0], saving = reading - current_zone.offsets[1];
  if (!current_zone.has_daylight || daylight == 0) return seconds == standard;
  if (daylight > 0) return seconds == saving;
  if (is_daylight_time(standard) != is_daylight_time(saving)) return seconds == standard || seconds == saving;
  return seconds == (is_daylight_time(standard) ? saving : standard);
}

enum { UNSET_WEEKDAY = 77 };

static inline struct tm* with_fields(struct tm* time, int year, int month, int day, int hour, int minute,
                                     int second, int daylight) {
  *time = (struct tm){.tm_year = year,
                      .tm_mon = month,
                      .tm_mday = day,
                      .tm_hour = hour,
                      .tm_min = minute,
                      .tm_sec = second,
                      .tm_isdst = daylight,
                      .tm_wday = UNSET_WEEKDAY,
                      .tm_yday = -1};
  return time;
}

static inline struct tm* with_reading(struct tm* time, long reading, int daylight) {
  struct tm t = broken_down(reading);
  return with_fields(time, t.tm_year, t.tm_mon, t.tm_mday, t.tm_hour, t.tm_min, t.tm_sec, daylight);
}

// Steps stop at the ends of time_t.
static inline time_t stepped(time_t instant, long step) {
  time_t sum;
  return __builtin_add_overflow(instant, step, &sum) ? instant : sum;
}

static inline double rounded_difference(time_t end, time_t start) { return (double)((__int128)end - start); }

static inline bool zone_names_are_set(void) {
  return strcmp(tzname[0], current_zone.names[0]) == 0 &&
         (!current_zone.has_daylight || strcmp(tzname[1], current_zone.names[1]) == 0);
}

static inline bool zone_variables_are_set(void) {
  return timezone == -current_zone.offsets[0] && (daylight != 0) == current_zone.has_daylight;
}

static inline int use_date_templates(const char* lines, mode_t mode) {
  int file = open("templates", O_WRONLY | O_CREAT, mode);
  require(file >= 0 && write(file, lines, strlen(lines)) >= 0 && close(file) == 0);
  char path[PATH_MAX + 16];
  require(getcwd(path, PATH_MAX) != NULL);
  memcpy(path + strlen(path), "/templates", sizeof "/templates");
  return setenv("DATEMSK", path, 1);
}

static inline int date_error(void) { return getdate_err; }
