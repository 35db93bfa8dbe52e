// Numbers every combination of values of every `strength` parameters.
#pragma once

#include <span>
#include <string>

#include "typevalues/covering/space.h"

namespace robust::covering {

// The parameters that have a choice of values, the largest first. The others are covered by any row.
std::vector<size_t> varying_parameters(std::span<const size_t> sizes);

// What covering these parameters takes, before any constraint. The numbers saturate far above the limits.
struct Demand {
  static constexpr std::uint64_t most_tuples = 30'000'000;
  static constexpr std::uint64_t most_rows = 1'000'000;
  static constexpr std::uint64_t most_cells = 20'000'000;
  static constexpr std::uint64_t most_visits = 300'000'000;

  Demand(std::span<const size_t> sizes, size_t strength);
  std::string excess() const;  // The limit that it is past, or nothing.

  std::uint64_t tuples = 0;
  std::uint64_t rows = 1;    // At least.
  std::uint64_t cells = 0;   // Those rows, times the parameters.
  std::uint64_t visits = 0;  // Those rows, times the subsets of parameters.
};

// Subsets of parameters are ordered by their last member, whose values have neighbouring numbers.
class Tuples {
 public:
  using Number = std::uint32_t;

  // The demand must be within its limits, and the strength from 1 to the number of varying parameters.
  Tuples(std::span<const size_t> sizes, size_t strength);

  size_t strength() const { return strength_; }
  const std::vector<size_t>& order() const { return order_; }
  Number count() const { return firsts_.back(); }
  Number subsets() const { return static_cast<Number>(firsts_.size() - 1); }
  Number first_of(Number subset) const { return firsts_[subset]; }
  std::span<const std::uint16_t> members(Number subset) const {
    return {members_.data() + subset * strength_, strength_};
  }

  Number number_of(Number subset, const Row& row) const {
    Number number = 0;
    for (const std::uint16_t member : members(subset)) number = number * sizes_[member] + row[member];
    return firsts_[subset] + number;
  }
  // Sets the subset's members in `row` to the tuple's values.
  void write(Number subset, Number tuple, Row& row) const;

 private:
  size_t strength_;
  std::vector<Number> sizes_;
  std::vector<size_t> order_;
  std::vector<std::uint16_t> members_;
  std::vector<Number> firsts_{0};
};

// Calls `visit` with each ascending choice of `size` numbers below `count`, ordered by the last.
template <typename Visit>
void for_each_subset(size_t count, size_t size, const Visit& visit) {
  std::vector<size_t> chosen(size);
  for (size_t at = 0; at < size; ++at) chosen[at] = at;
  while (chosen.back() < count) {
    visit(chosen);
    size_t at = 0;
    for (; at + 1 < size && chosen[at] + 1 == chosen[at + 1]; ++at) chosen[at] = at;
    ++chosen[at];
  }
}

}  // namespace robust::covering
