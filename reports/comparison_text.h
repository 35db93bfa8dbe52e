// A comparison as text for a person.
#pragma once

#include <string>

#include "reports/comparison.h"

namespace robust {

std::string comparison_text(const Comparison& comparison);

}  // namespace robust
