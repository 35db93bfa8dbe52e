// Everything that the sandbox's first process needs, worked out before the clone, and that process's work.
#pragma once

#include <linux/filter.h>

#include <span>
#include <utility>
#include <vector>

#include "sandbox/confine/layout.h"
#include "sandbox/sandbox.h"

namespace robust::confine {

struct Launch {
  const Policy& policy;
  const Command& command;
  std::vector<Entry> layout;
  std::span<const sock_filter> filter;
  bool lends_host_user;
  std::vector<const char*> arguments;  // These two end with a null pointer.
  std::vector<const char*> environment;
  std::vector<std::pair<int, int>> descriptors;  // As in Command, in order; -1 stands for /dev/null.
  std::vector<int> kept;                         // In order: the only descriptors that are not closed.
  int control;  // Carries notices out. The first byte in says "go", and the second "kill".
  int owner;    // A pidfd of `robust`.
};

// Inside: confines itself, starts the program and watches it.
[[noreturn]] void run_first_process(Launch& launch);

// Inside: starts the program in a child, and returns once that has called exec or failed.
pid_t start_program(Launch& launch);

}  // namespace robust::confine
