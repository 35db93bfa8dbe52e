// Finds the leftmost longest match of a valid regular expression without back-references (XBD 9). A set
// of places in the subject is one bit for each, so a subject has at most 63 bytes.
#pragma once

#include <limits.h>
#include <regex.h>
#include <stdlib.h>

#include "../../../typevalues/c/patterns.h"
#include "wildcard_reference.h"

struct regex_search {
  const char* subject;
  int flags, match_flags;
  bool utf8;
};

// The length of the operator `symbol` at `pattern`, or 0. The basic syntax writes it with a backslash.
static inline int operator_at(const char* pattern, char symbol, const struct regex_search* search) {
  if (search->flags & REG_EXTENDED) return *pattern == symbol;
  return pattern[0] == '\\' && pattern[1] == symbol ? 2 : 0;
}

static inline uint64_t anchored_places(uint64_t places, bool at_start, const struct regex_search* search) {
  size_t length = strlen(search->subject);
  uint64_t anchors = 0;
  if (!(search->match_flags & (at_start ? REG_NOTBOL : REG_NOTEOL))) anchors = at_start ? 1 : 1ULL << length;
  for (size_t i = 0; i < length && search->flags & REG_NEWLINE; i++) {
    if (search->subject[i] == '\n') anchors |= 1ULL << (i + at_start);
  }
  return places & anchors;
}

// Takes a part of the pattern that matches one character, and returns the places that it leads to.
static inline uint64_t take_single(const char** pattern, uint64_t places, const struct regex_search* search) {
  struct matching how = {search->utf8, search->flags & REG_ICASE, false, '^'};
  const char* part = *pattern;
  bool matches, any = *part == '.', set = *part == '[';
  *pattern += *part == '\\';
  uint32_t wanted = take_character(pattern, how.utf8);
  if (set) *pattern = match_bracket(part, 0, how, &matches);
  uint64_t reached = 0;
  for (; places != 0; places &= places - 1) {
    const char* at = search->subject + __builtin_ctzll(places);
    uint32_t code = take_character(&at, how.utf8);
    matches = any || is_in_range(code, wanted, wanted, how);
    if (set) match_bracket(part, code, how, &matches);
    if (code == '\n' && search->flags & REG_NEWLINE && (any || (set && part[1] == '^'))) matches = false;
    if (matches && code != 0) reached |= 1ULL << (at - search->subject);
  }
  return reached;
}

struct repeats {
  int least, most;
};

static inline int take_count(const char** pattern, int otherwise) {
  if (!is_within(**pattern, '0', '9')) return otherwise;
  int count = 0;
  while (is_within(**pattern, '0', '9')) count = count * 10 + *(*pattern)++ - '0';
  return count;
}

static inline struct repeats take_repeats(const char** pattern, const struct regex_search* search) {
  char symbol = **pattern;
  if (symbol == '*' || (search->flags & REG_EXTENDED && (symbol == '+' || symbol == '?'))) {
    ++*pattern;
    return (struct repeats){symbol == '+', symbol == '?' ? 1 : INT_MAX};
  }
  int brace = operator_at(*pattern, '{', search);
  if (brace == 0) return (struct repeats){1, 1};
  *pattern += brace;
  int least = take_count(pattern, 0), most = least;
  if (**pattern == ',') {
    ++*pattern;
    most = take_count(pattern, INT_MAX);
  }
  *pattern += brace;
  return (struct repeats){least, most};
}

// Takes the branches up to the end of the pattern or of the group, and returns the places that they lead to.
static inline uint64_t take_branches(const char** pattern, uint64_t starts, bool in_group,
                                     const struct regex_search* search) {
  bool extended = search->flags & REG_EXTENDED;
  uint64_t ends = 0, places = starts;
  for (const char* first = *pattern; **pattern != 0 && !(in_group && operator_at(*pattern, ')', search));) {
    const char* part = *pattern;
    if (extended && *part == '|') {
      ends |= places;
      places = starts;
      ++*pattern;
      continue;
    }
    if ((*part == '^' && (extended || part == first)) || (*part == '$' && (extended || part[1] == 0))) {
      places = anchored_places(places, *(*pattern)++ == '^', search);
      continue;
    }
    int group = operator_at(part, '(', search);
    struct repeats repeats = {1, 1};
    uint64_t reached = 0;
    for (int done = 0; done == 0 || (done < repeats.most && places != 0); done++) {
      *pattern = part + group;
      uint64_t next =
          group ? take_branches(pattern, places, true, search) : take_single(pattern, places, search);
      *pattern += group;
      repeats = take_repeats(pattern, search);
      if (done == 0 && repeats.least == 0) reached = places;
      places = next & ~reached;
      if (done + 1 >= repeats.least && repeats.most > 0) reached |= places;
    }
    places = reached;
  }
  return ends | places;
}

static inline regmatch_t leftmost_longest(const char* pattern, struct regex_search search) {
  for (const char* start = search.subject;; take_character(&start, search.utf8)) {
    const char* rest = pattern;
    uint64_t ends = take_branches(&rest, 1ULL << (start - search.subject), false, &search);
    if (ends != 0)
      return (regmatch_t){.rm_so = (regoff_t)(start - search.subject), .rm_eo = 63 - __builtin_clzll(ends)};
    if (*start == 0) return (regmatch_t){.rm_so = -1, .rm_eo = -1};
  }
}

static inline bool regex_matches(const char* pattern, int flags, const char* subject, int match_flags,
                                 bool utf8) {
  return leftmost_longest(pattern, (struct regex_search){subject, flags, match_flags, utf8}).rm_so >= 0;
}

static inline bool is_leftmost_longest(const regmatch_t* match, const char* pattern, int flags,
                                       const char* subject, int match_flags, bool utf8) {
  regmatch_t wanted = leftmost_longest(pattern, (struct regex_search){subject, flags, match_flags, utf8});
  return match->rm_so == wanted.rm_so && match->rm_eo == wanted.rm_eo;
}

// Each group lies within the whole match or is unset, and so is every entry after the last group.
static inline bool groups_are_plausible(const regmatch_t* matches, size_t count, size_t groups) {
  for (size_t i = 1; i < count; i++) {
    regoff_t start = matches[i].rm_so, end = matches[i].rm_eo;
    bool within = i <= groups && matches->rm_so <= start && start <= end && end <= matches->rm_eo;
    if (!within && (start != -1 || end != -1)) return false;
  }
  return true;
}

// Whether offsets `from` to `to` are those of the example.
static inline bool has_example_offsets(const regmatch_t* matches, const struct regex_example* example,
                                       size_t from, size_t to) {
  for (size_t i = from; i < to && i < example->count; i++) {
    if ((i % 2 ? matches[i / 2].rm_eo : matches[i / 2].rm_so) != example->offsets[i]) return false;
  }
  return true;
}

static inline bool finds_as_reference(const regex_t* compiled, const char* pattern, int flags, bool utf8) {
  return (regexec(compiled, "aabc", 0, NULL, 0) == 0) == regex_matches(pattern, flags, "aabc", 0, utf8);
}

char regex_message_text[256];

static inline const char* regex_message(int code, const regex_t* compiled) {
  regerror(code, compiled, regex_message_text, sizeof regex_message_text);
  return regex_message_text;
}
