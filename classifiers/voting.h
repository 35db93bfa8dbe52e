// Ballista's multi-version voting: a system that alone reports success is suspected of a Silent failure.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "classifiers/counterparts.h"

namespace robust {

struct Suspicion {
  size_t system = 0;
  bool defined = false;  // The contract allows either outcome. Otherwise the call is undefined.
  std::uint64_t cases = 0;
  std::string when;
  std::string example;
  std::vector<std::string> outcomes;  // Of the example, on each system.
  std::string target;
};

// Cases that a contract decides are left out: those are findings. It takes three systems to outvote one.
// The counterparts are those of the first system's cases.
std::vector<Suspicion> vote(std::span<const TargetCases> systems, std::span<const Counterparts> counterparts);

}  // namespace robust
