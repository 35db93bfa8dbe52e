#include "harness/capacity.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <thread>

namespace robust {
namespace {

namespace fs = std::filesystem;

// For no limit, version 2 of control groups writes "max", and version 1 either -1 or a huge number.
void narrow(Capacity& capacity, const fs::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0) capacity.cores = std::min(capacity.cores, quota / period);
  for (const char* name : {"memory.max", "memory.high", "memory.limit_in_bytes"}) {
    if (double bytes = 0; std::ifstream(group / name) >> bytes && bytes < 1e18)
      capacity.memory = std::min(capacity.memory, bytes);
  }
}

}  // namespace

unsigned Capacity::jobs(std::uint64_t memory_each) const {
  constexpr double own_use = 256 << 20;
  const double by_memory =
      memory_each == 0 ? HUGE_VAL : (memory - own_use) / static_cast<double>(memory_each);
  return static_cast<unsigned>(std::max(1.0, std::min(std::ceil(cores), by_memory)));
}

Capacity capacity_by_groups(const fs::path& membership, const fs::path& hierarchies) {
  Capacity capacity;
  std::ifstream lines(membership);
  // Each line is NUMBER:CONTROLLERS:PATH. Version 2 names no controllers.
  for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, path);) {
    // A parent's limit binds too, and a container may see its own group as the root.
    fs::path group = hierarchies / controllers;
    narrow(capacity, group);
    for (const auto& part : fs::path(path).relative_path()) narrow(capacity, group /= part);
  }
  return capacity;
}

Capacity available_capacity() {
  cpu_set_t allowed;
  const double by_affinity = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                                 ? static_cast<double>(CPU_COUNT(&allowed))
                                 : std::thread::hardware_concurrency();
  Capacity capacity = capacity_by_groups("/proc/self/cgroup", "/sys/fs/cgroup");
  capacity.cores = std::min(capacity.cores, by_affinity);
  return capacity;
}

}  // namespace robust
