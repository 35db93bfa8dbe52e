#include "classifiers/gates.h"

#include <fmt/core.h>

namespace robust {

std::vector<std::string> gate_names() {
  std::vector<std::string> names{"defect", "new"};
  for (const Class graded : failure_classes) names.emplace_back(name_of(graded));
  for (const Class graded : {Class::not_run, Class::setup_failed}) names.emplace_back(name_of(graded));
  return names;
}

std::vector<std::string> gaps(const Evidence& evidence) {
  std::vector<std::string> reasons = evidence.novelties.untested;
  if (!evidence.finished) reasons.emplace_back("the run is unfinished");
  if (evidence.totals.cases() == 0) reasons.emplace_back("no case was run");
  return reasons;
}

std::vector<std::string> objections(std::span<const std::string> gates, const Evidence& evidence) {
  if (gates.empty()) return {};
  std::vector<std::string> reasons = gaps(evidence);
  for (const std::string& gate : gates) {
    if (gate == "new") {
      reasons.insert(reasons.end(), evidence.novelties.defects.begin(), evidence.novelties.defects.end());
    } else if (gate == "defect") {
      if (evidence.defects > 0) reasons.push_back(fmt::format("defects found: {}", evidence.defects));
    } else if (const std::uint64_t cases = evidence.totals[class_named(gate).value()]; cases > 0) {
      reasons.push_back(fmt::format("{} cases: {}", gate, cases));
    }
  }
  return reasons;
}

}  // namespace robust
