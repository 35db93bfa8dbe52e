// What was fixed, regressed and changed between two runs of one target.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "classifiers/counterparts.h"

namespace robust {

enum class Direction : std::uint8_t { regressed, changed, fixed };
std::string_view name_of(Direction direction);

struct Change {
  Direction direction = Direction::changed;
  Class before = Class::pass;
  Class after = Class::pass;
  std::uint64_t cases = 0;
  std::string when;
  std::string example;  // One case, and its two outcomes.
  std::string outcome_before;
  std::string outcome_after;
  std::string target;
  const Finding* finding = nullptr;              // The later run's; if fixed, the earlier run's. May be null.
  std::vector<const Finding*> further_findings;  // The same change of outcome, under other clauses.
  bool defect = false;                           // In either run.
};

struct Changes {
  std::vector<Change> changes;
  std::uint64_t dropped = 0;  // Cases that only the earlier run tried: planned ones, and found defects.
};

// One run's part of a target.
struct Graded {
  const TargetCases& cases;
  std::span<const Finding* const> findings;
};

// Over the cases that both tried. `in_later` are the counterparts of the earlier cases.
Changes changes_by_case(const Graded& earlier, const Graded& later, const Counterparts& in_later);

// For a fuzzer, whose runs share only the inputs that the later one replayed (see `replay_form`). A finding
// that was neither replayed nor found again is dropped, not fixed.
Changes changes_by_replay(const Graded& earlier, const Graded& later);

// For each system, the tally of the cases that all tried. The counterparts are those of one system's cases.
std::vector<Tally> shared_tallies(std::span<const Counterparts> systems);

}  // namespace robust
