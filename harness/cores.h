// How many jobs this process has cores for.
#pragma once

#include <filesystem>

namespace robust {

unsigned available_cores();  // By affinity and by the quotas of control groups.

// Infinite without a quota. The two are /proc/self/cgroup and /sys/fs/cgroup.
double cores_by_quota(const std::filesystem::path& membership, const std::filesystem::path& hierarchies);

}  // namespace robust
