// Builds the entry point of a suite's functions: their runner, linked with libFuzzer and the parts in c/.
#pragma once

#include <filesystem>
#include <functional>
#include <span>

#include "injectors/calls/runner_build.h"
#include "injectors/fuzz/clang.h"
#include "targets/suite.h"

namespace robust {

struct EntryPoint {
  BuiltRunner built;
  Toolchain toolchain;
  Toolchain for_reproducers;  // Without libFuzzer, and without Clang unless the library needs that.
  Instrumentation instrumentation;
};

// `toolchain` has the suite's flags and the environment. `building` is called unless it is in the cache.
EntryPoint build_entry_point(const Suite& suite, std::span<const Contract> contracts,
                             const Toolchain& toolchain, const Clang& clang,
                             const std::filesystem::path& data, unsigned jobs, const Building& building);

}  // namespace robust
