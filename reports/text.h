// Results as text for a person.
#pragma once

#include <string>

#include "classifiers/rates.h"
#include "reports/results.h"

namespace robust {

std::string targets_phrase(const Rates& rates, const RunDescription& run);  // "3 functions, 1 machine"

// One screen, for the end of a run. `file` is the results file as a shell word.
std::string summary_text(const Results& results, const std::string& file);

// The same with nothing left out, but for findings in undefined calls, which it counts.
std::string report_text(const Results& results, const std::string& file);

std::string finding_text(const Results& results, const Finding& finding, const std::string& file);

}  // namespace robust
