// Joins the shards of one plan.
#pragma once

#include <string>
#include <vector>

#include "reports/results.h"

namespace robust {

// Throws unless they are different shards of one plan. Says which are missing or unfinished, or "".
std::string gaps_in(const std::vector<Results>& shards);

// The bytes of the results file that one run would have written. With gaps, that run is unfinished.
std::string merged(const std::vector<Results>& shards);

}  // namespace robust
