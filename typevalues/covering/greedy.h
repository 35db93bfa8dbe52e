// Builds a covering array a row at a time, each covering as many new tuples as a single pass finds.
#pragma once

#include "typevalues/covering/solver.h"
#include "typevalues/covering/tuples.h"
#include "typevalues/random.h"

namespace robust::covering {

// What each step of making an array works with.
struct Problem {
  const Space& space;
  const Tuples& tuples;
  Solver& solver;
  Random& random;
};

// Allowed rows that cover every tuple that an allowed row can hold. The first follow `drafts` as far as the
// constraints let them, and choose for themselves where a draft has no value of the parameter.
Rows cover_greedily(const Problem& problem, const Rows& drafts);

}  // namespace robust::covering
