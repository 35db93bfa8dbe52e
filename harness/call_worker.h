// Takes one batch of calls from the plan to the store: runs it, grades it, and confirms its findings.
#pragma once

#include "harness/call_schedule.h"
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

Batch run_batch(const CallBatch& batch, Runner& runner, const CallRun& run);

}  // namespace robust
