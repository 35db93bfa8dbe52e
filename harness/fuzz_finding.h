// Turns a failure that a fresh process has shown into a finding, with the least input that still shows it.
#pragma once

#include "harness/fuzz_triage.h"

namespace robust {

// What the input may be telling the program to do.
Orders orders_in(const FuzzSubject& subject, const Input& input);

// In a fresh process, without breakpoints.
Observed run_plainly(Bench& bench, const Input& input, Seconds cpu, unsigned more_flags = 0);

// Cuts down an input that is still running after a short time, to one that also is.
Input shrunk_loop(Bench& bench, const Input& input);

// Enters the case, under a finding that is new or known. A new crash or deadlock is then minimised.
void enter_failure(Bench& bench, const GivenInput& failing, const ProgramVerdict& verdict,
                   const Observed& seen);

// Enters the case if that finding is known.
bool enter_repeat(Bench& bench, const CaseName& name, const std::string& broken, const std::string& outcome);

}  // namespace robust
