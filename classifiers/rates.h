// Ballista's failure rate: the unweighted mean of the rates of targets, so that a large plan counts no more.
#pragma once

#include <array>
#include <cstdint>

#include "classifiers/verdict.h"

namespace robust {

class Rates {
 public:
  void add(const Tally& target);  // One without cases has no rate.

  double of(Class graded) const;
  double of_failure() const;
  std::uint64_t targets() const { return targets_; }
  const Tally& tally() const { return tally_; }

 private:
  std::array<double, Tally{}.counts.size()> sums_{};
  std::uint64_t targets_ = 0;
  Tally tally_;
};

}  // namespace robust
