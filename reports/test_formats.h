// Results for a CI system: one test for each target, which fails on a defect, and one for the run itself.
#pragma once

#include <optional>
#include <string>

#include "classifiers/gates.h"
#include "reports/results.h"

namespace robust {

// Given the novelties against a baseline, only the defects among them fail a test.
std::string report_junit(const Results& results, const std::optional<Novelties>& novelties);
std::string report_tap(const Results& results, const std::optional<Novelties>& novelties);

}  // namespace robust
