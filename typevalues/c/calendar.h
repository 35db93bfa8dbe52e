// The Gregorian calendar and the rules of a TZ string, worked out without the C library.
#pragma once

#include <stdbool.h>
#include <stdlib.h>
#include <time.h>

#include "memory.h"

static inline long floor_quotient(long a, long b) { return a / b - (a % b < 0); }

static inline long floor_remainder(long a, long b) { return a % b + (a % b < 0 ? b : 0); }

static inline bool is_leap_year(long year) { return year % 4 == 0 && (year % 100 != 0 || year % 400 == 0); }

// Days from 1970-01-01 to the first of a month. Months count from 0, and may lie outside the year.
static inline long days_before_month(long year, long month) {
  static const int before[12] = {0, 31, 59, 90, 120, 151, 181, 212, 243, 273, 304, 334};
  year += floor_quotient(month, 12);
  month = floor_remainder(month, 12);
  long leap_days =
      floor_quotient(year - 1, 4) - floor_quotient(year - 1, 100) + floor_quotient(year - 1, 400);
  return (year - 1970) * 365 + leap_days - 477 + before[month] + (month > 1 && is_leap_year(year));
}

static inline long year_of_day(long day) {
  long year = 1970 + floor_quotient(day * 400, 146097) - 1;
  while (days_before_month(year + 1, 0) <= day) year++;
  return year;
}

static inline long year_of_time(long seconds, long offset) {
  return year_of_day(floor_quotient(seconds, 86400) +
                     floor_quotient(floor_remainder(seconds, 86400) + offset, 86400));
}

// The year must fit.
static inline struct tm broken_down(long seconds) {
  long day = floor_quotient(seconds, 86400), year = year_of_day(day);
  int in_day = (int)floor_remainder(seconds, 86400), month = 11;
  while (days_before_month(year, month) > day) month--;
  return (struct tm){.tm_year = (int)(year - 1900),
                     .tm_mon = month,
                     .tm_mday = (int)(day - days_before_month(year, month)) + 1,
                     .tm_hour = in_day / 3600,
                     .tm_min = in_day / 60 % 60,
                     .tm_sec = in_day % 60,
                     .tm_wday = (int)floor_remainder(day + 4, 7),
                     .tm_yday = (int)(day - days_before_month(year, 0))};
}

static inline long seconds_at(long year, long month, long day, long hour, long minute, long second) {
  return (days_before_month(year, month - 1) + day - 1) * 86400 + hour * 3600 + minute * 60 + second;
}

static inline long seconds_in_fields(const struct tm* time) {
  return seconds_at(time->tm_year + 1900L, time->tm_mon + 1L, time->tm_mday, time->tm_hour, time->tm_min,
                    time->tm_sec);
}

static inline struct tm* calendar_time(long year, int month, int day, int hour, int minute, int second) {
  struct tm time = broken_down(seconds_at(year, month, day, hour, minute, 0));
  time.tm_sec = second;
  time.tm_zone = "UTC";
  return copy_of(&time, sizeof time);
}

#define ALTERED_TIME(field, value)                           \
  ({                                                         \
    struct tm* altered = calendar_time(2001, 2, 3, 4, 5, 6); \
    altered->field = (value);                                \
    altered;                                                 \
  })

static inline bool has_normal_fields(const struct tm* t) {
  return (unsigned)t->tm_sec <= 60 && (unsigned)t->tm_min < 60 && (unsigned)t->tm_hour < 24 &&
         t->tm_mday >= 1 && t->tm_mday <= 31 && (unsigned)t->tm_mon < 12 && (unsigned)t->tm_wday < 7 &&
         (unsigned)t->tm_yday < 366;
}

// The day on which daylight saving time starts or ends: `kind` is 'M', 'J' or 0, as in TZ.
struct zone_rule {
  char kind;
  long month, week, day, time;
};

// Index 0 is standard time and 1 daylight saving time. Offsets are seconds east of Greenwich.
struct zone {
  char names[2][32];
  long offsets[2];
  struct zone_rule rules[2];
  bool has_daylight;
} current_zone;

static inline long zone_number(const char** text) {
  long number = 0;
  while (**text >= '0' && **text <= '9') number = number * 10 + (*(*text)++ - '0');
  return number;
}

static inline bool zone_skips(const char** text, char mark) {
  if (**text != mark) return false;
  ++*text;
  return true;
}

static inline long zone_seconds(const char** text) {
  long sign = zone_skips(text, '-') ? -1 : 1;
  zone_skips(text, '+');
  long seconds = zone_number(text) * 3600;
  if (zone_skips(text, ':')) seconds += zone_number(text) * 60;
  if (zone_skips(text, ':')) seconds += zone_number(text);
  return sign * seconds;
}

static inline void zone_name(const char** text, char* name) {
  bool quoted = zone_skips(text, '<');
  while (quoted ? **text != '>' : **text >= 'A') *name++ = *(*text)++;
  zone_skips(text, '>');
}

static inline struct zone_rule zone_rule_from(const char** text) {
  struct zone_rule rule = {.time = 7200};
  if (**text == 'M' || **text == 'J') rule.kind = *(*text)++;
  if (rule.kind == 'M') {
    rule.month = zone_number(text);
    rule.week = zone_skips(text, '.') ? zone_number(text) : 0;
    zone_skips(text, '.');
  }
  rule.day = zone_number(text);
  if (zone_skips(text, '/')) rule.time = zone_seconds(text);
  return rule;
}

// Sets TZ, which must be well formed and give its rules, but does not tell the C library.
static inline int name_zone(const char* text) {
  require(setenv("TZ", text, 1) == 0);
  current_zone = (struct zone){0};
  zone_name(&text, current_zone.names[0]);
  current_zone.offsets[0] = -zone_seconds(&text);
  current_zone.has_daylight = *text != '\0';
  if (!current_zone.has_daylight) return 0;
  zone_name(&text, current_zone.names[1]);
  current_zone.offsets[1] = *text == ',' ? current_zone.offsets[0] + 3600 : -zone_seconds(&text);
  for (int i = 0; zone_skips(&text, ','); i++) current_zone.rules[i] = zone_rule_from(&text);
  return 0;
}

static inline int enter_zone(const char* text) {
  name_zone(text);
  tzset();
  return 0;
}

// When daylight saving time starts (0) or ends (1) in a year.
static inline long zone_change(long year, int which) {
  struct zone_rule rule = current_zone.rules[which];
  long day = days_before_month(year, 0) + rule.day;
  if (rule.kind == 'J') day -= rule.day < 60 || !is_leap_year(year);
  if (rule.kind == 'M') {
    long first = days_before_month(year, rule.month - 1);
    day = first + floor_remainder(rule.day - first - 4, 7) + 7 * (rule.week - 1);
    if (day >= days_before_month(year, rule.month)) day -= 7;
  }
  return day * 86400 + rule.time - current_zone.offsets[which];
}

static inline bool is_daylight_time(long seconds) {
  long year = year_of_time(seconds, 0);
  if (!current_zone.has_daylight || labs(year) > 1L << 32) return false;
  long start = zone_change(year, 0), end = zone_change(year, 1);
  return start < end ? seconds >= start && seconds < end : seconds >= start || seconds < end;
}

static inline long zone_offset_at(long seconds) { return current_zone.offsets[is_daylight_time(seconds)]; }
