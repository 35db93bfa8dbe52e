// The values that some cases of one contract use, numbered for each parameter, and the running of such cases.
#pragma once

#include <cstdint>
#include <deque>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "injectors/calls/survey.h"

namespace robust {

class Arguments {
 public:
  static constexpr size_t max_values = 0xfff0;  // For each parameter.

  // The contract must be usable on the system under test.
  Arguments(const Contract& contract, Survey& survey, Runner& runner);

  // Enters a value of the dictionary, a random one or a made one, unless it is there already. A name that
  // the type does not know gives an unusable value.
  std::uint16_t enter(size_t parameter, const std::string& name);
  void probe();  // Learns the facts of the made values that were entered. Call it before any of the below.

  const SurveyedType& type_of(size_t parameter) const { return *columns_[parameter].surveyed; }
  const SurveyedValue& value(size_t parameter, std::uint16_t number) const {
    return *columns_[parameter].values[number];
  }
  const SurveyedValue* unusable_in(std::span<const std::uint16_t> row) const;  // Null if there is none.

  // `picks` holds a number for each case and parameter. No case may have an unusable value.
  Observations call(std::span<const std::uint16_t> picks, size_t cases, Isolation isolation);
  Observations weigh(std::span<const std::uint16_t> picks, size_t cases, size_t terms);  // Makes no call.

 private:
  struct Column {
    const SurveyedType* surveyed = nullptr;
    std::vector<const SurveyedValue*> values;
    std::unordered_map<std::string, std::uint16_t> by_name;
    std::vector<SurveyedValue*> unprobed;
  };

  SurveyedValue& make(size_t parameter, const std::string& name);

  const Contract& contract_;
  Survey& survey_;
  Runner& runner_;
  Subject subject_;
  std::vector<Column> columns_;
  std::deque<SurveyedValue> made_;
};

}  // namespace robust
