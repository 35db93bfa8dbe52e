// The function of a reproducer that builds the values, makes the call and checks what was broken.
#pragma once

#include <string>

#include "injectors/calls/reproducer.h"

namespace robust {

std::string reproducer_case(const FailedCase& failed, const Support& support);

}  // namespace robust
