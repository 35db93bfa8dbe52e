// Takes one batch of calls from the plan to the store: runs it, grades it, and confirms its findings.
#pragma once

#include "harness/campaign.h"
#include "injectors/calls/loaded_code.h"
#include "injectors/calls/reproducer.h"
#include "injectors/calls/survey.h"

namespace robust {

// What all the workers of a run share.
struct CallRun {
  Campaign& campaign;
  const BuiltRunner& built;
  const Constants& constants;
  const LoadedCode& loaded;
  const ReproducerWriter& reproducers;
  Survey& survey;
  Isolation isolation;
};

// Cases of one contract, by the names of their values.
struct CaseList {
  std::vector<NamedValues> parameters;  // In the contract's order, and no name twice in one.
  std::vector<std::uint16_t> picks;     // For each case in turn, an index into each parameter's values.
  size_t count = 0;
};

// Adds the outcome to the batch, if it is new.
std::uint16_t number_of_outcome(Batch& batch, const std::string& outcome);

Batch grade_cases(std::uint64_t number, const Contract& contract, CaseList cases, Runner& runner,
                  const CallRun& run);

}  // namespace robust
