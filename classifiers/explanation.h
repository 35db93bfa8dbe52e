// Describes a set of cases by a small condition on their arguments.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "classifiers/target_cases.h"

namespace robust {

enum class Side : std::uint8_t { ignored, inside, outside };

inline constexpr std::string_view always = "always";

// A condition that holds for every case inside and for none outside: "fd is path_only", "count is one of
// a, b and buf is not null", "from is null, or to is null", or `always`. Where no short one is exact, it
// gives one that holds for all inside, and says how many of the cases that meet it are: "buf is null (12 of
// 40 such cases)". Empty if no case is inside.
std::string explain(const TargetCases& cases, const std::function<Side(size_t form, size_t row)>& side_of);

// Sets the finding's cases against the others that were tried; a defect's, against the defined ones only.
std::string explain(const TargetCases& cases, const Finding& finding);

}  // namespace robust
