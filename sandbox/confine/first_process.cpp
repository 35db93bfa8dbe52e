// The sandbox's first process, which sets it up, watches it and clears it away.
#include <fcntl.h>
#include <net/if.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

#include "sandbox/confine/gate.h"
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

class FirstProcess {
 public:
  explicit FirstProcess(Launch& launch) : launch_(launch) {}

  // The order matters: each step gives up a power that the one before it needs.
  [[noreturn]] void run() {
    must(setsid(), "start a session");
    std::signal(SIGCHLD, SIG_DFL);
    umask(022);
    std::optional<Order> go;
    while (!go) go = await();
    if (launch_.fence != nullptr) {
      if (launch_.lends_host_user) assume_identity(true, go->user);
      must(prctl(PR_SET_CHILD_SUBREAPER, 1), "adopt orphans");
    } else {
      open_host_trees(launch_.layout);
      assume_identity(launch_.lends_host_user, 0);
      set_up_network();
      build_root(launch_.layout);
      limit_namespaces();
    }
    tree_.emplace();
    started_ = start_program(launch_);
    for (const auto& [inside, outside] : launch_.command.descriptors) close(outside);
    notify({Notice::Kind::started});

    const Notice ending = watch();
    started_.listener.close();
    tree_->kill_all();
    notify(ending);
    while (true) await();  // The scratch folders last as long as this process.
  }

 private:
  // With namespaces, the kernel does all this when process 1 ends.
  [[noreturn]] void leave() const {
    if (launch_.fence != nullptr && tree_) tree_->kill_all();
    if (launch_.fence != nullptr) launch_.fence->remove();
    _exit(0);
  }

  // Returns any order from `robust`, and leaves if `robust` is gone. PR_SET_PDEATHSIG would not do: it fires
  // when the thread that started the sandbox ends.
  std::optional<Order> await(int other = -1, milliseconds patience = milliseconds(-1)) {
    std::array<pollfd, 4> events{{{launch_.owner, POLLIN},
                                  {launch_.control, POLLIN},
                                  {started_.listener.get(), POLLIN},
                                  {other, POLLIN}}};
    if (poll(events.data(), events.size(), static_cast<int>(patience.count())) < 0 && errno != EINTR) leave();
    if (events[0].revents != 0) leave();
    if ((events[2].revents & POLLIN) != 0) {
      answer_call(events[2].fd, *tree_, *launch_.fence,
                  launch_.policy.supervises ? std::optional(started_.program) : std::nullopt);
    }
    if (events[1].revents == 0) return std::nullopt;
    Order order;
    if (read(launch_.control, &order, sizeof order) != sizeof order) leave();
    return order;
  }

  std::optional<int> reap() const {
    int status = 0;
    for (pid_t ended = 0; (ended = waitpid(-1, &status, WNOHANG | __WALL)) > 0;) {
      // A child that asked to be traced by its parent reports stops here too.
      if (ended == started_.program && !WIFSTOPPED(status)) return status;
    }
    return std::nullopt;
  }

  // What only namespaces would let the kernel cap.
  bool has_outgrown_fence() const {
    return launch_.fence != nullptr &&
           (tree_->count_threads() > launch_.policy.limits.processes || launch_.fence->is_overfull());
  }

  Notice watch() {
    constexpr Notice killed{Notice::Kind::ended, W_EXITCODE(0, SIGKILL)};
    sigset_t child_ended;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    const Descriptor children(signalfd(-1, &child_ended, SFD_NONBLOCK));
    const std::uint64_t limit = launch_.policy.limits.memory;
    const auto now = std::chrono::steady_clock::now;
    auto next_measure = now() + time_to_fill(limit);
    while (true) {
      const auto patience = std::max(std::chrono::ceil<milliseconds>(next_measure - now()), milliseconds(0));
      const bool is_told_to_kill = await(children.get(), patience).has_value();
      for (signalfd_siginfo ignored; read(children.get(), &ignored, sizeof ignored) > 0;) continue;
      if (const auto status = reap()) return {Notice::Kind::ended, *status};
      if (is_told_to_kill) return killed;
      if (now() < next_measure) continue;
      const std::uint64_t used = memory_in_use(*tree_, limit);
      if (used > limit) return {Notice::Kind::out_of_memory};
      if (has_outgrown_fence()) return killed;
      next_measure = now() + time_to_fill(limit - used);
    }
  }

  Launch& launch_;
  std::optional<ProcessTree> tree_;
  Started started_{};
};

}  // namespace

void run_first_process(Launch& launch) {
  send_notices_to(launch.control);
  close_all_but(launch.kept);
  FirstProcess(launch).run();
}

}  // namespace robust::confine
