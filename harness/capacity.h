// How many jobs this process has cores and memory for.
#pragma once

#include <cstdint>
#include <filesystem>
#include <limits>

namespace robust {

// Each is infinite where nothing limits it.
struct Capacity {
  double cores = std::numeric_limits<double>::infinity();
  double memory = std::numeric_limits<double>::infinity();  // In bytes.

  // As many as there are cores, if they can all use `memory_each` at once, and at least one. Beyond a control
  // group's limit the kernel would kill a case, which would look like its own failure.
  unsigned jobs(std::uint64_t memory_each) const;
};

Capacity available_capacity();  // By affinity and by the limits of control groups.

// The two are /proc/self/cgroup and /sys/fs/cgroup.
Capacity capacity_by_groups(const std::filesystem::path& membership,
                            const std::filesystem::path& hierarchies);

}  // namespace robust
