// Which combinations of values a function is called with. Rows are made on demand, from their numbers.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "typevalues/covering/space.h"

namespace robust {

struct PlannedValue {
  std::string name;
  bool ordinary = false;
};

struct Strength {
  static constexpr unsigned all = ~0U;

  // Every combination of values of so many parameters. Without it: every combination up to `usual_size`
  // cases, and beyond that every pair, filled up to that size with a sample of triples and quadruples.
  std::optional<unsigned> ways;
  static constexpr std::uint64_t usual_size = 6000;

  static Strength named(const std::string& text);  // As --strength gives it: a number, "all" or nothing.
};

// In each row that is there for a combination, the other parameters have ordinary values, so that none of
// them masks it. Which ones depends on the seed and on the values' names alone. With a stated strength,
// combinations share rows wherever that masks none of them.
class Plan {
 public:
  static constexpr std::uint64_t max_slots = 1ULL << 34;

  // Throws if there would be more than max_slots.
  Plan(const std::vector<std::vector<PlannedValue>>& parameters, Strength strength, std::uint64_t seed);

  // Each slot holds one row, or none where that row would be a repeat.
  std::uint64_t slots() const { return slots_; }
  // Appends the rows of slots [first, last) to `picks`, and returns how many there are.
  size_t rows(std::uint64_t first, std::uint64_t last, std::vector<std::uint16_t>& picks) const;

 private:
  struct Dimension {
    std::vector<std::uint64_t> hashes;
    std::vector<std::uint16_t> ordinary;
    std::vector<std::uint16_t> unusual;
  };
  struct Subset {
    std::uint32_t members;  // A bit for each parameter.
    std::uint64_t first_slot;
  };
  // The rows in which just these members have unusual values.
  struct Pack {
    std::uint32_t members;
    std::uint64_t first_slot;
    covering::Rows ordinary;  // What goes with each choice of those.
  };
  using Row = std::span<std::uint16_t>;

  void pack(size_t ways);
  template <typename Values>
  std::uint64_t combinations(std::uint32_t members, Values Dimension::* values) const;
  std::uint64_t choice_seed(std::uint32_t members, Row row) const;
  std::uint16_t filler(std::uint64_t seed, size_t parameter, size_t further = 0) const;
  bool is_made_by(std::span<const Subset> subsets, Row row) const;
  bool fill_from_subset(std::uint64_t slot, Row row) const;  // False for a repeat.
  void fill_from_pack(std::uint64_t slot, Row row) const;
  size_t sampled_rows(std::uint64_t first, std::uint64_t last, std::vector<std::uint16_t>& picks) const;

  std::vector<Dimension> dimensions_;
  std::vector<Subset> subsets_;
  std::vector<Pack> packs_;  // If there are any, they stand in for the subsets.
  std::uint64_t seed_;
  std::uint64_t covering_slots_ = 0;
  std::uint64_t slots_ = 0;
};

}  // namespace robust
