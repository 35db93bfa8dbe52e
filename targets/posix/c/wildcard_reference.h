// Plain references for bracket expressions (XBD 9.3.5), wildcard patterns (XCU 2.14) and lists of words.
#pragma once

#include <fnmatch.h>
#include <wordexp.h>

#include "character_classes.h"
#include "multibyte_reference.h"

// Takes one character of well-formed text.
static inline uint32_t take_character(const char** text, bool utf8) {
  if ((unsigned char)**text < 0x80) return (unsigned char)*(*text)++;
  struct decoded next = decoded("", *text, SIZE_MAX, utf8);
  *text += next.size > 0 ? next.size : 1;
  return next.code;
}

struct matching {
  bool utf8, any_case, escapes;
  char negation;
};

static inline bool is_in_range(uint32_t code, uint32_t first, uint32_t last, struct matching how) {
  return is_within(code, first, last) || (how.any_case && (is_within(ascii_case(code, true), first, last) ||
                                                           is_within(ascii_case(code, false), first, last)));
}

// Takes "[:name:]".
static inline bool take_class(const char** set, uint32_t code, struct matching how) {
  char name[16] = "";
  size_t length = strcspn(*set + 2, ":");
  memcpy(name, *set + 2, (size_t)min(length, sizeof name - 1));
  *set += length + 4;
  if (code > 0x7f) {
    return how.utf8 && (has_wide_class(code, name, NULL) ||
                        (how.any_case && (has_wide_class(towupper(code), name, NULL) ||
                                          has_wide_class(towlower(code), name, NULL))));
  }
  return has_ascii_class(code, name) || (how.any_case && (has_ascii_class(ascii_case(code, true), name) ||
                                                          has_ascii_class(ascii_case(code, false), name)));
}

static inline uint32_t take_member(const char** set, struct matching how) {
  if ((*set)[0] == '[' && ((*set)[1] == '.' || (*set)[1] == '=')) {
    *set += 5;
    return (unsigned char)(*set)[-3];
  }
  if (how.escapes && **set == '\\') ++*set;
  return take_character(set, how.utf8);
}

// Returns the end of the bracket expression at `set`, or null if it has none.
static inline const char* match_bracket(const char* set, uint32_t code, struct matching how, bool* matches) {
  bool negated = *++set == how.negation, found = false;
  set += negated;
  for (const char* first = set; *set != ']' || set == first;) {
    if (*set == 0) return NULL;
    if (set[0] == '[' && set[1] == ':') {
      found |= take_class(&set, code, how);
      continue;
    }
    uint32_t low = take_member(&set, how), high = low;
    if (set[0] == '-' && set[1] != ']' && set[1] != 0) {
      set++;
      high = take_member(&set, how);
    }
    found |= is_in_range(code, low, high, how);
  }
  *matches = found != negated;
  return set + 1;
}

static inline bool is_leading_period(const char* at, const char* name, int flags) {
  return *at == '.' && flags & FNM_PERIOD && (at == name || (flags & FNM_PATHNAME && at[-1] == '/'));
}

// Matches one character against one part of a pattern that is not a star, and moves past both.
static inline bool take_wildcard(const char** pattern, const char** at, const char* name, int flags,
                                 bool utf8) {
  struct matching how = {utf8, flags & FNM_CASEFOLD, !(flags & FNM_NOESCAPE), '!'};
  bool literal_only = is_leading_period(*at, name, flags) || (**at == '/' && flags & FNM_PATHNAME),
       matches = true;
  uint32_t code = take_character(at, utf8);
  const char* end = **pattern == '?'   ? *pattern + 1
                    : **pattern == '[' ? match_bracket(*pattern, code, how, &matches)
                                       : NULL;
  if (end != NULL) {
    *pattern = end;
    return matches && !literal_only;
  }
  if (how.escapes && **pattern == '\\') ++*pattern;
  uint32_t wanted = take_character(pattern, utf8);
  return is_in_range(code, wanted, wanted, how);
}

// On a mismatch, the last star takes one more character.
static inline bool matches_wildcards(const char* pattern, const char* name, int flags, bool utf8) {
  const char *at = name, *after_star = NULL, *star_end = NULL;
  while (*pattern != 0 || *at != 0) {
    if (*pattern == '*') {
      if (is_leading_period(at, name, flags)) return false;
      after_star = ++pattern;
      star_end = at;
    } else if (*pattern == 0 || *at == 0 || !take_wildcard(&pattern, &at, name, flags, utf8)) {
      if (after_star == NULL || *star_end == 0 || (*star_end == '/' && flags & FNM_PATHNAME)) return false;
      take_character(&star_end, utf8);
      pattern = after_star;
      at = star_end;
    }
  }
  return true;
}

// Whether the list holds `nulls` null pointers, `kept` times the word "old", and then the fields.
static inline bool lists_fields(const wordexp_t* list, size_t nulls, size_t kept, const char* fields) {
  char** word = list->we_wordv;
  for (size_t i = 0; i < nulls; i++) {
    if (*word++ != NULL) return false;
  }
  if (kept > 0 && !same_text(*word++, "old")) return false;
  for (size_t length; *fields != 0; fields += length + 1, word++) {
    length = strcspn(fields, "|");
    if (*word == NULL || strlen(*word) != length || !same_bytes(*word, fields, length)) return false;
  }
  return *word == NULL && list->we_wordc == (size_t)(word - list->we_wordv) - nulls;
}
