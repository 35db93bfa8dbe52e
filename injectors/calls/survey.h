// Learns the facts of values by building each alone and probing it: those of a dictionary once in a run.
#pragma once

#include <cstdint>
#include <map>
#include <mutex>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "classifiers/verdict.h"
#include "injectors/calls/runner.h"
#include "injectors/calls/runner_build.h"

namespace robust {

struct SurveyedValue {
  std::string name;
  Choice choice;
  Class unusable = Class::pass;  // Or else not_run or setup_failed.
  std::string reason;
  std::string number;  // Where the type is made from a number, and is one: the value, as data.
};

struct SurveyedType {
  std::vector<SurveyedValue> values;  // Its own, and then the random ones.
  std::unordered_map<std::string, size_t> by_name;
  int bits = 0;  // Of an integer type that can be made; negative if it has a sign.
};

struct RandomStreams {
  static constexpr std::uint64_t max_count = 1000;

  std::uint64_t count = 0;
  std::uint64_t seed = 0;
};

// The type's own values come first, and then the random ones.
std::string value_name(const Type& type, size_t number);

// Safe from several threads, each with its own runner.
class Survey {
 public:
  Survey(const BuiltRunner& built, RandomStreams random, Isolation isolation)
      : built_(built), random_(random), isolation_(isolation) {}

  const BuiltRunner& built() const { return built_; }
  Isolation isolation() const { return isolation_; }
  const SurveyedType& of(const Type& type, Runner& runner);
  // Fills in all but the name, the index and the data. Gives SurveyedType::bits.
  int probe(const Type& type, std::span<SurveyedValue* const> values, Runner& runner) const;

 private:
  struct Entry {
    std::mutex mutex;
    SurveyedType surveyed;
  };

  const BuiltRunner& built_;
  RandomStreams random_;
  Isolation isolation_;
  std::mutex mutex_;
  std::map<const Type*, Entry> entries_;
};

}  // namespace robust
