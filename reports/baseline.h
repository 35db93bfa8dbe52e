// What a gate holds a run against: earlier results, or a text file of accepted findings.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "classifiers/gates.h"
#include "reports/comparison.h"
#include "reports/results.h"

namespace robust {

// How the reason begins for a case of a plan file that the suite no longer has. No gate passes with one.
inline constexpr std::string_view stale_case = "planned, but ";

class Baseline {
 public:
  explicit Baseline(const std::filesystem::path& path);

  const Results* results() const { return results_ ? &*results_ : nullptr; }
  Novelties novelties(const Results& run) const;

 private:
  void read_list(const std::filesystem::path& path);

  std::optional<Results> results_;
  std::map<std::string, std::uint64_t> accepted_;  // The most cases that each finding may have.
  std::uint64_t tested_ = 0;
};

Novelties novelties_in(const Comparison& comparison);  // Of the last run, against the first.
Evidence evidence_of(const Results& run, Novelties novelties);

std::string accepted_list(const Results& run);  // Accepts all the run's defects.

}  // namespace robust
