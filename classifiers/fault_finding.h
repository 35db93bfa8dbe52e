// Groups the failing cases of `inject` by call site and effect.
#pragma once

#include "classifiers/fault_verdict.h"
#include "classifiers/finding.h"

namespace robust {

// Where a fault was injected.
struct FaultPlace {
  std::string program;
  std::string call;
  Operation operation = Operation::any;
  Medium medium = Medium::none;
  std::string path;
  std::uint32_t argument = 0;  // The corrupted one, from 0.
  ProgramStack stack;
};

// Without its example and its reproducer. A stripped program has no names for its sites, so those of one
// operation and effect make one finding.
Finding fault_finding(const std::string& target, const FaultPlace& place, const Fault& fault,
                      const FaultVerdict& verdict, const std::optional<ProgramCrash>& crash);

}  // namespace robust
