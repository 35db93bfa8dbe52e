// Results as CSV. A cell that a spreadsheet would take for a formula gets an apostrophe in front.
#pragma once

#include "reports/output.h"
#include "reports/results.h"

namespace robust {

std::string csv_cell(std::string_view raw);

void write_targets_csv(const Results& results, Output& out);
void write_cases_csv(const Results& results, Output& out);

}  // namespace robust
