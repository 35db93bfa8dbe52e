#include "typevalues/covering/tuples.h"

#include <fmt/core.h>

#include <algorithm>

namespace robust::covering {

std::vector<size_t> varying_parameters(std::span<const size_t> sizes) {
  std::vector<size_t> order;
  for (size_t parameter = 0; parameter < sizes.size(); ++parameter) {
    if (sizes[parameter] > 1) order.push_back(parameter);
  }
  std::ranges::stable_sort(order, std::greater(), [&](size_t parameter) { return sizes[parameter]; });
  return order;
}

Demand::Demand(std::span<const size_t> sizes, size_t strength) {
  constexpr std::uint64_t ceiling = 1ULL << 31;
  const std::vector<size_t> order = varying_parameters(sizes);
  strength = std::min(strength, order.size());
  std::vector<std::uint64_t> tuples_of{1};  // By the number of members.
  tuples_of.resize(strength + 1);
  std::vector<std::uint64_t> subsets_of = tuples_of;
  for (const size_t parameter : order) {
    for (size_t members = strength; members > 0; --members) {
      tuples_of[members] = std::min(tuples_of[members] + tuples_of[members - 1] * sizes[parameter], ceiling);
      subsets_of[members] = std::min(subsets_of[members] + subsets_of[members - 1], ceiling);
    }
  }
  for (size_t at = 0; at < strength; ++at) rows = std::min(rows * sizes[order[at]], ceiling);
  tuples = tuples_of[strength];
  cells = rows * sizes.size();
  visits = rows * subsets_of[strength];
}

std::string Demand::excess() const {
  if (tuples > most_tuples) return fmt::format("{} combinations to cover", most_tuples);
  if (rows > most_rows) return fmt::format("{} rows", most_rows);
  if (cells > most_cells) return fmt::format("{} rows times parameters", most_cells);
  return visits > most_visits ? fmt::format("{} rows times sets of parameters", most_visits) : "";
}

Tuples::Tuples(std::span<const size_t> sizes, size_t strength)
    : strength_(strength), sizes_(sizes.begin(), sizes.end()), order_(varying_parameters(sizes)) {
  for_each_subset(order_.size(), strength, [&](const std::vector<size_t>& places) {
    Number product = 1;
    for (const size_t place : places) {
      members_.push_back(static_cast<std::uint16_t>(order_[place]));
      product *= sizes_[order_[place]];
    }
    firsts_.push_back(firsts_.back() + product);
  });
}

void Tuples::write(Number subset, Number tuple, Row& row) const {
  tuple -= firsts_[subset];
  for (size_t at = strength_; at-- > 0;) {
    const std::uint16_t member = members(subset)[at];
    row[member] = static_cast<Pick>(tuple % sizes_[member]);
    tuple /= sizes_[member];
  }
}

}  // namespace robust::covering
