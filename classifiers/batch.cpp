#include "classifiers/batch.h"

#include <algorithm>
#include <map>
#include <utility>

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

void list_only(Batch& batch, size_t kept, size_t of_each_finding) {
  const size_t width = batch.parameters.size();
  std::vector<size_t> listed(batch.findings.size());
  size_t count = 0;
  for (size_t row = 0; row < batch.cases.size(); ++row) {
    const GradedCase one = batch.cases[row];
    const bool shows_finding =
        one.finding != GradedCase::no_finding && listed[one.finding]++ < of_each_finding;
    if (row >= kept && !shows_finding) {
      ++batch.unlisted[one.graded];
      continue;
    }
    for (size_t column = 0; column < width; ++column)
      batch.picks[count * width + column] = batch.picks[row * width + column];
    batch.cases[count++] = one;
  }
  batch.cases.resize(count);
  batch.picks.resize(count * width);
  for (size_t column = 0; column < width; ++column) {
    const std::vector<std::string> all = std::exchange(batch.parameters[column].values, {});
    std::map<std::uint16_t, std::uint16_t> numbers;
    for (size_t at = column; at < batch.picks.size(); at += width) {
      const auto [entry, is_new] =
          numbers.try_emplace(batch.picks[at], static_cast<std::uint16_t>(numbers.size()));
      if (is_new) batch.parameters[column].values.push_back(all[batch.picks[at]]);
      batch.picks[at] = entry->second;
    }
  }
}

}  // namespace robust
