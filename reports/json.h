// Results and comparisons as JSON. docs/results.md and docs/compare.md describe the fields.
#pragma once

#include <string>

#include "reports/comparison.h"
#include "reports/results.h"

namespace robust {

std::string report_json(const Results& results);
std::string comparison_json(const Comparison& comparison);

}  // namespace robust
