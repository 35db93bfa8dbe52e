// The finding for a call that a fuzzer made.
#pragma once

#include <span>

#include "classifiers/call_finding.h"
#include "classifiers/program_run.h"

namespace robust {

// As CallJudge::verdict, but a contract's own check may be too slow for an input that it was not written for.
CallVerdict entry_verdict(CallJudge& judge, const Observation& seen);

// Whether its stacks would tell the failure from others.
bool is_worth_tracing(const CallVerdict& verdict);

struct EntryValue {
  std::string parameter;
  std::string name;
  bool is_usual = false;
};

// `traced` is the same call in a traced process, if it was worth that. Its stack then names the finding, and
// else `site` does, which is that of the instruction alone.
Finding entry_finding(const CallJudge& judge, const CallVerdict& verdict, const Observation& seen,
                      CrashSite site, const ProgramRun& traced, std::span<const EntryValue> values);

}  // namespace robust
