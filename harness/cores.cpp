#include "harness/cores.h"

#include <sched.h>

#include <algorithm>
#include <cmath>
#include <fstream>
#include <string>
#include <thread>

namespace robust {
namespace {

// Infinite if the control group has no quota, which version 2 writes as "max" and version 1 as -1.
double quota_of(const std::filesystem::path& group) {
  double quota = 0;
  double period = 0;
  if (!(std::ifstream(group / "cpu.max") >> quota >> period)) {
    std::ifstream(group / "cpu.cfs_quota_us") >> quota;
    std::ifstream(group / "cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? quota / period : HUGE_VAL;
}

}  // namespace

double cores_by_quota(const std::filesystem::path& membership, const std::filesystem::path& hierarchies) {
  double cores = HUGE_VAL;
  std::ifstream lines(membership);
  // Each line is NUMBER:CONTROLLERS:PATH. Version 2 names no controllers.
  for (std::string number, controllers, path; std::getline(lines, number, ':') &&
                                              std::getline(lines, controllers, ':') &&
                                              std::getline(lines, path);) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    // A parent's quota binds too, and a container may see its own group as the root.
    std::filesystem::path group = hierarchies / controllers;
    cores = std::min(cores, quota_of(group));
    for (const auto& part : std::filesystem::path(path).relative_path())
      cores = std::min(cores, quota_of(group /= part));
  }
  return cores;
}

unsigned available_cores() {
  cpu_set_t allowed;
  const double by_affinity = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                                 ? static_cast<double>(CPU_COUNT(&allowed))
                                 : std::thread::hardware_concurrency();
  const double cores = std::min(by_affinity, cores_by_quota("/proc/self/cgroup", "/sys/fs/cgroup"));
  return std::max(1U, static_cast<unsigned>(std::ceil(cores)));
}

}  // namespace robust
