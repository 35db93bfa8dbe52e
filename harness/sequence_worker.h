// Takes one batch of a machine's sequences to the store: runs it, grades it, and shrinks what fails.
#pragma once

#include "harness/call_worker.h"
#include "targets/machines/machine.h"

namespace robust {

inline constexpr size_t most_sequences_in_batch = 60000;

Batch grade_sequences(std::uint64_t number, const Machine& machine, std::vector<Sequence> sequences,
                      Runner& runner, const CallRun& run);

}  // namespace robust
