// Plans the sequences that cover a machine.
#pragma once

#include <cstdint>
#include <vector>

#include "targets/machines/machine.h"

namespace robust {

struct SequencePlan {
  static constexpr size_t max_transitions = 20000;
  static constexpr size_t max_pairs = 300000;

  std::vector<Sequence> sequences;
  // What there is to cover. A transition is a state, a step, and the state to which that leads.
  size_t states = 0;
  size_t transitions = 0;
  size_t pairs = 0;
};

// Explores the model breadth first, trying every step in the first instance of every state, and for pairs
// after that of every transition. Each coverage includes the lesser ones. Throws if the machine is beyond the
// limits above.
SequencePlan covering_sequences(const Machine& machine, const Cover& cover);

// It depends on the machine, the seed and the number alone. Empty if the machine allows no first step.
Sequence random_walk(const Machine& machine, std::uint64_t seed, std::uint64_t number);

}  // namespace robust
