// The fewest rows found in which every `strength` parameters show each of their allowed combinations.
#pragma once

#include "typevalues/covering/space.h"

namespace robust::covering {

struct Request {
  size_t strength = 2;
  std::uint64_t seed = 0;
  std::uint64_t effort = 1;  // Multiplies the steps of every search. With 0 there is none.
};

// Sorted, and the same on every machine. None if no row is allowed. Throws past the limits of `Demand`.
Rows covering_array(const Space& space, Request request);

}  // namespace robust::covering
