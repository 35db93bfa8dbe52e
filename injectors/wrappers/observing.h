// The wrapper of `robust observe`, after Haddox et al. It logs an application's calls into a component and
// holds both sides to the contract, but changes nothing.
#pragma once

#include "injectors/wrappers/interposer.h"

namespace robust {

struct ObserverCounts {
  size_t functions = 0;
  size_t preconditions = 0;                     // The clauses that are checked against the application...
  size_t promises = 0;                          // ...and against the component.
  size_t unchecked = 0;                         // Guesses, and those that need more than a wrapper can see.
  std::map<std::string, std::string> left_out;  // Functions, each with the reason.
};

ObserverCounts build_observer(std::span<const Contract> contracts, const Support& support,
                              const Toolchain& toolchain, const std::filesystem::path& data,
                              const std::string& title, const std::filesystem::path& output);

}  // namespace robust
