// The caps that the kernel enforces by itself.
#pragma once

#include "sandbox/sandbox.h"

namespace robust::confine {

// Inside, in the first process: caps what belongs to the namespaces, not to any one process.
void limit_namespaces();

// Inside, in the program's process. Sets every limit, so that none is inherited.
void limit_process(const Limits& limits);

}  // namespace robust::confine
