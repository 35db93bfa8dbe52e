// The last steps, in the process that becomes the program.
#include <fcntl.h>
#include <sched.h>
#include <sys/personality.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "sandbox/confine/filter.h"
#include "sandbox/confine/identity.h"
#include "sandbox/confine/launch.h"
#include "sandbox/confine/limits.h"
#include "sandbox/confine/mounts.h"
#include "sandbox/confine/notice.h"

namespace robust::confine {
namespace {

void arrange_descriptors(Launch& launch) {
  // First move everything clear of the numbers that are wanted.
  const int clear = launch.descriptors.back().first + 1;
  send_notices_to(must(fcntl(launch.control, F_DUPFD_CLOEXEC, clear), "pass a descriptor"));
  const int null = must(open("/dev/null", O_RDWR | O_CLOEXEC), "open /dev/null");
  for (auto& [inside, outside] : launch.descriptors) {
    outside = must(fcntl(outside < 0 ? null : outside, F_DUPFD_CLOEXEC, clear), "pass a descriptor");
  }
  for (const auto& [inside, outside] : launch.command.descriptors) close(outside);
  for (const auto& [inside, outside] : launch.descriptors) must(dup2(outside, inside), "pass a descriptor");
}

void reset_signals() {
  // The C library's sigaction skips the signals that it keeps for itself. All zeros is SIG_DFL.
  const std::array<std::uint64_t, 4> zeros{};
  for (int number = 1; number < NSIG; ++number) {
    syscall(SYS_rt_sigaction, number, zeros.data(), nullptr, sizeof zeros[0]);
  }
  must(syscall(SYS_rt_sigprocmask, SIG_SETMASK, zeros.data(), nullptr, sizeof zeros[0]), "unblock signals");
}

int become_program(void* argument) {
  Launch& launch = *static_cast<Launch*>(argument);
  if (launch.policy.supervises) mount_own_proc();
  protect_kernel_settings();
  must(setsid(), "start a session");
  write_setting("/proc/self/oom_score_adj", "1000");  // If the host runs short, the program goes first.
  become_ordinary_user();
  must(chdir(launch.command.folder.c_str()), "enter", launch.command.folder.native());
  arrange_descriptors(launch);
  must(personality(ADDR_NO_RANDOMIZE), "turn address randomisation off");
  limit_process(launch.policy.limits);
  drop_capabilities();
  reset_signals();
  install_filter(launch.filter);
  execve(launch.arguments[0], const_cast<char* const*>(launch.arguments.data()),
         const_cast<char* const*>(launch.environment.data()));
  const bool lacks_loader = errno == ENOENT && access(launch.arguments[0], F_OK) == 0;
  fail(lacks_loader ? "find the interpreter of" : "run", launch.arguments[0]);
}

}  // namespace

pid_t start_program(Launch& launch) {
  alignas(16) static std::array<char, 1 << 16> stack;
  const int flags = CLONE_VM | CLONE_VFORK | SIGCHLD | (launch.policy.supervises ? CLONE_NEWPID : 0);
  const pid_t program = clone(become_program, stack.data() + stack.size(), flags, &launch);
  send_notices_to(launch.control);  // The child shared our memory.
  return must(program, "start the program");
}

}  // namespace robust::confine
