// Ballista's failure rate: the unweighted mean of the rates of targets, so that a large plan counts no more.
#pragma once

#include <array>
#include <cstdint>

#include "classifiers/verdict.h"

namespace robust {

class Rates {
 public:
  // One without cases has no rate. Nor has a property or a machine, whose functions have their own.
  void add(std::string_view name, const Tally& target);

  double of(Class graded) const;
  double of_failure() const;
  std::uint64_t targets() const { return targets_; }
  std::uint64_t properties() const { return properties_; }
  std::uint64_t machines() const { return machines_; }
  const Tally& tally() const { return tally_; }

 private:
  std::array<double, Tally{}.counts.size()> sums_{};
  std::uint64_t targets_ = 0;
  std::uint64_t properties_ = 0;
  std::uint64_t machines_ = 0;
  Tally tally_;
};

}  // namespace robust
