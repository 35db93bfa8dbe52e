// What the harness and the runner say to each other over one byte stream. Both ends are little-endian and
// 64-bit. The runner sends a greeting, and then answers each request with a reply.
#pragma once

#include <stdint.h>

enum {
  CHANNEL = 3,  // The runner's descriptor for the stream.
  GREETING_MARK = 0x74736272,
  MAX_PARAMETERS = 16,
  MAX_CASES = 4096,
  REQUEST_ROOM = 16 << 20,
  PAYLOAD_ROOM = 8 << 20,
  RANDOM_VALUE = 0xffff,  // In place of a value's index.
};

// Followed by an int64_t for each named constant, and then the text of /proc/self/maps.
struct greeting {
  uint32_t mark;
  uint32_t constants;
  uint32_t maps_size;
  char kernel[72];
  char machine[72];
  char glibc[32];  // Its version, or empty for another library.
};

struct clause_set {
  uint64_t word[2];
};

// Offsets count from the start of the request.
struct value_entry {
  uint32_t index;  // In its type.
  uint32_t facts;  // Offset of an int64_t for each of the type's facts.
  uint32_t data;   // Offset of a random value's bytes.
  uint32_t size;
};

enum purpose { PURPOSE_CALL, PURPOSE_SURVEY, PURPOSE_WEIGH, PURPOSE_SEQUENCE };

struct request {
  uint32_t size;
  uint32_t purpose;
  uint32_t subject;  // A type for a survey, and else a contract.
  uint32_t always_fork;
  uint32_t timeout_ms;
  uint32_t cases;
  uint32_t payload_size;  // For each case.
  uint32_t picks;         // Offset of a uint16_t for each case and parameter.
  uint32_t parameters;
  struct {
    uint32_t type;
    uint32_t values;  // Offset of its value entries.
  } parameter[MAX_PARAMETERS];
  // These decide only how long a case is waited for.
  struct clause_set undefined, may_block, blocks, shall_fail, slow;
};

enum ending {
  ENDING_NONE,  // The runner did not get to this case.
  ENDING_RETURNED,
  ENDING_SIGNALLED,
  ENDING_EXITED,
  ENDING_BLOCKED,
  ENDING_OUT_OF_TIME,
  ENDING_UNAVAILABLE,  // It needs a function that the system declares but does not have.
};

enum phase { PHASE_BUILDING, PHASE_CONDITIONS, PHASE_CALLING, PHASE_CHECKING };

enum rung { RUNG_IN_PLACE, RUNG_SHARED_MEMORY, RUNG_FORK };

struct observation {
  struct clause_set holds;
  struct clause_set broken;
  int64_t result;        // If it is an integer.
  uint64_t instruction;  // Where it crashed.
  int32_t code;          // The error, the signal or the exit status.
  int32_t due_end;       // The status or signal that an `ends` clause asks for.
  uint16_t step;         // Of a sequence: the one that all the rest speaks of.
  uint8_t ending;
  uint8_t phase;
  uint8_t rung;
  uint8_t parameter;  // The one being built, or else the one whose surroundings were written to.
  uint8_t failed : 1;
  uint8_t has_result : 1;
  uint8_t changed_errno : 1;
  uint8_t overran : 1;
  uint8_t contained : 1;  // None of its system calls could reach beyond its own process.
};

// When a sequence goes on after a step.
enum onward { AFTER_SUCCESS = 1, AFTER_FAILURE = 2, WITH_ERRNO_KEPT = 4 };

enum real_kind { REAL_ZERO, REAL_FINITE, REAL_INFINITE, REAL_NAN };

// A finite one is (high * 2^64 + low) * 2^exponent.
struct real {
  uint64_t high, low;
  int32_t exponent;
  uint8_t kind, negative, digits;
};

// Followed by an observation for each case, and then by each case's payload: its reals, a survey's facts,
// or a double for each term that was weighed.
struct reply {
  uint32_t cases;
  uint32_t spent;  // A case has changed the runner itself, which now exits.
};
