#include "sandbox/features.h"

#include <fcntl.h>
#include <linux/filter.h>
#include <linux/kvm.h>
#include <linux/landlock.h>
#include <linux/seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <csignal>

#include "sandbox/descriptor.h"

namespace robust {
namespace {

// For trials that cannot be undone.
bool holds_in_child(bool (*trial)()) {
  const pid_t child = checked(fork(), "cannot start a process");
  if (child == 0) _exit(trial() ? 0 : 1);
  int status = -1;
  while (waitpid(child, &status, 0) < 0 && errno == EINTR) continue;
  return status == 0;
}

}  // namespace

bool has_syscall_user_dispatch() {
  return prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_OFF, 0, 0, 0) == 0;
}

bool has_seccomp_notification() {
  return holds_in_child([] {
    sock_filter allow = BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    const sock_fprog program{1, &allow};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, SECCOMP_FILTER_FLAG_NEW_LISTENER, &program) >= 0;
  });
}

bool has_ptrace() {
  return holds_in_child([] {
    const pid_t child = _Fork();
    if (child == 0) _exit(pause());
    if (child < 0) return false;
    const bool is_traced = ptrace(PTRACE_SEIZE, child, nullptr, nullptr) == 0;
    kill(child, SIGKILL);
    waitpid(child, nullptr, 0);
    return is_traced;
  });
}

bool has_kvm() {
  const Descriptor device(open("/dev/kvm", O_RDWR | O_CLOEXEC));
  return device && Descriptor(ioctl(device.get(), KVM_CREATE_VM, 0));
}

int landlock_version() {
  return std::max(
      0, static_cast<int>(syscall(SYS_landlock_create_ruleset, nullptr, 0, LANDLOCK_CREATE_RULESET_VERSION)));
}

}  // namespace robust
