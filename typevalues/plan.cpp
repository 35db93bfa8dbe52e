#include "typevalues/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <unordered_set>

#include "typevalues/random.h"

namespace robust {
namespace {

bool has(std::uint32_t members, size_t parameter) { return (members >> parameter & 1) != 0; }

}  // namespace

Plan::Plan(const std::vector<std::vector<PlannedValue>>& parameters, Strength strength, std::uint64_t seed)
    : seed_(seed) {
  for (const std::vector<PlannedValue>& values : parameters) {
    Dimension& dimension = dimensions_.emplace_back();
    const bool has_ordinary = std::ranges::any_of(values, &PlannedValue::ordinary);
    for (const PlannedValue& value : values) {
      if (value.ordinary || !has_ordinary)
        dimension.ordinary.push_back(static_cast<std::uint16_t>(dimension.hashes.size()));
      dimension.hashes.push_back(hash_of(value.name, dimensions_.size()));
    }
  }
  const std::uint32_t everything = (1U << parameters.size()) - 1;
  const std::uint64_t product = combinations(everything);
  const auto ways = static_cast<int>(std::min<size_t>(strength.ways.value_or(2), parameters.size()));
  for (std::uint32_t members = 0; members <= everything; ++members) {
    if (std::popcount(members) != ways) continue;
    subsets_.push_back({members, covering_slots_});
    covering_slots_ += combinations(members);
  }
  slots_ = strength.ways ? covering_slots_ : std::max(covering_slots_, Strength::usual_size);
  if (product <= slots_) {
    subsets_ = {{everything, 0}};
    slots_ = covering_slots_ = product;
  }
  if (slots_ > max_slots) {
    throw std::runtime_error(fmt::format("more than {} cases: choose a lower --strength", max_slots));
  }
}

// Saturates far above max_slots.
std::uint64_t Plan::combinations(std::uint32_t members) const {
  std::uint64_t product = 1;
  for (size_t i = 0; i < dimensions_.size(); ++i) {
    if (has(members, i))
      product = std::min<std::uint64_t>(product * dimensions_[i].hashes.size(), 1ULL << 46);
  }
  return product;
}

std::uint64_t Plan::choice_seed(std::uint32_t members, Row row) const {
  std::uint64_t seed = seed_;
  for (size_t i = 0; i < row.size(); ++i) {
    if (has(members, i)) seed += dimensions_[i].hashes[row[i]];
  }
  return seed;
}

std::uint16_t Plan::filler(std::uint64_t seed, size_t parameter) const {
  const std::vector<std::uint16_t>& ordinary = dimensions_[parameter].ordinary;
  return ordinary[Random(seed + parameter).below(ordinary.size())];
}

bool Plan::is_made_by(std::span<const Subset> subsets, Row row) const {
  return std::ranges::any_of(subsets, [&](const Subset& subset) {
    const std::uint64_t seed = choice_seed(subset.members, row);
    for (size_t i = 0; i < row.size(); ++i) {
      if (!has(subset.members, i) && row[i] != filler(seed, i)) return false;
    }
    return true;
  });
}

size_t Plan::rows(std::uint64_t first, std::uint64_t last, std::vector<std::uint16_t>& picks) const {
  size_t count = 0;
  std::vector<std::uint16_t> row(dimensions_.size());
  for (std::uint64_t slot = first; slot < std::min(last, covering_slots_); ++slot) {
    const auto subset = std::ranges::upper_bound(subsets_, slot, {}, &Subset::first_slot) - 1;
    std::uint64_t number = slot - subset->first_slot;
    for (size_t i = row.size(); i-- > 0;) {
      if (!has(subset->members, i)) continue;
      row[i] = static_cast<std::uint16_t>(number % dimensions_[i].hashes.size());
      number /= dimensions_[i].hashes.size();
    }
    const std::uint64_t seed = choice_seed(subset->members, row);
    for (size_t i = 0; i < row.size(); ++i) {
      if (!has(subset->members, i)) row[i] = filler(seed, i);
    }
    if (is_made_by({subsets_.begin(), subset}, row)) continue;
    picks.insert(picks.end(), row.begin(), row.end());
    ++count;
  }
  return count + sampled_rows(first, std::min(last, slots_), picks);
}

// The sample is never larger than the usual size, so it can be drawn again from its start.
size_t Plan::sampled_rows(std::uint64_t first, std::uint64_t last, std::vector<std::uint16_t>& picks) const {
  constexpr int tries = 8;
  size_t count = 0;
  Random random(seed_);
  std::unordered_set<std::uint64_t> seen;
  std::vector<std::uint16_t> row(dimensions_.size());
  const auto draw = [&] {
    std::uint32_t members = 0;
    const auto ways = static_cast<int>(std::min<size_t>(3 + random.below(2), row.size()));
    while (std::popcount(members) < ways) members |= 1U << random.below(row.size());
    for (size_t i = 0; i < row.size(); ++i) {
      row[i] = has(members, i) ? static_cast<std::uint16_t>(random.below(dimensions_[i].hashes.size()))
                               : filler(random.next(), i);
    }
    return !is_made_by(subsets_, row) && seen.insert(choice_seed(~0U, row)).second;
  };
  for (std::uint64_t slot = covering_slots_; slot < last; ++slot) {
    bool is_new = false;
    for (int i = 0; i < tries && !is_new; ++i) is_new = draw();
    if (!is_new || slot < first) continue;
    picks.insert(picks.end(), row.begin(), row.end());
    ++count;
  }
  return count;
}

}  // namespace robust
