// Each is defined in the file of its name.
#pragma once

#include "harness/command_line.h"

namespace robust {

Action declare_doctor(Options& options);

}  // namespace robust
