#include "typevalues/plan.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <stdexcept>
#include <unordered_set>

#include "typevalues/covering/covering_array.h"
#include "typevalues/covering/tuples.h"
#include "typevalues/random.h"

namespace robust {
namespace {

bool has(std::uint32_t members, size_t parameter) { return (members >> parameter & 1) != 0; }

}  // namespace

Strength Strength::named(const std::string& text) {
  if (text.empty()) return {};
  if (text == "all") return {all};
  if (text.size() > 2 || text.find_first_not_of("0123456789") != std::string::npos || std::stoi(text) == 0) {
    throw std::runtime_error(
        fmt::format("--strength: \"{}\" is neither a number from 1 to 99 nor \"all\"", text));
  }
  return {static_cast<unsigned>(std::stoi(text))};
}

Plan::Plan(const std::vector<std::vector<PlannedValue>>& parameters, Strength strength, std::uint64_t seed)
    : seed_(seed) {
  for (const std::vector<PlannedValue>& values : parameters) {
    Dimension& dimension = dimensions_.emplace_back();
    const bool has_ordinary = std::ranges::any_of(values, &PlannedValue::ordinary);
    for (const PlannedValue& value : values) {
      (value.ordinary || !has_ordinary ? dimension.ordinary : dimension.unusual)
          .push_back(static_cast<std::uint16_t>(dimension.hashes.size()));
      dimension.hashes.push_back(hash_of(value.name, dimensions_.size()));
    }
  }
  const std::uint32_t everything = (1U << parameters.size()) - 1;
  const std::uint64_t product = combinations(everything, &Dimension::hashes);
  const auto ways = static_cast<int>(std::min<size_t>(strength.ways.value_or(2), parameters.size()));
  for (std::uint32_t members = 0; members <= everything; ++members) {
    if (std::popcount(members) != ways) continue;
    subsets_.push_back({members, covering_slots_});
    covering_slots_ += combinations(members, &Dimension::hashes);
  }
  slots_ = strength.ways ? covering_slots_ : std::max(covering_slots_, Strength::usual_size);
  if (strength.ways && static_cast<size_t>(ways) < parameters.size()) pack(static_cast<size_t>(ways));
  if (product <= slots_) {
    packs_.clear();
    subsets_ = {{everything, 0}};
    slots_ = covering_slots_ = product;
  }
  if (slots_ > max_slots) {
    throw std::runtime_error(fmt::format("more than {} cases: choose a lower --strength", max_slots));
  }
}

// A row that has some unusual values serves every combination of them with its ordinary ones. So each choice
// of unusual values needs only a covering array of the other parameters' ordinary values.
void Plan::pack(size_t ways) {
  constexpr std::uint64_t most_tuples = 2'000'000;  // So that a run starts at once.
  std::uint64_t tuples = 0;
  std::uint64_t slots = 0;
  std::vector<Pack> packs;
  for (std::uint32_t members = 0; members < 1U << dimensions_.size(); ++members) {
    if (static_cast<size_t>(std::popcount(members)) > ways) continue;
    const size_t strength = ways - static_cast<size_t>(std::popcount(members));
    const std::uint64_t choices = combinations(members, &Dimension::unusual);
    if (choices == 0) continue;
    covering::Space others;
    for (size_t i = 0; i < dimensions_.size(); ++i)
      others.sizes.push_back(has(members, i) || strength == 0 ? 1 : dimensions_[i].ordinary.size());
    const covering::Demand demand(others.sizes, strength);
    if ((tuples += demand.tuples) > most_tuples || !demand.excess().empty() || choices > max_slots) return;
    packs.push_back(
        {members, slots, covering_array(others, {.strength = strength, .seed = seed_, .effort = 0})});
    slots += choices * packs.back().ordinary.size();
  }
  if (slots >= slots_) return;
  packs_ = std::move(packs);
  slots_ = covering_slots_ = slots;
}

// Saturates far above max_slots.
template <typename Values>
std::uint64_t Plan::combinations(std::uint32_t members, Values Dimension::* values) const {
  std::uint64_t product = 1;
  for (size_t i = 0; i < dimensions_.size(); ++i) {
    if (has(members, i))
      product = std::min<std::uint64_t>(product * (dimensions_[i].*values).size(), 1ULL << 46);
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

std::uint16_t Plan::filler(std::uint64_t seed, size_t parameter, size_t further) const {
  const std::vector<std::uint16_t>& ordinary = dimensions_[parameter].ordinary;
  return ordinary[(Random(seed + parameter).below(ordinary.size()) + further) % ordinary.size()];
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

bool Plan::fill_from_subset(std::uint64_t slot, Row row) const {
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
  return !is_made_by({subsets_.begin(), subset}, row);
}

void Plan::fill_from_pack(std::uint64_t slot, Row row) const {
  const Pack& pack = *(std::ranges::upper_bound(packs_, slot, {}, &Pack::first_slot) - 1);
  const covering::Row& ordinary = pack.ordinary[(slot - pack.first_slot) % pack.ordinary.size()];
  std::uint64_t number = (slot - pack.first_slot) / pack.ordinary.size();
  for (size_t i = row.size(); i-- > 0;) {
    if (!has(pack.members, i)) continue;
    row[i] = dimensions_[i].unusual[number % dimensions_[i].unusual.size()];
    number /= dimensions_[i].unusual.size();
  }
  // Each choice of unusual values turns the array's columns its own way, which varies the larger
  // combinations.
  const std::uint64_t seed = choice_seed(pack.members, row);
  for (size_t i = 0; i < row.size(); ++i) {
    if (!has(pack.members, i)) row[i] = filler(seed, i, ordinary[i]);
  }
}

size_t Plan::rows(std::uint64_t first, std::uint64_t last, std::vector<std::uint16_t>& picks) const {
  size_t count = 0;
  std::vector<std::uint16_t> row(dimensions_.size());
  for (std::uint64_t slot = first; slot < std::min(last, covering_slots_); ++slot) {
    if (!packs_.empty()) {
      fill_from_pack(slot, row);
    } else if (!fill_from_subset(slot, row)) {
      continue;
    }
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
