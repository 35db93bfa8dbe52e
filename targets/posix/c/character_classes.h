// The character classes of the POSIX locale (XBD 7.3.1).
#pragma once

#include <locale.h>
#include <wchar.h>
#include <wctype.h>

#include "comparison.h"

static inline bool is_within(long code, long first, long last) { return code >= first && code <= last; }

static inline bool has_ascii_class(long code, const char* name) {
  bool upper = is_within(code, 'A', 'Z'), lower = is_within(code, 'a', 'z'),
       digit = is_within(code, '0', '9');
  if (same_text(name, "upper")) return upper;
  if (same_text(name, "lower")) return lower;
  if (same_text(name, "digit")) return digit;
  if (same_text(name, "alpha")) return upper || lower;
  if (same_text(name, "alnum")) return upper || lower || digit;
  if (same_text(name, "punct")) return is_within(code, '!', '~') && !upper && !lower && !digit;
  if (same_text(name, "graph")) return is_within(code, '!', '~');
  if (same_text(name, "print")) return is_within(code, ' ', '~');
  if (same_text(name, "cntrl")) return is_within(code, 0, 0x1f) || code == 0x7f;
  if (same_text(name, "space")) return code == ' ' || is_within(code, '\t', '\r');
  if (same_text(name, "blank")) return code == ' ' || code == '\t';
  return same_text(name, "xdigit") && (digit || is_within(code, 'a', 'f') || is_within(code, 'A', 'F'));
}

// The POSIX locale may put the bytes above 0x7f in these classes.
static inline bool is_open_class(const char* name) {
  return same_text(name, "punct") || same_text(name, "graph") || same_text(name, "print") ||
         same_text(name, "cntrl");
}

static inline long ascii_case(long code, bool upper) {
  if (upper) return is_within(code, 'a', 'z') ? code - 'a' + 'A' : code;
  return is_within(code, 'A', 'Z') ? code - 'A' + 'a' : code;
}

// What the locale says through iswctype. A null `loc` is the current locale.
static inline bool has_wide_class(wint_t code, const char* name, locale_t loc) {
  return loc ? iswctype_l(code, wctype_l(name, loc), loc) : iswctype(code, wctype(name));
}

// Whether being in the class, or not, agrees with the other classes as every locale must.
static inline bool fits_other_classes(bool member, wint_t code, const char* name, locale_t loc) {
  if (same_text(name, "alnum")) return member == has_wide_class(code, "alpha", loc);
  if (!member) return true;
  if (same_text(name, "upper") || same_text(name, "lower")) return has_wide_class(code, "alpha", loc);
  if (same_text(name, "alpha"))
    return has_wide_class(code, "graph", loc) && !has_wide_class(code, "punct", loc);
  if (same_text(name, "punct")) return has_wide_class(code, "graph", loc);
  if (same_text(name, "graph")) return has_wide_class(code, "print", loc);
  if (same_text(name, "print")) return !has_wide_class(code, "cntrl", loc);
  if (same_text(name, "blank")) return has_wide_class(code, "space", loc);
  if (same_text(name, "space")) return !has_wide_class(code, "alpha", loc);
  return same_text(name, "cntrl");
}

static inline bool describes_class(wctype_t descriptor, const char* name, locale_t loc) {
  for (const char* sample = "\t\n !0Aaz"; *sample != 0; sample++) {
    bool member = loc ? iswctype_l((wint_t)*sample, descriptor, loc) : iswctype((wint_t)*sample, descriptor);
    if (member != has_ascii_class(*sample, name)) return false;
  }
  return true;
}

static inline bool describes_case(wctrans_t descriptor, bool upper, locale_t loc) {
  wint_t from = upper ? L'a' : L'A';
  return (loc ? towctrans_l(from, descriptor, loc) : towctrans(from, descriptor)) == ascii_case(from, upper);
}

static inline long columns_of(const wchar_t* text, size_t count) {
  long sum = 0;
  for (size_t i = 0; i < count; i++) {
    int columns = is_within(text[i], ' ', '~') ? 1 : wcwidth(text[i]);
    if (columns < 0) return -1;
    sum += columns;
  }
  return sum;
}
