// Enters locales and builds locale objects.
#pragma once

#include <locale.h>
#include <wchar.h>

#include "memory.h"

static inline locale_t locale_object(int categories, const char* name) {
  locale_t made = newlocale(categories, name, (locale_t)0);
  require(made != (locale_t)0);
  return made;
}

locale_t preloaded_utf8_locale;

static inline locale_t utf8_locale_object(void) {
  return preloaded_utf8_locale ? preloaded_utf8_locale : locale_object(LC_ALL_MASK, "C.UTF-8");
}

// A library reads a locale's files and its conversion tables on first use. Doing that here does it once
// for many cases.
static inline int enter_locale(const char* name) {
  preloaded_utf8_locale = newlocale(LC_ALL_MASK, "C.UTF-8", (locale_t)0);
  require(setlocale(LC_ALL, name) != NULL);
  wchar_t wide;
  (void)mbrtowc(&wide, "a", 1, &(mbstate_t){0});
  return 0;
}

const char* expected_langinfo;

static inline int item_saying(int item, const char* in_posix_locale) {
  expected_langinfo = in_posix_locale;
  return item;
}
