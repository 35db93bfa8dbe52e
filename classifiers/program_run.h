// What was seen of one run of a program and of its children.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace robust {

struct ProgramFrame {
  std::string module;         // The file's name without its folder. Empty if the address is in no file.
  std::uint64_t offset = 0;   // Of the instruction, in the module.
  std::uint64_t routine = 0;  // Of the start of its function, which even a stripped module records.
  std::string function;       // Empty if the module has no name for it.
  std::string source;         // "parse.c:12", if the module has debugging information.
};
using ProgramStack = std::vector<ProgramFrame>;  // The innermost frame first.

// SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP or SIGABRT, which a process did not recover from.
struct ProgramCrash {
  enum class Sender : std::uint8_t {
    kernel,  // A fault of an instruction.
    raise,   // raise() or abort().
    kill,    // kill(), from this process or another.
  };

  int signal = 0;
  Sender sender = Sender::kernel;
  bool caught = false;  // A handler ran, and the process then exited.
  bool in_child = false;
  bool stack_overflow = false;
  ProgramStack stack;
};

enum class ProgramEnd : std::uint8_t {
  exited,
  signalled,
  out_of_time,    // Still using the processor when its CPU time was up.
  out_of_memory,  // Passed the limit on memory in use.
  deadlocked,     // Every thread waits, with no timeout, for another of the run's own.
  sleeping,       // Some thread waits for a time to pass or a signal to come, or was stopped.
  awaiting_input,
  lost,  // The run broke what was watching it, so nothing is known.
};

struct ProgramRun {
  ProgramEnd end = ProgramEnd::exited;
  int status = 0;  // The exit status, or the signal that ended the first process.
  std::optional<ProgramCrash> crash;
  std::string errors;                 // What it wrote to stderr; of much, the start and the end.
  std::vector<ProgramStack> samples;  // Where it was at some moments, if it did not end by itself.
};

}  // namespace robust
