// Landlock does not cover modes, owners and times. For a program that needs to set them, the filter holds up
// those calls, and the first process makes each in its place if the file lies in a scratch folder.
#pragma once

#include <linux/seccomp.h>

#include <optional>
#include <span>

#include "sandbox/confine/fence.h"
#include "sandbox/confine/process_tree.h"

namespace robust::confine {

struct AttributeCall {
  enum class Sets { mode, owner, times };
  int number;
  Sets sets;
  // Which arguments hold these.
  std::optional<unsigned> descriptor;
  std::optional<unsigned> path;
  unsigned value;
  std::optional<unsigned> flags;
  int implied_flags = 0;
};

std::span<const AttributeCall> attribute_calls();

// Inside. Returns 0 or an errno. The caller's own call must never go on: it could change its path meanwhile.
int set_attribute(const AttributeCall& call, const seccomp_notif& held, const ProcessTree& tree,
                  const Fence& fence);

}  // namespace robust::confine
