// Compiles a runner against the headers of the system under test, leaving out what that system lacks.
#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <set>
#include <span>
#include <string>

#include "injectors/calls/runner_source.h"
#include "injectors/calls/toolchain.h"

namespace robust {

struct BuiltRunner {
  std::filesystem::path program;
  RunnerIndex index;
  std::map<std::string, std::string> left_out;  // A piece's key to the reason.
  std::set<std::string> inputs;                 // The headers and libraries that went into it.

  // Each gives the reason, or "" if there is none.
  std::string why_left_out(const std::string& key) const;
  std::string why_missing(const Contract& contract) const;   // The system has no such function.
  std::string why_unusable(const Contract& contract) const;  // It has, but not all that the contract uses.
};

// Is told how many of a build's files are made, from none to all, by one thread at a time.
using Building = std::function<void(size_t made, size_t all)>;

// `core` is the folder of the runner's own sources. The program is left in `folder`, with other files.
BuiltRunner build_runner(std::span<const Contract> contracts, const Support& support,
                         const Toolchain& toolchain, const std::filesystem::path& core,
                         const std::filesystem::path& folder, unsigned jobs, const Building& building);

}  // namespace robust
