// What locales, catalogues and amounts of money must say.
#pragma once

#include <langinfo.h>
#include <libintl.h>
#include <limits.h>
#include <locale.h>
#include <monetary.h>
#include <nl_types.h>
#include <stdlib.h>
#include <time.h>

#include "../../../typevalues/c/text.h"
#include "string_reference.h"

static inline bool is_minus_one(const void* handle) { return (intptr_t)handle == -1; }

static inline bool is_utf8_in_force(void) { return MB_CUR_MAX > 1; }

static inline locale_t locale_in_force(void) { return uselocale((locale_t)0); }

static inline bool is_utf8_locale(locale_t loc) {
  locale_t before = uselocale(loc);
  bool utf8 = is_utf8_in_force();
  uselocale(before);
  return utf8;
}

static inline const char* global_locale_name(int category) { return text_of(setlocale(category, NULL)); }

// Whether the name, given back to setlocale after a change, restores the character set.
static inline bool restores_locale(const char* name, int category, bool utf8) {
  name = text_of(name);
  require(setlocale(LC_ALL, utf8 ? "C" : "C.UTF-8") != NULL);
  return setlocale(category, name) != NULL &&
         (is_utf8_in_force() == utf8 || (category != LC_ALL && category != LC_CTYPE));
}

static inline bool has_posix_conventions(const struct lconv* given) {
  const char* texts[] = {given->thousands_sep,   given->grouping,          given->int_curr_symbol,
                         given->currency_symbol, given->mon_decimal_point, given->mon_thousands_sep,
                         given->mon_grouping,    given->positive_sign,     given->negative_sign};
  const char numbers[] = {given->int_frac_digits,    given->frac_digits,       given->p_cs_precedes,
                          given->p_sep_by_space,     given->n_cs_precedes,     given->n_sep_by_space,
                          given->p_sign_posn,        given->n_sign_posn,       given->int_p_cs_precedes,
                          given->int_p_sep_by_space, given->int_n_cs_precedes, given->int_n_sep_by_space,
                          given->int_p_sign_posn,    given->int_n_sign_posn};
  for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
    if (*texts[i] != 0) return false;
  }
  return same_text(given->decimal_point, ".") && all_bytes_are(numbers, CHAR_MAX, sizeof numbers);
}

// Libraries differ on whether C.UTF-8 has translations, so the original is always right too.
static inline bool is_message_for(const char* message, const char* original, const char* id,
                                  bool translated) {
  if (message == original || !translated) return message == original;
  if (same_text(id, "cat")) return same_text(message, "Katze");
  return same_text(id, "day") && (same_text(message, "Tag") || same_text(message, "Tage"));
}

static inline const char* current_domain(void) { return textdomain(NULL); }

static inline const char* folder_of_domain(const char* domain) { return bindtextdomain(domain, NULL); }

static inline const char* codeset_of_domain(const char* domain) {
  return bind_textdomain_codeset(domain, NULL);
}

static inline bool reads_catalogue(nl_catd catalogue) {
  return same_text(catgets(catalogue, 1, 2, ""), "two");
}

// The bytes that the amount takes where there is room enough, or 512.
static inline long money_length(const char* format, double amount) {
  char text[512];
  ssize_t length = strfmon(text, sizeof text, format, amount);
  return length < 0 ? 512 : length;
}

// Whether the text has the amount's digits, whatever stands between them.
static inline bool shows_amount(const char* text, double amount, int decimals) {
  double shown = 0, wanted = amount < 0 ? -amount : amount;
  for (; *text != 0; text++) {
    if (*text >= '0' && *text <= '9') shown = shown * 10 + (*text - '0');
  }
  while (decimals-- > 0) wanted *= 10;
  return shown == wanted;
}

static inline bool has_byte(const char* text, int byte) {
  return first_index(text, strlen(text), byte, 1) >= 0;
}

char narrow_time_buffer[256];

// What strftime gives in so many bytes, or nothing if that is too few.
static inline const char* narrow_time_text(const char* format, const struct tm* time, size_t size) {
  narrow_time_buffer[strftime(narrow_time_buffer, (size_t)min(size, 256), format, time)] = 0;
  return narrow_time_buffer;
}

static inline bool is_wide_copy_of(const wchar_t* wide, const char* text) {
  return holds_string(wide, wide_copy_of(text), strlen(text), sizeof(wchar_t));
}
