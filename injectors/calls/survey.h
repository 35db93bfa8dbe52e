// Learns the facts of each type's values, once in a run, by building each value alone and probing it.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "classifiers/verdict.h"
#include "injectors/calls/runner.h"
#include "injectors/calls/runner_build.h"

namespace robust {

struct SurveyedValue {
  Choice choice;
  Class unusable = Class::pass;  // Or else not_run or setup_failed.
  std::string reason;
};

struct RandomStreams {
  static constexpr std::uint64_t max_count = 1000;
  static constexpr std::uint64_t max_bytes = 8192;

  std::uint64_t count = 0;
  std::uint64_t seed = 0;
};

// The type's own values come first, and then the random ones.
std::string value_name(const Type& type, size_t number);

class Survey {
 public:
  Survey(const BuiltRunner& built, RandomStreams random, Isolation isolation)
      : built_(built), random_(random), isolation_(isolation) {}

  // Safe from several threads, each with its own runner.
  const std::vector<SurveyedValue>& values_of(const Type& type, Runner& runner);

 private:
  struct Entry {
    std::mutex mutex;
    std::vector<SurveyedValue> values;
  };

  std::vector<SurveyedValue> candidates(const Type& type) const;

  const BuiltRunner& built_;
  RandomStreams random_;
  Isolation isolation_;
  std::mutex mutex_;
  std::map<const Type*, Entry> entries_;
};

}  // namespace robust
