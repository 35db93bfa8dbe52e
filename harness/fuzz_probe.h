// A first few runs of a program, which show whether and how it can be fuzzed.
#pragma once

#include "harness/campaign.h"
#include "harness/fuzz_subject.h"

namespace robust {

// Finds the program's modules, tokens, options and pace. Throws, with the reason and the remedy, if fuzzing
// it would test nothing.
void probe(FuzzSubject& subject, const FuzzSettings& settings, Campaign& campaign);

}  // namespace robust
