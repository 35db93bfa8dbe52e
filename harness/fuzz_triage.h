// From runs that crashed or timed out to a few findings: confirmed, grouped, minimised and reproducible.
#pragma once

#include <optional>

#include "classifiers/program_verdict.h"
#include "harness/fuzz_subject.h"

namespace robust {

// One worker's means to run one subject and to record what comes of it.
struct Bench {
  Bench(FuzzSubject& fuzzed, const FuzzSettings& given, Campaign& whole, BatchNumbers& numbers)
      : subject(fuzzed),
        settings(given),
        campaign(whole),
        supervisor(fuzzed.stage, fuzzed.coverage, whole.stop_token()),
        ledger(whole, numbers, {fuzzed.name(), fuzzed.name()}) {}

  FuzzSubject& subject;
  const FuzzSettings& settings;
  Campaign& campaign;
  Supervisor supervisor;
  Ledger ledger;
};

// Each of these three enters one case. The first takes a run of the search that crashed or did not end.
void triage(Bench& bench, const Input& input, const Observed& seen);
// Takes a plain run whose end needs no more time.
ProgramVerdict conclude(Bench& bench, const GivenInput& given, const Observed& seen);
// Grades a given input, taking all the time that it needs.
Class examine(Bench& bench, const GivenInput& given);

// Runs the most promising suspect for longer, and makes it a candidate if it still runs. False if there is
// none.
bool screen_suspect(Bench& bench);

// Gives the most promising candidate the full time. False if there is none.
bool confirm_candidate(Bench& bench);

// Enters the candidates that are left as not run.
void abandon_candidates(Bench& bench);

}  // namespace robust
