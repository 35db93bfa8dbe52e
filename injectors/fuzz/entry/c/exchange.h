// What `robust` gives an entry point, and what it gets back. C++ reads this header too.
//
// An input is a `struct argument` for each parameter in turn, each followed by its data.
#pragma once

#include <stdbool.h>

#include "../../../calls/c/protocol.h"

enum { TALLY_FILE = 3, PLAN_FILE = 4, CODE_FILE = 5 };

enum {
  MOST_DATA = 0xffff,                           // Of all the arguments together.
  MOST_BYTES = MOST_DATA - 8 * MAX_PARAMETERS,  // Of strings and buffers, which leave room for numbers.
  MOST_INPUT = MOST_DATA + 4 * MAX_PARAMETERS,
  MOST_LEADERS = 8,
  MOST_KINDS = 1024,
  MOST_LETHAL = 512,
};

// A pick is the number of one of the parameter's values, or one of these.
enum { PICK_FOLLOWS = 0xff00 /* plus a leader's number */, PICK_MADE = 0xffff };

static inline bool follows(uint16_t pick) { return pick >= PICK_FOLLOWS && pick != PICK_MADE; }

struct argument {
  uint16_t pick;
  uint16_t size;
};

enum made_of { MADE_OF_NOTHING, MADE_OF_BYTES, MADE_OF_TEXT, MADE_OF_INTEGER, MADE_OF_REAL };

static inline bool takes_bytes(uint32_t made_of) {
  return made_of == MADE_OF_BYTES || made_of == MADE_OF_TEXT;
}

// `count` items, at an offset from the start of their file.
struct extent {
  uint32_t offset;
  uint32_t count;
};

// A number of another argument, such as its size, which an integer may be equal to.
struct leader {
  uint16_t parameter;
  uint16_t fact;
};

struct entry_parameter {
  uint32_t type;
  uint32_t made_of;
  uint32_t facts;
  uint32_t is_setting;  // A setting stays at `setting_pick`, as it may not be possible to undo one.
  uint32_t setting_pick;
  struct extent values;   // Of `struct value_entry`.
  struct extent leaders;  // Of `struct leader`.
};

// One contract, and one slice of the search.
struct entry_plan {
  uint32_t contract;
  uint32_t parameters;
  struct entry_parameter parameter[MAX_PARAMETERS];
  struct clause_set avoided;  // No call is made where one of these holds.
  struct extent words;        // Of `struct extent`s of bytes.
  struct extent input;        // For a replay.
  uint64_t seed;
  uint64_t most_calls;
  uint32_t slice_ms;  // It is stretched while loading the corpus takes much of it,
  uint32_t most_ms;   // but not beyond this.
  uint32_t cpu_ms;    // For one call.
  uint32_t is_sanitized;
};

struct entry_block {
  uint32_t offset;      // In its module's file.
  uint32_t first_clue;  // Its clues end where the next block's start.
};

struct entry_module {
  uint32_t name;         // The offset of the file's name, without its folder.
  struct extent blocks;  // Ascending, and followed by one more that ends the clues.
};

// The libraries that need breakpoints.
struct entry_code {
  struct extent modules;
  struct extent clues;  // Of `struct extent`s of bytes.
  struct extent words;  // The same, of no block in particular.
};

// Calls that are alike in all that a verdict is made from.
struct call_kind {
  struct observation seen;
  uint64_t signature;  // Covers `seen`, and the stack of a crash.
  uint64_t count;
  uint32_t size;
  char input[MOST_INPUT];  // The shortest.
};

// It outlives the sandbox.
struct entry_tally {
  uint64_t tries;  // Inputs that became no call count too.
  uint64_t calls;
  uint32_t blocks;  // The most that one process has reached.
  uint32_t kinds;
  uint32_t is_mutating;
  uint32_t is_blind;  // Breakpoints could not be set, or were fatal.
  // Hashes of the inputs of the corpus that end the process, which is then started without them.
  uint32_t lethal_count;
  uint64_t lethal[MOST_LETHAL];
  uint32_t is_in_case;
  uint32_t size;
  char input[MOST_INPUT];  // Of the case under way.
  uint16_t index[4 * MOST_KINDS];
};
// The kinds follow it.
