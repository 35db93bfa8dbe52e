// What was seen of one call.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "classifiers/real.h"
#include "targets/contract.h"

namespace robust {

struct Observation {
  enum class Ending : std::uint8_t {
    returned,
    signalled,
    exited,
    blocked,
    out_of_time,
    out_of_memory,
    unavailable,   // It needs a function that the system declares but does not have.
    denied,        // By the sandbox.
    machine_down,  // The kernel panicked, or stopped answering.
  };
  enum class Phase : std::uint8_t { building, conditions, calling, checking };

  ClauseSet holds = 0;
  ClauseSet broken = 0;
  Ending ending = Ending::returned;
  Phase phase = Phase::calling;
  int code = 0;     // The error, the signal or the exit status.
  int due_end = 0;  // The status or signal that an `ends` clause asks for.
  std::optional<std::int64_t> result;
  std::uint64_t instruction = 0;  // Where it crashed.
  std::uint8_t parameter = 0;     // The one being built, or else the one that was overrun.
  std::uint16_t step = 0;         // Of a sequence: the one that all the rest speaks of.
  bool failed = false;
  bool changed_errno = false;
  bool overran = false;
  bool forked = false;     // It had a process of its own.
  bool contained = false;  // It is known to have touched nothing beyond its process.
  std::span<const Real> reals;
};

}  // namespace robust
