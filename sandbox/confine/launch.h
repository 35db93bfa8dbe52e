// Everything that the sandbox's first process needs, worked out before the clone, and that process's work.
#pragma once

#include <utility>
#include <vector>

#include "sandbox/confine/fence.h"
#include "sandbox/confine/filter.h"
#include "sandbox/confine/layout.h"
#include "sandbox/sandbox.h"

namespace robust::confine {

struct Launch {
  const Policy& policy;
  const Command& command;
  const Fence* fence;  // Null where there are namespaces.
  std::vector<Entry> layout;
  Filter filter;
  Filter gate;
  bool lends_host_user;
  std::vector<const char*> arguments;  // These two end with a null pointer.
  std::vector<const char*> environment;
  std::vector<std::pair<int, int>> descriptors;  // As in Command, in order; -1 stands for /dev/null.
  std::vector<int> kept;                         // In order: the only descriptors that are not closed.
  int control;  // Carries notices out. The first order in says "go", and the second "kill".
  int owner;    // A pidfd of `robust`.
};

struct Order {
  uid_t user = 0;  // For the first process to become.
};

struct Started {
  pid_t program;
  Descriptor listener;  // Of the gate, if there is one.
};

// Inside: confines itself, starts the program and watches it.
[[noreturn]] void run_first_process(Launch& launch);

// Inside: starts the program in a child, and returns once that has called exec or failed.
Started start_program(Launch& launch);

}  // namespace robust::confine
