// What `run` and `fuzz` both need to know before they call a suite's functions.
#pragma once

#include <span>

#include "injectors/calls/loaded_code.h"
#include "injectors/calls/runner_build.h"
#include "reports/description.h"

namespace robust {

// The user's variables, and the usual ones that those leave.
std::vector<std::string> environment_for_cases(std::vector<std::string> environment);

// Warns of each contract that does not compile.
std::vector<PlannedTarget> targets_of(std::span<const Contract> contracts, const BuiltRunner& built);

// `kernel` is empty for this machine's.
System system_of(const Greeting& greeting, const LoadedCode& loaded, const Toolchain& toolchain,
                 const std::filesystem::path& kernel);

Constants constants_of(const BuiltRunner& built, const Greeting& greeting);

}  // namespace robust
