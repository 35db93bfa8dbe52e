#include "reports/grouping.h"

#include "targets/contract.h"

namespace robust {

std::vector<Findings> findings_by_cause(const Results& results) {
  return gathered(results.findings(), [](const Finding& finding) {
    return finding.cause.empty() ? ""
                                 : (finding.defect      ? "defect "
                                    : finding.suspected ? "suspected "
                                                        : "tallied ") +
                                       finding.cause;
  });
}

std::map<std::string, Findings> findings_by_target(const Results& results) {
  std::map<std::string, Findings> by_target;
  for (const Finding& finding : results.findings()) by_target[finding.target].push_back(&finding);
  return by_target;
}

bool is_rated_by_header(const std::string& target, const std::string& header) {
  return !header.empty() && is_function(target);
}

Rates overall_rates(const Results& results) {
  Rates rates;
  for (const TargetResult& target : results.targets()) rates.add(target.planned.name, target.tally);
  return rates;
}

std::map<std::string, Rates> rates_by_header(const Results& results) {
  std::map<std::string, Rates> by_header;
  for (const TargetResult& target : results.targets()) {
    if (target.tally.cases() > 0 && is_rated_by_header(target.planned.name, target.planned.group))
      by_header[target.planned.group].add(target.planned.name, target.tally);
  }
  return by_header;
}

}  // namespace robust
