#include "classifiers/batch.h"

#include <algorithm>

namespace robust {

Tally Batch::tally() const {
  Tally all = unlisted;
  for (const GradedCase& one : cases) ++all[one.graded];
  return all;
}

bool Batch::is_consistent() const {
  const size_t width = parameters.size();
  if (width > most_parameters || picks.size() != width * cases.size()) return false;
  for (size_t column = 0; column < width; ++column) {
    const size_t values = parameters[column].values.size();
    for (size_t at = column; at < picks.size(); at += width) {
      if (picks[at] >= values) return false;
    }
  }
  return std::ranges::all_of(cases, [&](const GradedCase& one) {
    return one.expected <= Expected::undefined && one.graded <= Class::setup_failed &&
           one.outcome < outcomes.size() && (one.clauses == 0 || one.clauses < clause_sets.size()) &&
           (one.finding == GradedCase::no_finding || one.finding < findings.size());
  });
}

}  // namespace robust
