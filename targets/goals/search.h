// Goal-oriented search: many searchers at once, each guided by the branch distance of one goal.
#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "targets/goals/pursuit.h"
#include "typevalues/search/searcher.h"

namespace robust {

struct SearchOrder {
  Algorithm algorithm = best_algorithm;
  std::uint64_t seed = 0;
  size_t points = 0;     // How many to weigh, at most.
  size_t searchers = 1;  // How many work at once.
  // Whether to go on when every goal is reached, and meet the goals again from other starts.
  bool again = false;
};

struct Sighting {
  const Point& point;
  std::span<const Reading> readings;
  bool is_defined = false;
  bool meets_goal = false;  // That of the searcher that asked for it.
};

// Goals that are not reached come first. `sight` returns false to end the search.
void search(Pursuit& pursuit, const std::vector<size_t>& goals, const SearchOrder& order,
            const std::function<bool(const Sighting&)>& sight);

}  // namespace robust
