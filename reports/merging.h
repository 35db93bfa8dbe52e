// Joins the shards of one plan.
#pragma once

#include <string>
#include <vector>

#include "reports/results.h"

namespace robust {

// Throws unless they are different shards of one plan. Says which are missing or unfinished, or "".
std::string gaps_in(const std::vector<Results>& shards);

// Makes an empty database the one that a single run would have written. With gaps, that run is unfinished.
void merge_into(Database& into, const std::vector<Results>& shards);

}  // namespace robust
