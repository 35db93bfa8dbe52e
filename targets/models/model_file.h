// Reads the model that `robust plan` is given, as docs/plans.md describes it.
#pragma once

#include <filesystem>

#include "typevalues/covering/model.h"

namespace robust {

ParameterModel read_model(const std::filesystem::path& path);

}  // namespace robust
