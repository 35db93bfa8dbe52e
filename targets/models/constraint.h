// Turns a condition on a model's parameters into a formula on their picks.
#pragma once

#include <string_view>

#include "targets/condition.h"
#include "typevalues/covering/model.h"

namespace robust {

class ConstraintCompiler {
 public:
  // Of the values of the parameters that one comparison names, and of all comparisons together.
  static constexpr size_t most_combinations = size_t{1} << 20;
  static constexpr size_t most_in_all = 16 * most_combinations;

  explicit ConstraintCompiler(const std::vector<ModelParameter>& parameters);

  covering::Formula compile(std::string_view condition);  // Throws std::invalid_argument.

 private:
  covering::Formula formula_of(const Condition& condition, bool wanted);
  covering::Formula table_of(const Condition& condition, bool wanted);
  void check_value(const Condition& parameter, const Condition& value) const;

  const std::vector<ModelParameter>& parameters_;
  Support no_support_;
  Type no_facts_{.name = "model parameter"};
  Scope scope_{no_support_};
  size_t combinations_ = 0;
};

}  // namespace robust
