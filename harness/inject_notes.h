// What the summary of `robust inject` says beside its findings.
#pragma once

#include "injectors/inject/plan.h"
#include "reports/results.h"

namespace robust::inject {

Note sampling_note(const Plan& plan, const Trace& trace);
Note outcome_note(const Results& results, const std::string& target, const std::vector<std::string>& outcomes,
                  const Plan& plan);
std::string spared_text(const Plan& plan);
std::string why_no_cases(const Plan& plan, const Trace& trace, const FaultModel& model);

}  // namespace robust::inject
