#include "sandbox/confine/limits.h"

#include <sys/resource.h>

#include <algorithm>
#include <utility>

#include "sandbox/confine/notice.h"

namespace robust::confine {
namespace {

void set_limit(__rlimit_resource resource, rlim_t soft, rlim_t hard) {
  rlimit present{};
  must(getrlimit(resource, &present), "read a limit");
  const rlimit wanted{std::min(soft, present.rlim_max), std::min(hard, present.rlim_max)};
  must(setrlimit(resource, &wanted), "set a limit");
}

void set_limit(__rlimit_resource resource, rlim_t value) { set_limit(resource, value, value); }

}  // namespace

void limit_namespaces() {
  // Each of these is private to the new namespaces. Before Linux 5.19 some are closed to us.
  static constexpr std::pair<const char*, const char*> settings[] = {
      {"/proc/sys/user/max_user_namespaces", "1"},
      // A user's inotify objects and queue bytes are counted over all sandboxes, so each gets a small share.
      {"/proc/sys/user/max_inotify_instances", "8"},
      {"/proc/sys/user/max_inotify_watches", "512"},
      {"/proc/sys/fs/mqueue/msgsize_default", "1024"},
      // The defaults would let System V objects take gigabytes of kernel memory.
      {"/proc/sys/kernel/msgmni", "64"},
      {"/proc/sys/kernel/sem", "32000 128000 500 128"},
  };
  for (const auto& [path, value] : settings) write_setting(path, value);
}

void limit_process(const Limits& limits) {
  if (limits.cpu) {
    const auto seconds = static_cast<rlim_t>(limits.cpu->count());
    set_limit(RLIMIT_CPU, seconds, seconds + 1);
  } else {
    set_limit(RLIMIT_CPU, RLIM_INFINITY);
  }
  set_limit(RLIMIT_AS, limits.address_space.value_or(RLIM_INFINITY));
  set_limit(RLIMIT_FSIZE, limits.file_size);
  set_limit(RLIMIT_NOFILE, limits.descriptors);
  set_limit(RLIMIT_NPROC, limits.processes);
  set_limit(RLIMIT_CORE, 1);  // Unlike 0, this also stops a core_pattern that pipes to a program.
  set_limit(RLIMIT_STACK, 8 << 20, 64 << 20);
  set_limit(RLIMIT_MEMLOCK, 64 << 10);  // The least that any distribution allows.
  set_limit(RLIMIT_MSGQUEUE, 200 << 10);
  set_limit(RLIMIT_SIGPENDING, 256);
  set_limit(RLIMIT_NICE, 0);
  set_limit(RLIMIT_RTPRIO, 0);
  for (const auto resource : {RLIMIT_DATA, RLIMIT_RSS, RLIMIT_LOCKS, RLIMIT_RTTIME}) {
    set_limit(resource, RLIM_INFINITY);
  }
}

}  // namespace robust::confine
