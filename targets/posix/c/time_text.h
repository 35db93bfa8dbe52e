// References for strftime and strptime in the POSIX locale.
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <time.h>

#include "time_conversion.h"

static inline const char* weekday_name(int day) {
  static const char* const names[] = {"Sunday",   "Monday", "Tuesday", "Wednesday",
                                      "Thursday", "Friday", "Saturday"};
  return names[day];
}

static inline const char* month_name(int month) {
  static const char* const names[] = {"January", "February", "March",     "April",   "May",      "June",
                                      "July",    "August",   "September", "October", "November", "December"};
  return names[month];
}

struct time_conversion {
  char flag, modifier, letter;
  long width;  // -1 if there is none
};

// Reads what follows a percent sign.
static inline struct time_conversion next_time_conversion(const char** format) {
  struct time_conversion conversion = {.width = -1};
  if (**format == '0' || **format == '+') conversion.flag = *(*format)++;
  for (; **format >= '0' && **format <= '9'; ++*format) {
    if (conversion.width < INT_MAX)
      conversion.width = (conversion.width < 0 ? 0 : conversion.width * 10) + **format - '0';
  }
  if (**format == 'E' || **format == 'O') conversion.modifier = *(*format)++;
  if (**format != '\0') conversion.letter = *(*format)++;
  return conversion;
}

static inline bool has_only_standard_conversions(const char* format) {
  while (*format != '\0') {
    if (*format++ != '%') continue;
    struct time_conversion c = next_time_conversion(&format);
    const char* letters = c.modifier == 'E'   ? "cCxXyY"
                          : c.modifier == 'O' ? "bBdeHImMSuUVwWy"
                                              : "aAbBcCdDeFgGhHIjmMnprRsStTuUVwWxXyYzZ%";
    if (c.letter == '\0' || strchr(letters, c.letter) == NULL) return false;
  }
  return true;
}

static inline const char* time_abbreviation(char letter) {
  switch (letter) {
    case 'c': return "%a %b %e %H:%M:%S %Y";
    case 'D':
    case 'x': return "%m/%d/%y";
    case 'F': return "%Y-%m-%d";
    case 'r': return "%I:%M:%S %p";
    case 'R': return "%H:%M";
    case 'T':
    case 'X': return "%H:%M:%S";
    default: return NULL;
  }
}

// Only the start of a text longer than any buffer is kept.
struct time_text {
  char bytes[20480];
  long length;
  bool unspecified;
};

static inline void add_time_bytes(struct time_text* text, const char* bytes, long count) {
  if (text->length + count < (long)sizeof text->bytes) memcpy(text->bytes + text->length, bytes, count);
  text->length += count;
}

// A plus sign is added if the field takes more than `plus_beyond` bytes, unless that is 0.
static inline void add_time_number(struct time_text* text, long number, long width, char pad,
                                   long plus_beyond) {
  char digits[24];
  long count = 0;
  for (long rest = labs(number); count == 0 || rest > 0; rest /= 10)
    digits[23 - count++] = (char)('0' + rest % 10);
  bool sign = number < 0 || (plus_beyond > 0 && (count > plus_beyond || width > plus_beyond));
  if (sign) add_time_bytes(text, number < 0 ? "-" : "+", 1);
  long padding = width - count - sign;
  if (padding > (long)sizeof text->bytes) text->length += padding, padding = 0;
  while (padding-- > 0) add_time_bytes(text, &pad, 1);
  add_time_bytes(text, digits + 24 - count, count);
}

// Without a width, libraries may pad or sign a year that does not have four digits.
static inline void add_year(struct time_text* text, long year, struct time_conversion c) {
  if (c.width < 0 && (year < 1000 || year > 9999)) text->unspecified = true;
  add_time_number(text, year, c.width, '0', c.flag == '+' ? 4 : 0);
}

// A week belongs to the year of its Thursday.
static inline long thursday_of_week(const struct tm* t) {
  return days_before_month(t->tm_year + 1900L, 0) + t->tm_yday - (t->tm_wday + 6) % 7 + 3;
}

static inline void add_time_field(struct time_text* text, struct time_conversion c, const struct tm* t) {
  long year = t->tm_year + 1900L, thursday = thursday_of_week(t), week_year = year_of_day(thursday);
  long number = 0, width = 2, minutes = labs(t->tm_gmtoff) / 60;
  const char* name = NULL;
  switch (c.letter) {
    case 'a': add_time_bytes(text, weekday_name(t->tm_wday), 3); return;
    case 'b':
    case 'h': add_time_bytes(text, month_name(t->tm_mon), 3); return;
    case 'e': add_time_number(text, t->tm_mday, 2, ' ', 0); return;
    case 'G': add_year(text, week_year, c); return;
    case 'Y': add_year(text, year, c); return;
    case 'C':
      add_time_number(text, year / 100, c.width < 0 ? 2 : c.width, '0', c.flag == '+' ? 2 : 0);
      return;
    case 'A': name = weekday_name(t->tm_wday); break;
    case 'B': name = month_name(t->tm_mon); break;
    case 'n': name = "\n"; break;
    case 'p': name = t->tm_hour < 12 ? "AM" : "PM"; break;
    case 't': name = "\t"; break;
    case 'Z': name = t->tm_zone; break;
    case '%': name = "%"; break;
    case 'd': number = t->tm_mday; break;
    case 'g': number = week_year % 100; break;
    case 'H': number = t->tm_hour; break;
    case 'I': number = (t->tm_hour + 11) % 12 + 1; break;
    case 'j': number = t->tm_yday + 1, width = 3; break;
    case 'm': number = t->tm_mon + 1; break;
    case 'M': number = t->tm_min; break;
    case 's': number = seconds_in_fields(t) - t->tm_gmtoff, width = 1; break;
    case 'S': number = t->tm_sec; break;
    case 'u': number = (t->tm_wday + 6) % 7 + 1, width = 1; break;
    case 'U': number = (t->tm_yday + 7 - t->tm_wday) / 7; break;
    case 'V': number = (thursday - days_before_month(week_year, 0)) / 7 + 1; break;
    case 'w': number = t->tm_wday, width = 1; break;
    case 'W': number = (t->tm_yday + 7 - (t->tm_wday + 6) % 7) / 7; break;
    case 'y': number = year % 100; break;
    default:
      add_time_bytes(text, t->tm_gmtoff < 0 ? "-" : "+", 1), number = minutes / 60 * 100 + minutes % 60,
                                                             width = 4;
  }
  if (number < 0) text->unspecified = true;
  if (name != NULL) add_time_bytes(text, name, (long)strlen(name));
  if (name == NULL) add_time_number(text, number, width, '0', 0);
}

static inline void add_time_text(struct time_text* text, const char* format, const struct tm* time) {
  while (*format != '\0') {
    if (*format++ != '%') {
      add_time_bytes(text, format - 1, 1);
      continue;
    }
    struct time_conversion c = next_time_conversion(&format);
    bool sized = c.width >= 0;
    if (sized != (c.flag != 0) || (sized && (c.modifier != 0 || strchr("CFGY", c.letter) == NULL)))
      text->unspecified = true;
    if (c.letter == 'F' && sized) {
      c.width = c.width < 6 ? 0 : c.width - 6;
      add_year(text, time->tm_year + 1900L, c);
      add_time_text(text, "-%m-%d", time);
    } else if (time_abbreviation(c.letter) != NULL) {
      add_time_text(text, time_abbreviation(c.letter), time);
    } else {
      add_time_field(text, c, time);
    }
  }
}

// The format must hold only standard conversions.
static inline const struct time_text* time_as_text(const char* format, const struct tm* time) {
  static struct time_text text;
  text.length = 0;
  text.unspecified = !has_normal_fields(time);
  if (!text.unspecified) add_time_text(&text, format, time);
  text.bytes[text.length < (long)sizeof text.bytes ? text.length : 0] = '\0';
  return &text;
}

static inline bool time_text_is_specified(const char* format, const struct tm* time) {
  return !time_as_text(format, time)->unspecified;
}

static inline long time_text_length(const char* format, const struct tm* time) {
  return time_as_text(format, time)->length;
}

static inline const char* time_text_of(const char* format, const struct tm* time) {
  return time_as_text(format, time)->bytes;
}

static inline const struct tm* local_fields(long seconds) {
  static struct tm time;
  time = broken_down(seconds + zone_offset_at(seconds));
  time.tm_isdst = is_daylight_time(seconds);
  time.tm_gmtoff = zone_offset_at(seconds);
  time.tm_zone = current_zone.names[time.tm_isdst];
  return &time;
}

// What a text says under a format. A field that it does not give is INT_MIN.
struct time_reading {
  const char* rest;
  bool mismatch, unspecified, signed_year;
  int year, century, short_year, month, day, hour, hour_of_12, half, minute, second, weekday, year_day,
      ignored;
};

static inline bool is_time_space(char byte) { return byte == ' ' || (byte >= '\t' && byte <= '\r'); }

// Libraries may skip white space before a number, and may stop early where more digits would be too many.
static inline int read_time_number(struct time_reading* r, long digits, int least, int most) {
  long number = 0;
  const char* first = r->rest;
  if (is_time_space(*first)) r->unspecified = true;
  while (r->rest - first < digits && *r->rest >= '0' && *r->rest <= '9' && number <= most) {
    number = number * 10 + (*r->rest++ - '0');
  }
  if (number / 10 * 10 > most) r->unspecified = true;
  if (r->rest == first || number < least || number > most) r->mismatch = true;
  return (int)number;
}

// Whether a sign counts towards the width is not said, nor what a negative part of a year means.
static inline int read_year(struct time_reading* r, long digits, bool whole) {
  int sign = *r->rest == '+' ? '+' : *r->rest == '-' ? '-' : '\0';
  if (sign != '\0') r->rest++;
  const char* first = r->rest;
  int year = read_time_number(r, digits, 0, 99999999);
  if (sign != '\0') r->signed_year = true;
  if (sign != '\0' && (r->rest - first >= digits || r->rest == first || (sign == '-' && !whole)))
    r->unspecified = true;
  return sign == '-' ? -year : year;
}

static inline int read_time_name(struct time_reading* r, const char* (*name_of)(int), int count) {
  for (int i = 0; i < count; i++) {
    size_t whole = strlen(name_of(i));
    size_t length = strncasecmp(r->rest, name_of(i), whole) == 0 ? whole : 3;
    if (strncasecmp(r->rest, name_of(i), length) != 0) continue;
    r->rest += length;
    return i;
  }
  r->mismatch = true;
  if (is_time_space(*r->rest)) r->unspecified = true;
  return 0;
}

static inline const char* half_day_name(int half) { return half == 0 ? "AM" : "PM"; }

static inline void read_time_field(struct time_reading* r, struct time_conversion c) {
  switch (c.letter) {
    case 'a':
    case 'A': r->weekday = read_time_name(r, weekday_name, 7); break;
    case 'b':
    case 'B':
    case 'h': r->month = read_time_name(r, month_name, 12); break;
    case 'C': r->century = read_year(r, c.width < 0 ? 2 : c.width, false); break;
    case 'd':
    case 'e': r->day = read_time_number(r, 2, 1, 31); break;
    case 'H': r->hour = read_time_number(r, 2, 0, 23); break;
    case 'I': r->hour_of_12 = read_time_number(r, 2, 1, 12); break;
    case 'j': r->year_day = read_time_number(r, 3, 1, 366) - 1; break;
    case 'm': r->month = read_time_number(r, 2, 1, 12) - 1; break;
    case 'M': r->minute = read_time_number(r, 2, 0, 59); break;
    case 'p': r->half = read_time_name(r, half_day_name, 2); break;
    case 'S': r->second = read_time_number(r, 2, 0, 60); break;
    case 'u': r->weekday = read_time_number(r, 1, 1, 7) % 7; break;
    case 'U':
    case 'W': r->ignored = read_time_number(r, 2, 0, 53); break;
    case 'V': r->ignored = read_time_number(r, 2, 1, 53); break;
    case 'w': r->weekday = read_time_number(r, 1, 0, 6); break;
    case 'y': r->short_year = read_year(r, 2, false); break;
    case 'Y': r->year = read_year(r, c.width < 0 ? 4 : c.width, true); break;
    default: r->unspecified = true;
  }
}

static inline void read_time_text(struct time_reading* r, const char* format) {
  while (*format != '\0' && !r->mismatch) {
    char literal = *format++;
    if (literal == '%') {
      struct time_conversion c = next_time_conversion(&format);
      if (c.width >= 0 && (c.modifier != 0 || c.width == 0 || c.width > 8 || strchr("CY", c.letter) == NULL))
        r->unspecified = true;
      if (c.letter == 'F' && strspn(r->rest, "+-0123456789") > 10) r->unspecified = true;
      if (c.letter == 'u' && c.modifier != 0) r->unspecified = true;
      if (time_abbreviation(c.letter) != NULL) {
        read_time_text(r, time_abbreviation(c.letter));
        continue;
      }
      if (strchr("nt%", c.letter) == NULL) {
        read_time_field(r, c);
        continue;
      }
      literal = c.letter == '%' ? '%' : ' ';
    }
    while (is_time_space(literal) && is_time_space(*r->rest)) r->rest++;
    if (!is_time_space(literal) && *r->rest++ != literal) r->mismatch = true;
  }
}

static inline const struct time_reading* reading_of(const char* text, const char* format) {
  static struct time_reading r;
  r = (struct time_reading){text,    false,   false,   false,   INT_MIN, INT_MIN, INT_MIN, INT_MIN, INT_MIN,
                            INT_MIN, INT_MIN, INT_MIN, INT_MIN, INT_MIN, INT_MIN, INT_MIN, 0};
  read_time_text(&r, format);
  if ((r.half == INT_MIN) != (r.hour_of_12 == INT_MIN) && !r.mismatch) r.unspecified = true;
  if (r.half != INT_MIN && r.hour_of_12 != INT_MIN) r.hour = r.hour_of_12 % 12 + 12 * r.half;
  if (r.short_year != INT_MIN) r.year = r.short_year + (r.short_year < 69 ? 2000 : 1900);
  if (r.century != INT_MIN) r.year = r.century * 100 + (r.short_year == INT_MIN ? 0 : r.short_year);
  return &r;
}

static inline bool reading_is_specified(const char* text, const char* format) {
  return !reading_of(text, format)->unspecified;
}

static inline bool text_fits_format(const char* text, const char* format) {
  return !reading_of(text, format)->mismatch;
}

static inline bool reading_has_sign(const char* text, const char* format) {
  return reading_of(text, format)->signed_year;
}

static inline const char* end_of_reading(const char* text, const char* format) {
  return reading_of(text, format)->rest;
}

static inline bool holds_reading(const struct tm* t, const char* text, const char* format) {
  const struct time_reading* r = reading_of(text, format);
  const long pairs[][2] = {{r->year, t->tm_year + 1900L}, {r->month, t->tm_mon},    {r->day, t->tm_mday},
                           {r->hour, t->tm_hour},         {r->minute, t->tm_min},   {r->second, t->tm_sec},
                           {r->weekday, t->tm_wday},      {r->year_day, t->tm_yday}};
  for (size_t i = 0; i < sizeof pairs / sizeof *pairs; i++) {
    if (pairs[i][0] != INT_MIN && pairs[i][0] != pairs[i][1]) return false;
  }
  return true;
}

static inline bool has_time_conversion(const char* format, const char* letters) {
  while (*format != '\0') {
    if (*format++ != '%') continue;
    struct time_conversion c = next_time_conversion(&format);
    if (strchr(letters, c.letter) != NULL || (c.modifier != 0 && strchr(letters, c.modifier) != NULL))
      return true;
  }
  return false;
}
