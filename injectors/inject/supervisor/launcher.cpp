#include "injectors/inject/supervisor/launcher.h"

#include <fcntl.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <csignal>
#include <cstddef>
#include <thread>

#include "injectors/inject/c/fault_point.h"
#include "sandbox/exec_list.h"

namespace robust::inject {
namespace {

// Newer than Debian 12's headers.
constexpr unsigned long wait_killable_once_received = 1UL << 5;      // Linux 5.19
constexpr unsigned long set_listener_flags = SECCOMP_IOW(4, __u64);  // Linux 6.6
constexpr unsigned long wake_on_same_core = 1;

// The sandbox's own filter has refused other architectures already, and a refusal outranks a notification.
std::vector<sock_filter> build_filter(const FaultModel& model, __u32 report) {
  std::vector<sock_filter> code{BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr))};
  const auto notify_if = [&](long value) {
    code.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, static_cast<__u32>(value), 0, 1));
    code.push_back(BPF_STMT(BPF_RET | BPF_K, report));
  };
  const std::vector<long> numbers = call_numbers(model);
  for (size_t index = 0; index < numbers.size(); ++index) {
    if (numbers[index] < 0) continue;
    const auto flags = position_of(model.calls[index], ArgumentRole::at_flags);
    if (!flags) {
      notify_if(numbers[index]);
      continue;
    }
    // With AT_EMPTY_PATH the call is fstat, which is frequent and does not fail.
    const auto flags_at = static_cast<__u32>(offsetof(seccomp_data, args) + *flags * sizeof(__u64));
    code.insert(code.end(),
                {BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, static_cast<__u32>(numbers[index]), 0, 4),
                 BPF_STMT(BPF_LD | BPF_W | BPF_ABS, flags_at),
                 BPF_JUMP(BPF_JMP | BPF_JSET | BPF_K, AT_EMPTY_PATH, 1, 0), BPF_STMT(BPF_RET | BPF_K, report),
                 BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)});
  }
  code.push_back(BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_getsid, 0, 3));
  code.push_back(BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, args)));
  notify_if(ROBUST_QUESTION);
  code.push_back(BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW));
  return code;
}

// Returns the listener, if one is asked for, or minus an errno.
int install(std::vector<sock_filter>& code, unsigned long flags) {
  const sock_fprog program{static_cast<unsigned short>(code.size()), code.data()};
  prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
  const long result =
      syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, flags | SECCOMP_FILTER_FLAG_SPEC_ALLOW, &program);
  return result < 0 ? -errno : static_cast<int>(result);
}

int listen_to(std::vector<sock_filter>& code) {
  const int listener = install(code, SECCOMP_FILTER_FLAG_NEW_LISTENER | wait_killable_once_received);
  return listener == -EINVAL ? install(code, SECCOMP_FILTER_FLAG_NEW_LISTENER) : listener;
}

}  // namespace

std::vector<long> call_numbers(const FaultModel& model) {
  std::vector<long> numbers;
  numbers.reserve(model.calls.size());
  for (const CallShape& call : model.calls) {
    numbers.push_back(call.wrapped ? -1 : std::max(seccomp_syscall_resolve_name(call.name.c_str()), -1));
  }
  return numbers;
}

Launcher::Launcher(const Setup& setup)
    : folder_(setup.folder),
      listens_(setup.root.empty()),
      filter_(build_filter(setup.model, listens_ ? SECCOMP_RET_USER_NOTIF : SECCOMP_RET_TRACE)),
      stack_(64 << 10) {
  // From here on the thread must not allocate: its mmap would wait for a thread that waits for its lock.
  std::thread([this] {
    if (listens_) {
      const int listener = listen_to(filter_);
      failure_ = listener < 0 ? -listener : 0;
      if (listener >= 0) listener_ = Descriptor(listener);
    }
    ready_.release();
    serve();
  }).detach();
  ready_.acquire();
  if (!listens_) return;
  if (!listener_) {
    errno = failure_;
    throw_errno("inject needs seccomp user notification (Linux 5.6 or later), and this kernel refuses it");
  }
  ioctl(listener_.get(), set_listener_flags, wake_on_same_core);
}

void Launcher::launch(const Invocation& invocation, const std::array<int, 3>& streams,
                      const std::function<void(pid_t)>& trace) {
  path_ = invocation.path.c_str();
  arguments_ = pointers_to(invocation.arguments);
  environment_ = pointers_to(invocation.environment);
  streams_ = streams;
  failure_ = 0;
  wanted_.release();
  if (listens_) return;
  ready_.acquire();
  if (failure_ != 0) return;
  trace(child_);
  traced_.release();
}

bool Launcher::is_greeting(long number, const std::array<std::uint64_t, 6>& arguments) {
  return number == SYS_getsid && arguments[1] == 0;
}

void Launcher::serve() {
  for (;;) {
    wanted_.acquire();
    if (clone(become_program, stack_.data() + stack_.size(), CLONE_VM | CLONE_VFORK | SIGCHLD, this) >= 0)
      continue;
    failure_ = errno;
    if (!listens_) ready_.release();
  }
}

int Launcher::become_program(void* launcher) {
  Launcher& self = *static_cast<Launcher*>(launcher);
  if (self.listens_) {
    syscall(SYS_getsid, long{ROBUST_QUESTION}, 0L);
  } else {
    self.child_ = getpid();
    self.ready_.release();
    self.traced_.acquire();
  }
  sigset_t none;
  sigemptyset(&none);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  setsid();
  for (int stream = 0; stream < 3; ++stream) dup2(self.streams_[static_cast<size_t>(stream)], stream);
  if (chdir(self.folder_.c_str()) == 0 && (self.listens_ || install(self.filter_, 0) == 0)) {
    execve(self.path_, const_cast<char**>(self.arguments_.data()),
           const_cast<char**>(self.environment_.data()));
  }
  self.failure_ = errno;
  _exit(127);
}

}  // namespace robust::inject
