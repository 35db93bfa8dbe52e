// Without a PID namespace a process id can name any process of the user's. The filter holds up each call that
// takes one, and the first process lets it pass only if it stays within the sandbox.
#pragma once

#include <sys/types.h>

#include <optional>
#include <span>

#include "sandbox/confine/fence.h"
#include "sandbox/confine/process_tree.h"

namespace robust::confine {

struct GatedCall {
  enum class Takes {
    process,   // 0 is the caller.
    any,       // As kill does: a process, a group, or all.
    owner,     // As F_SETOWN does.
    priority,  // As setpriority does: the first argument says what the id is.
  };
  int number;
  unsigned argument;  // Which holds the id.
  Takes takes;
  std::optional<unsigned> signal;  // Which holds the signal, if one is sent.
};

std::span<const GatedCall> gated_calls();

// Inside. Answers one call that waits on `listener`. Like process 1 of a namespace, `supervisor` is deaf to
// the others' signals.
void answer_call(int listener, const ProcessTree& tree, const Fence& fence, std::optional<pid_t> supervisor);

}  // namespace robust::confine
