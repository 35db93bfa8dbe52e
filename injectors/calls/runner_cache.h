// Keeps runners between runs, for as long as nothing that went into them changes.
#pragma once

#include <filesystem>
#include <span>

#include "injectors/calls/runner_build.h"
#include "targets/suite.h"

namespace robust {

// A digest of all that the suite's files say.
std::uint64_t suite_digest(const Suite& suite);

// Any cached runner of the same suite and toolchain that has these contracts will do. `building` is called
// if there is none.
BuiltRunner cached_runner(const Suite& suite, std::span<const Contract> contracts, Toolchain toolchain,
                          const std::filesystem::path& data, unsigned jobs, const Building& building);

}  // namespace robust
