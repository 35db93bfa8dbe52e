// The verdict on one faulted run of a command.
#pragma once

#include <string>
#include <vector>

#include "classifiers/fault_reference.h"
#include "classifiers/verdict.h"
#include "targets/faults/model.h"

namespace robust {

struct FaultVerdict {
  Class graded = Class::pass;
  std::string outcome;  // Symbolic: "masked", "reported", "data_lost", "SIGSEGV".
  std::string detail;   // What differed.
  std::string excuse;   // Why the failure is no defect, if it is none.
};

FaultVerdict lost_verdict();  // Of a run that ends as ProgramEnd::lost.

bool agree(const FaultVerdict& one, const FaultVerdict& other);

FaultVerdict classify_fault(const FaultReference& reference, const FaultRun& run, const Fault& fault);

// FTAPE's outcomes: "masked", "detected", "crashed", "hung" or "corrupted".
FaultVerdict classify_flip(const FaultReference& reference, const FaultRun& run);

}  // namespace robust
