// A user's own parameters, as in the category-partition method, and the rows that test them.
#pragma once

#include <string>
#include <variant>

#include "typevalues/covering/covering_array.h"

namespace robust {

struct ModelValue {
  enum class Use : std::uint8_t { usual, single, error };  // All but the usual are in one row each.
  using Content = std::variant<bool, std::int64_t, double, std::string>;

  Content content;
  Use use = Use::usual;

  std::string text() const;
};

std::string_view name_of(ModelValue::Use use);

struct ModelParameter {
  std::string name;
  std::vector<ModelValue> values;  // The usual ones come first, and there is at least one.
};

struct ParameterModel {
  static constexpr size_t most_parameters = 2000;
  static constexpr size_t most_values = 1000;
  static constexpr size_t most_constraints = 10'000;

  std::vector<ModelParameter> parameters;
  std::vector<covering::Formula> constraints;
  std::vector<std::string> constraint_names;
  size_t strength = 2;
};

struct ModelRow {
  covering::Row picks;
  ModelValue::Use use = ModelValue::Use::usual;
};

struct ImpossibleValue {
  size_t parameter;
  covering::Pick value;
  // With usual values for the other parameters, these rule it out, and no fewer of them do. Empty if it
  // takes too long to tell.
  std::vector<std::string> constraints;
};

struct ModelPlan {
  std::vector<ModelRow> rows;
  std::vector<ImpossibleValue> impossible;
};

// Throws, with the names of the constraints that contradict each other, if they allow no usual row.
ModelPlan plan_model(const ParameterModel& model, covering::Request request);

}  // namespace robust
