// One self-contained page for a run or a comparison. The files in page/ draw it from the data made here.
#pragma once

#include <string>

#include "reports/comparison.h"
#include "reports/results.h"

namespace robust {

// `files` are the results files as shell words.
std::string report_html(const Results& results, const std::string& file);
std::string comparison_html(const Comparison& comparison, const std::vector<std::string>& files);

}  // namespace robust
