// The rows of `robust plan`, as a table, CSV or JSON.
#pragma once

#include <string>

#include "typevalues/covering/model.h"

namespace robust {

std::string plan_table(const ParameterModel& model, const ModelPlan& plan);
std::string plan_csv(const ParameterModel& model, const ModelPlan& plan);
std::string plan_json(const ParameterModel& model, const ModelPlan& plan);

}  // namespace robust
