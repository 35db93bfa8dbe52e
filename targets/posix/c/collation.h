// Holds strxfrm and wcsxfrm against the collation that they stand for. A null `loc` is the current locale.
#pragma once

#include <locale.h>
#include <string.h>
#include <wchar.h>

#include "string_reference.h"

static inline size_t transformed(void* into, const void* text, size_t count, locale_t loc, size_t unit) {
  if (unit == 1) return loc ? strxfrm_l(into, text, count, loc) : strxfrm(into, text, count);
  return loc ? wcsxfrm_l(into, text, count, loc) : wcsxfrm(into, text, count);
}

static inline int collated(const void* a, const void* b, locale_t loc, size_t unit) {
  if (unit == 1) return sign_of(loc ? strcoll_l(a, b, loc) : strcoll(a, b));
  return sign_of(loc ? wcscoll_l(a, b, loc) : wcscoll(a, b));
}

// Whether `key` sorts against the key of "abc" as `text` collates against "abc".
static inline bool sorts_as_collated(const void* key, const void* text, locale_t loc, size_t unit) {
  const void* pivot = unit == 1 ? (const void*)"abc" : (const void*)L"abc";
  wchar_t pivot_key[64];
  return transformed(pivot_key, pivot, 64, loc, unit) < 64 &&
         string_order(key, pivot_key, unit) == collated(text, pivot, loc, unit);
}
