// Process 1 of the sandbox. When it ends, the kernel kills every other and drops the mounts.
#include <fcntl.h>
#include <net/if.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "sandbox/confine/identity.h"
#include "sandbox/confine/launch.h"
#include "sandbox/confine/limits.h"
#include "sandbox/confine/memory_use.h"
#include "sandbox/confine/mounts.h"
#include "sandbox/confine/notice.h"

namespace robust::confine {
namespace {

using std::chrono::milliseconds;

void close_all_but(std::span<const int> kept) {
  unsigned first = 0;
  for (const int descriptor : kept) {
    const auto number = static_cast<unsigned>(descriptor);
    if (number > first) must(close_range(first, number - 1, 0), "close descriptors");
    first = number + 1;
  }
  must(close_range(first, ~0U, 0), "close descriptors");
}

// Returns whether `robust` has sent a byte, and exits if `robust` is gone. PR_SET_PDEATHSIG would not do: it
// fires when the thread that started the sandbox ends.
bool await(const Launch& launch, int other = -1, milliseconds patience = milliseconds(-1)) {
  std::array<pollfd, 3> events{{{launch.owner, POLLIN}, {launch.control, POLLIN}, {other, POLLIN}}};
  must(poll(events.data(), events.size(), static_cast<int>(patience.count())), "watch the sandbox");
  if (events[0].revents != 0) _exit(0);
  if (events[1].revents == 0) return false;
  char order = 0;
  if (read(launch.control, &order, 1) != 1) _exit(0);
  return true;
}

void set_up_network() {
  constexpr std::string_view name = "sandbox";
  must(sethostname(name.data(), name.size()), "set the host name");
  must(setdomainname("(none)", 6), "set the domain name");
  const Descriptor any(must(socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0), "open a socket"));
  ifreq loopback{};
  std::string_view("lo").copy(loopback.ifr_name, 2);
  loopback.ifr_flags = IFF_UP | IFF_LOOPBACK | IFF_RUNNING;
  must(ioctl(any.get(), SIOCSIFFLAGS, &loopback), "bring the loopback interface up");
}

// The time in which a few cores could fill what is left.
milliseconds time_to_fill(std::uint64_t headroom) {
  constexpr std::uint64_t bytes_per_millisecond = 8 << 20;
  return milliseconds(std::clamp<std::uint64_t>(headroom / bytes_per_millisecond, 10, 100));
}

Notice watch(const Launch& launch, pid_t program, int proc) {
  sigset_t child_ended;
  sigemptyset(&child_ended);
  sigaddset(&child_ended, SIGCHLD);
  const Descriptor children(must(signalfd(-1, &child_ended, SFD_NONBLOCK), "watch the sandbox"));
  const std::uint64_t limit = launch.policy.limits.memory;
  const auto now = std::chrono::steady_clock::now;
  auto next_measure = now() + time_to_fill(limit);
  while (true) {
    const auto patience = std::max(std::chrono::ceil<milliseconds>(next_measure - now()), milliseconds(0));
    const bool is_told_to_kill = await(launch, children.get(), patience);
    for (signalfd_siginfo ignored; read(children.get(), &ignored, sizeof ignored) > 0;) continue;
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG | __WALL)) > 0;) {
      // A child that asked to be traced by its parent reports stops here too.
      if (ended == program && !WIFSTOPPED(status)) return {Notice::Kind::ended, status};
    }
    if (is_told_to_kill) return {Notice::Kind::ended, W_EXITCODE(0, SIGKILL)};
    if (now() < next_measure) continue;
    const std::uint64_t used = memory_in_use(proc, limit);
    if (used > limit) return {Notice::Kind::out_of_memory};
    next_measure = now() + time_to_fill(limit - used);
  }
}

void kill_the_rest() {
  if (getpid() != 1) _exit(127);  // Anywhere else, -1 would mean the host's processes.
  kill(-1, SIGKILL);
  while (waitpid(-1, nullptr, __WALL) > 0) continue;
}

}  // namespace

// The order matters: each step gives up a power that the one before it needs.
void run_first_process(Launch& launch) {
  send_notices_to(launch.control);
  close_all_but(launch.kept);
  must(setsid(), "start a session");
  std::signal(SIGCHLD, SIG_DFL);
  while (!await(launch)) continue;
  umask(022);
  open_host_trees(launch.layout);
  assume_identity(launch.lends_host_user);
  set_up_network();
  build_root(launch.layout);
  limit_namespaces();
  const int proc = must(open("/proc", O_RDONLY | O_CLOEXEC), "open /proc");

  const pid_t program = start_program(launch);
  for (const auto& [inside, outside] : launch.command.descriptors) close(outside);
  notify({Notice::Kind::started});
  const Notice ending = watch(launch, program, proc);
  kill_the_rest();
  notify(ending);
  while (true) await(launch);  // The scratch folders last as long as this process.
}

}  // namespace robust::confine
