// What `robust` and the supervisor say to each other. C++ reads this header too.
//
// A message is its size in 8 bytes, then records. The supervisor answers once it has done all of one.
#pragma once

#include "observation.h"

enum { SUPERVISOR_SOCKET = 3, MOST_INPUT_FILES = 2, MOST_MODULES = 64, DWARF_REGISTERS = 32 };

// `size` bytes follow, then padding up to a multiple of 8.
struct record {
  uint32_t kind;
  uint32_t size;
};

enum {
  // To the supervisor.
  RECORD_FIXTURE,  // A mode in 4 bytes, a name and its NUL, and content: each run finds this in its folder.
  RECORD_MODULE,   // A count in 4 bytes, that many blocks' file offsets in 4 each, ascending, then a path.
  RECORD_DISARM,   // `struct block`s that need no breakpoint any more.
  RECORD_COMMAND,  // `struct command_header`, then its strings, each with a NUL.
  RECORD_RUN,      // `struct run_request`, then the input.
  // From it. A run's RECORD_RESULT comes after its other records.
  RECORD_CRASH,    // `struct halt`. It ends its message, and the thread stays stopped until a byte comes.
  RECORD_SAMPLE,   // The same.
  RECORD_ERRORS,   // The start and the end of stderr.
  RECORD_OUTPUT,   // The same of stdout.
  RECORD_LOADED,   // The path of a file that was mapped as code.
  RECORD_MISSING,  // A path that was asked for and is not there.
  RECORD_RESULT,   // `struct run_result`, then the `struct block`s that were reached.
};

struct block {
  uint32_t module;
  uint32_t index;
};

struct command_header {
  uint32_t arguments;
  uint32_t variables;
  uint32_t files;     // The names of the input files. With none, the input is stdin.
  uint32_t terminal;  // The input is typed at a terminal.
};

enum {
  RUN_FORKED = 1,     // From the fork server, if the program allows one.
  RUN_COVERED = 2,    // With breakpoints.
  RUN_EXPLAINED = 4,  // With output, the stack of a crash, and samples of a hang.
  RUN_TRACED = 8,     // With its system calls watched, for timers and the files that it uses.
  RUN_EARLY = 16,     // If forked, then before the program has anything that its forks would share.
};

struct run_request {
  struct run_limits limits;
  uint32_t flags;
  uint32_t first_size;  // How much of the input is the first of two files.
};

enum { STARTED_FRESH, FORKED_EARLY, FORKED_AT_INPUT };

struct run_result {
  struct run_observation seen;
  uint64_t signature;  // Of a crash. Runs with the same one very likely crashed at the same site.
  uint32_t start;
  uint32_t read_input;
};

struct halt {
  uint64_t process;  // As the supervisor numbers it.
  uint64_t pc;
  uint64_t register_count;
  uint64_t registers[DWARF_REGISTERS];
};
