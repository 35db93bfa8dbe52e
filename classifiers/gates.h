// Decides --fail-on. A gate never passes for lack of testing.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "classifiers/verdict.h"

namespace robust {

// A run set against its baseline, as lines for the user.
struct Novelties {
  std::vector<std::string> defects;   // Those that are new, or have spread to cases that passed.
  std::vector<std::string> untested;  // What the baseline tested and the run did not.
  std::set<std::string> ids;          // Of those defects.
};

struct Evidence {
  bool finished = false;
  Tally totals;
  std::uint64_t defects = 0;
  Novelties novelties;
};

std::vector<std::string> gate_names();  // "defect", "new", and each class but `pass`.

// One line for each way in which testing was lacking.
std::vector<std::string> gaps(const Evidence& evidence);

// One line for each reason why the gates fail.
std::vector<std::string> objections(std::span<const std::string> gates, const Evidence& evidence);

}  // namespace robust
