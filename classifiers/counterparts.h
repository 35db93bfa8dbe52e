// Finds the same case in two runs, by the names of its form, parameters and values.
#pragma once

#include <vector>

#include "classifiers/target_cases.h"

namespace robust {

// For each case, a hash of its name, which is the same in every run.
std::vector<std::uint64_t> identities_of(const FormCases& form);

// By form and row of one run's cases: the case in another run, or null if it was not tried there.
using Counterparts = std::vector<std::vector<const CaseRow*>>;

// Cases that a run has more than once are paired off in order. A search may find one case many times, so
// those that are left over share the last counterpart.
Counterparts counterparts(const TargetCases& of, const TargetCases& in);

}  // namespace robust
