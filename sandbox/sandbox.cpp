#include "sandbox/sandbox.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <poll.h>
#include <sched.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <climits>
#include <csignal>
#include <fstream>
#include <stdexcept>

#include "sandbox/confine/filter.h"
#include "sandbox/confine/identity.h"
#include "sandbox/confine/launch.h"
#include "sandbox/confine/notice.h"
#include "sandbox/exec_list.h"
#include "sandbox/process_view.h"
#include "sandbox/system_root.h"

namespace robust {
namespace {

using confine::Fence;
using confine::Launch;
using confine::Notice;

constexpr const char* see_doctor = "(`robust doctor` gives the remedy)";

// A sandbox with a supervisor takes every step that the trial of namespaces would, so it spares that trial.
std::atomic<bool> has_supervised = false;

// Opening /dev/stdin checks the mode of the pipe behind it, and the program may be another user of the host.
void let_reopen(int descriptor) {
  struct statfs file_system{};
  checked(fstatfs(descriptor, &file_system), "cannot pass a descriptor to the sandbox");
  if (file_system.f_type == PIPEFS_MAGIC) fchmod(descriptor, 0666);
}

Launch prepare(const Policy& policy, const Command& command, const Fence* fence, int control, int owner) {
  if (command.arguments.empty()) throw std::invalid_argument("the sandbox was given no program to run");
  Launch launch{.policy = policy,
                .command = command,
                .fence = fence,
                .lends_host_user = confine::lends_host_user(),
                .arguments = pointers_to(command.arguments),
                .environment = pointers_to(command.environment),
                .kept = {control, owner},
                .control = control,
                .owner = owner};
  for (const auto& [inside, outside] : command.descriptors) {
    let_reopen(outside);
    launch.kept.push_back(outside);
  }
  std::map<int, int> descriptors = command.descriptors;
  for (const int stream : {0, 1, 2}) descriptors.emplace(stream, -1);
  launch.descriptors.assign(descriptors.begin(), descriptors.end());
  if (fence != nullptr) {
    launch.filter = confine::fence_filter(policy.sets_attributes);
    launch.gate = confine::gate_filter(policy.sets_attributes);
    for (const int descriptor : fence->descriptors()) launch.kept.push_back(descriptor);
  } else {
    launch.filter = confine::namespace_filter();
    launch.layout = confine::plan_layout(policy);
  }
  if (launch.lends_host_user) confine::open_named_trees(launch.layout);
  for (const confine::Entry& entry : launch.layout) {
    if (entry.tree) launch.kept.push_back(entry.tree.get());
  }
  std::ranges::sort(launch.kept);
  return launch;
}

}  // namespace

struct Sandbox::State {
  pid_t first_process = -1;  // It sends no SIGCHLD, so only we can wait for it and its id stays ours.
  std::optional<Fence> fence;
  Descriptor control;
  Descriptor root;
  std::optional<Ending> ending;

  ~State() {
    if (first_process <= 0) return;
    root.close();
    shutdown(control.get(), SHUT_RDWR);  // It leaves when it reads that.
    if (!fence) ::kill(first_process, SIGKILL);
    while (waitpid(first_process, nullptr, __WALL) < 0 && errno == EINTR) continue;
  }

  void clone_first_process(Launch& launch) {
    constexpr unsigned long namespaces = CLONE_NEWUSER | CLONE_NEWNS | CLONE_NEWPID | CLONE_NEWNET |
                                         CLONE_NEWIPC | CLONE_NEWUTS | CLONE_NEWCGROUP;
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);  // None of our handlers may run in there.
    first_process =
        static_cast<pid_t>(syscall(SYS_clone, fence ? 0 : namespaces, nullptr, nullptr, nullptr, nullptr));
    if (first_process == 0) confine::run_first_process(launch);
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
    checked(first_process, fence ? "cannot start a process" : "cannot create namespaces");
  }

  void send_order(confine::Order order = {}) const {
    send(control.get(), &order, sizeof order, MSG_NOSIGNAL | MSG_DONTWAIT);
  }

  // Nothing if the first process is gone. Throws the failure that it reports.
  std::optional<Notice> receive() const {
    Notice notice{};
    ssize_t size = 0;
    do {
      size = recv(control.get(), &notice, sizeof notice, 0);
    } while (size < 0 && (errno == EINTR || errno == ECONNRESET));  // A reset comes ahead of the last notice.
    if (size != sizeof notice) return std::nullopt;
    if (notice.kind != Notice::Kind::failed) return notice;
    throw std::system_error(notice.number, std::generic_category(),
                            fmt::format("cannot {}", notice.step.data()));
  }

  std::filesystem::path root_path() const {
    return fence ? fence->folder() : std::filesystem::path(fmt::format("/proc/{}/root", first_process));
  }

  void start(const Policy& policy, const Command& given, bool is_fenced) {
    if (is_fenced) fence.emplace(policy);
    const Command command = fence ? fence->translate(given) : given;
    std::array<int, 2> ends{};
    checked(socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()), "cannot make a socket pair");
    control = Descriptor(ends[0]);
    Descriptor far_end(ends[1]);
    const Descriptor owner(
        static_cast<int>(checked(syscall(SYS_pidfd_open, getpid(), 0), "cannot open a pidfd")));
    Launch launch = prepare(policy, command, fence ? &*fence : nullptr, far_end.get(), owner.get());
    clone_first_process(launch);
    far_end.close();

    confine::Order go;
    if (!fence) {
      confine::give_identity(first_process, launch.layout);
    } else if (launch.lends_host_user) {
      go.user = confine::lent_id(first_process);
      fence->hand_over(go.user);
    }
    send_order(go);
    if (!receive()) throw std::runtime_error("the sandbox was killed as it started");
    root = Descriptor(
        checked(::open(root_path().c_str(), O_PATH | O_CLOEXEC), "cannot open the sandbox's root"));
  }

  // Why no sandbox of that kind can start, or "". A folder cannot be run, so this tries every step and needs
  // no program.
  static std::string obstacle(bool is_fenced) {
    try {
      State().start({.supervises = true}, {.arguments = {"/"}}, is_fenced);
    } catch (const std::exception& error) {
      if (!std::string_view(error.what()).starts_with("cannot run /:")) return error.what();
    }
    return "";
  }
};

const std::string& Sandbox::namespace_obstacle() {
  static const std::string obstacle = has_supervised ? "" : State::obstacle(false);
  return obstacle;
}

const std::string& Sandbox::landlock_obstacle() {
  static const std::string obstacle = State::obstacle(true);
  return obstacle;
}

Sandbox::Sandbox(const Policy& policy, const Command& command) : state_(std::make_unique<State>()) {
  if (policy.adaptable) {
    state_->start(policy, command, sandbox_kind() == "landlock");
    return;
  }
  try {
    state_->start(policy, command, false);
  } catch (const std::exception&) {
    state_.reset();
    if (sandbox_kind() == "namespaces") throw;
    throw std::runtime_error(fmt::format("this job needs namespaces, and this machine refuses them: {} {}",
                                         namespace_obstacle(), see_doctor));
  }
  if (policy.supervises) has_supervised = true;
}

Sandbox::Sandbox(Sandbox&&) noexcept = default;
Sandbox& Sandbox::operator=(Sandbox&&) noexcept = default;
Sandbox::~Sandbox() = default;

std::optional<Ending> Sandbox::wait(std::chrono::milliseconds patience) {
  using namespace std::chrono;
  const auto deadline = steady_clock::now() + std::min<milliseconds>(patience, years(1));
  while (!state_->ending) {
    const auto left =
        std::clamp<std::int64_t>(ceil<milliseconds>(deadline - steady_clock::now()).count(), 0, INT_MAX);
    pollfd event{state_->control.get(), POLLIN};
    if (poll(&event, 1, static_cast<int>(left)) <= 0) {
      if (left == 0) break;
      continue;
    }
    const Notice notice = state_->receive().value_or(Notice{Notice::Kind::ended, W_EXITCODE(0, SIGKILL)});
    if (notice.kind == Notice::Kind::out_of_memory) {
      state_->ending = OutOfMemory{};
    } else if (WIFSIGNALED(notice.number)) {
      state_->ending = Signalled{WTERMSIG(notice.number)};
    } else {
      state_->ending = Exited{WEXITSTATUS(notice.number)};
    }
  }
  return state_->ending;
}

void Sandbox::kill() { state_->send_order(); }

int Sandbox::ending_descriptor() const { return state_->control.get(); }

std::filesystem::path Sandbox::host_path(const std::filesystem::path& inside) const {
  return state_->root_path() / inside.relative_path();
}

Descriptor Sandbox::open(const std::filesystem::path& inside, int flags) const {
  return open_in_root(state_->root.get(), inside, flags);
}

std::filesystem::path Sandbox::fence_folder() const { return state_->fence ? state_->fence->folder() : ""; }

std::string Sandbox::with_host_paths(const std::string& text) const {
  return state_->fence ? state_->fence->translate_paths(text) : text;
}

std::string Sandbox::with_inside_paths(std::string text) const {
  if (!state_->fence) return text;
  const std::string& prefix = state_->fence->folder().native();
  for (size_t at = 0; (at = text.find(prefix, at)) != std::string::npos;) text.erase(at, prefix.size());
  return text;
}

bool Sandbox::take_denials() const { return state_->fence && state_->fence->take_denials(); }

std::vector<pid_t> Sandbox::processes() const {
  std::vector<pid_t> found{state_->first_process};
  for (size_t next = 0; next < found.size(); ++next) {
    for (const pid_t thread : threads_of(found[next])) {
      std::ifstream children(fmt::format("/proc/{}/task/{}/children", found[next], thread));
      for (pid_t child = 0; children >> child;) found.push_back(child);
    }
  }
  found.erase(found.begin());
  return found;
}

bool may_be_denial(int error) {
  // Landlock has no errno of its own, and nor has the filter of a container around it.
  return error == sandbox_denial ||
         ((error == EACCES || error == EPERM) && !Sandbox::namespace_obstacle().empty());
}

std::string sandbox_kind() {
  if (Sandbox::namespace_obstacle().empty()) return "namespaces";
  if (Sandbox::landlock_obstacle().empty()) return "landlock";
  throw std::runtime_error(fmt::format("this machine allows no sandbox: {}; {} {}",
                                       Sandbox::namespace_obstacle(), Sandbox::landlock_obstacle(),
                                       see_doctor));
}

}  // namespace robust
