// The verdict on one run of a program: Abort, Restart or pass.
#pragma once

#include <string>

#include "classifiers/program_run.h"
#include "classifiers/program_site.h"
#include "classifiers/verdict.h"

namespace robust {

// What the input may have told the program to do. Obeying is no failure.
struct Orders {
  bool to_signal = false;  // `kill -SEGV $$`
  bool to_last = false;    // To loop, to block or to take much memory: `while :; do :; done`.
};

struct ProgramVerdict {
  Class graded = Class::pass;
  std::string outcome;  // "ok", "exit 1", "SIGSEGV", "heap-buffer-overflow", "loop", "deadlock"...
  std::string broken;   // The same for all runs that fail of one bug: give it to finding_id().
  std::string site;
  std::string detail;
  std::string excuse;  // Why the failure is no defect, if it is none.
};

// A run that is out of time is a Restart, so give it the whole of its time first.
ProgramVerdict classify_program(const ProgramRun& run, const Orders& orders = {});

std::string signal_name(int signal);  // "SIGSEGV"

}  // namespace robust
