// One worker's search of a target that has libFuzzer in it. What that finds is triaged as for any program.
#pragma once

#include "harness/fuzz_triage.h"

namespace robust {

// Deals with one of the subject's given inputs. False if none is left.
bool give_to_libfuzzer(Bench& bench);

// One slice, which ends early at a failure.
void search_with_libfuzzer(Bench& bench, Rota& rota, size_t subject_number);

}  // namespace robust
