// Value against value: the pattern of a target's failures, for the HTML page.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "classifiers/changes.h"

namespace robust {

struct Grid {
  std::string form;
  NamedValues rows;  // A form with one parameter has one nameless row.
  NamedValues columns;
  // For each system, the cells row by row: a letter (see grid.cpp), and after it how often it repeats.
  std::vector<std::string> cells;
};

// For each form with a failure, the pairs of the parameters that tell most about it, the best first. They
// cover the first system's cases.
std::vector<Grid> grids_of(std::span<const Graded> systems);

}  // namespace robust
