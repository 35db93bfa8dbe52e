// Makes a covering array smaller: takes a row away, and changes cells until everything is covered again.
#pragma once

#include "typevalues/covering/greedy.h"

namespace robust::covering {

// Counted in tuples and cells visited, never in time, so that every machine gives the same array.
struct Budget {
  std::uint64_t steps = 0;
  std::uint64_t patience = 0;  // Since the last row went.
};

struct Shrunk {
  Rows rows;
  bool is_optimal = false;  // Some parameters have that many combinations by themselves.
};

// Even with no budget, it leaves no row that is not needed.
Shrunk shrink(const Problem& problem, Rows rows, Budget budget);

}  // namespace robust::covering
