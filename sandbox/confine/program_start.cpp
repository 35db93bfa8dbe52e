// The last steps, in the process that becomes the program.
#include <fcntl.h>
#include <sched.h>
#include <sys/personality.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "sandbox/confine/filter.h"
#include "sandbox/confine/identity.h"
#include "sandbox/confine/launch.h"
#include "sandbox/confine/limits.h"
#include "sandbox/confine/mounts.h"
#include "sandbox/confine/notice.h"
#include "sandbox/passing.h"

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

struct Start {
  Launch& launch;
  int listener_socket;
};

void enter_namespaces(const Launch& launch) {
  if (launch.policy.supervises) mount_own_proc();
  protect_kernel_settings();
  become_ordinary_user();
}

void enter_fence(const Start& start) {
  must(prctl(PR_SET_PDEATHSIG, SIGKILL), "tie the program to the sandbox");
  if (start.launch.policy.supervises) must(prctl(PR_SET_CHILD_SUBREAPER, 1), "let the program adopt orphans");
  start.launch.fence->enclose();
  const Descriptor listener(install_gate(start.launch.gate));
  must(send_descriptor(start.listener_socket, listener.get()), "pass the seccomp listener");
}

Limits limits_of(const Launch& launch) {
  Limits limits = launch.policy.limits;
  if (launch.fence == nullptr) return limits;
  // The kernel now counts all the processes of the host's user. The first process does the finer count.
  struct sysinfo host{};
  sysinfo(&host);
  limits.processes += launch.lends_host_user ? 1U : host.procs + 1024U;
  return limits;
}

int become_program(void* argument) {
  const Start& start = *static_cast<Start*>(argument);
  Launch& launch = start.launch;
  must(setsid(), "start a session");
  must(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "give up new privileges");
  write_setting("/proc/self/oom_score_adj", "1000");  // If the host runs short, the program goes first.
  launch.fence != nullptr ? enter_fence(start) : enter_namespaces(launch);
  must(chdir(launch.command.folder.c_str()), "enter", launch.command.folder.native());
  arrange_descriptors(launch);
  // Docker's own filter refuses this, which is no reason not to run.
  if (personality(ADDR_NO_RANDOMIZE) < 0 && errno != EPERM && errno != ENOSYS) fail("fix the address layout");
  limit_process(limits_of(launch));
  drop_capabilities();
  reset_signals();
  install_filter(launch.filter);
  execve(launch.arguments[0], const_cast<char* const*>(launch.arguments.data()),
         const_cast<char* const*>(launch.environment.data()));
  const bool lacks_loader = errno == ENOENT && access(launch.arguments[0], F_OK) == 0;
  fail(lacks_loader ? "find the interpreter of" : "run", launch.arguments[0]);
}

}  // namespace

Started start_program(Launch& launch) {
  alignas(16) static std::array<char, 1 << 16> stack;
  std::array<int, 2> ends{};
  must(socketpair(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0, ends.data()), "make a socket pair");
  const Descriptor ours(ends[0]), theirs(ends[1]);
  Start start{launch, theirs.get()};
  const bool is_nested = launch.policy.supervises && launch.fence == nullptr;
  const int flags = CLONE_VM | CLONE_VFORK | SIGCHLD | (is_nested ? CLONE_NEWPID : 0);
  const pid_t program = clone(become_program, stack.data() + stack.size(), flags, &start);
  send_notices_to(launch.control);  // The child shared our memory.
  return {must(program, "start the program"), receive_descriptor(ours.get())};
}

}  // namespace robust::confine
