// The sandbox and the command with which a runner is started.
#pragma once

#include <chrono>
#include <filesystem>
#include <span>

#include "injectors/calls/runner.h"
#include "injectors/calls/toolchain.h"

namespace robust {

// The environment in which every case starts, before the user's additions.
inline const std::vector<std::string> case_environment{"PATH=/usr/bin:/bin", "HOME=/tmp/case", "TZ=UTC0"};

Launch launch_of(const std::filesystem::path& runner, const Toolchain& toolchain,
                 std::span<const std::filesystem::path> readable, std::uint64_t memory,
                 std::chrono::milliseconds timeout);

// Moves the launch into a guest that boots `kernel`.
void use_guest(Launch& launch, const Toolchain& toolchain, const std::filesystem::path& kernel,
               const std::string& kernel_arguments);

}  // namespace robust
