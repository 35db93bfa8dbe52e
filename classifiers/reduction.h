// Chooses the few cases of a run that show all that it showed, and the order to run them in.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "classifiers/target_cases.h"

namespace robust {

// What one system did with a target. The shards of a run are one system.
struct SystemCases {
  TargetCases cases;
  std::set<std::string> defects;                // The ids of those findings that are defects.
  std::map<std::string, std::string> founders;  // For a finding's id, the name of the case that must show it.
};

struct KeptCase {
  std::string contract;  // "fcntl/lock"
  std::string values;    // "fd=closed lock=read"
  std::string defect;    // The id of one that it shows, if any.
  std::uint64_t gain = 0;
};

// For each system, they keep every finding, clause and outcome, every outcome that a passing case had under
// each clause, and up to so many successes under each clause. The best comes first.
std::vector<KeptCase> reduced(const std::string& target, std::span<const SystemCases> systems,
                              size_t successes);

// Orders the cases of all targets, so that faults show early, and yet those of a contract stay in long runs.
void prioritise(std::vector<KeptCase>& cases);

}  // namespace robust
