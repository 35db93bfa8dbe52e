// What a run plans for its machines.
#pragma once

#include <span>
#include <vector>

#include "harness/call_schedule.h"
#include "targets/machines/machine.h"

namespace robust {

std::vector<CaseSource> sequence_sources(std::span<const Machine> machines, const PlanOptions& options);

PlannedTarget planned_target(const Machine& machine, const BuiltRunner& built);

}  // namespace robust
