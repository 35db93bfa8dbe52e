// What a fuzzing campaign says about itself, besides its findings.
#pragma once

#include <deque>

#include "harness/fuzz_subject.h"
#include "reports/results.h"

namespace robust {

std::string status_of(const FuzzSubject& subject, const FuzzSettings& settings);

// How fast one command was run, and how much of its code was reached.
Note search_note(const FuzzSubject& subject, Seconds elapsed);

// FUZZ's table: which utilities crashed or hung, and what share of those tested they are.
Note fuzz_table(const std::deque<FuzzSubject>& subjects, const Results& results);

}  // namespace robust
