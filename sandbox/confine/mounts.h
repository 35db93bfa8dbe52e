// Builds the sandbox's root from its layout.
#pragma once

#include <span>

#include "sandbox/confine/layout.h"

namespace robust::confine {

// Inside, while the process still has the ids of the user: takes read-only copies of the host's mounts.
void open_host_trees(std::span<Entry> layout);

// Inside. Afterwards nothing else of the host can be named.
void build_root(std::span<Entry> layout);

// Inside. Mounts the /proc of the caller's PID namespace over the present one.
void mount_own_proc();

// Inside.
void protect_kernel_settings();

}  // namespace robust::confine
