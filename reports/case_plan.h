// The file that `reduce` writes and `run --plan` reads: cases by name, in the order to run them.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "classifiers/batch.h"
#include "classifiers/reduction.h"

namespace robust {

// What the values random_1, random_2... are made from.
struct RandomSource {
  std::uint64_t count = 0;
  std::uint64_t seed = 0;
};

// Throws if the file would be too large to read.
std::string case_plan_text(const std::string& suite, RandomSource random, const std::vector<KeptCase>& cases);

// Neighbouring cases of one contract.
struct PlannedCases {
  static constexpr size_t most = 3000;

  std::string target;
  std::string form;
  std::vector<std::string> parameters;
  std::vector<std::vector<std::string>> cases;  // A value for each parameter.
};

struct CasePlan {
  explicit CasePlan(const std::filesystem::path& path);

  RandomSource random;
  std::vector<PlannedCases> runs;
  std::uint64_t digest = 0;  // Of the cases and their order, whatever the comments.
};

}  // namespace robust
