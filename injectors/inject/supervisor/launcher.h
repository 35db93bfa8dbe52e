// Starts programs under the seccomp filter that reports their calls. One thread holds the filter and starts
// them all, since installing a filter costs more than a short program's whole run.
//
// A process can have only one listener, and the Landlock sandbox has taken it. There, each program installs a
// filter of its own, which stops it for ptrace.
#pragma once

#include <linux/filter.h>
#include <semaphore.h>

#include <array>
#include <atomic>
#include <functional>
#include <vector>

#include "injectors/inject/protocol.h"
#include "sandbox/descriptor.h"

namespace robust::inject {

// The number of each of the model's calls on this architecture, or -1.
std::vector<long> call_numbers(const FaultModel& model);

// It lasts as long as the process does.
class Launcher {
 public:
  explicit Launcher(const Setup& setup);

  int listener() const { return listener_.get(); }  // -1 if ptrace reports the calls.

  // The child must be traced before it executes the program, and `invocation` must last until then. It first
  // makes the call that is_greeting() knows or, if there is no listener, waits while `trace` is told its id.
  void launch(const Invocation& invocation, const std::array<int, 3>& streams,
              const std::function<void(pid_t)>& trace);
  static bool is_greeting(long number, const std::array<std::uint64_t, 6>& arguments);
  int failure() const { return failure_; }  // Why the last child could not be made or execute its program.

 private:
  // GCC 12's std::binary_semaphore spins, and can miss a wake-up.
  struct Semaphore {
    sem_t state{};
    Semaphore() { sem_init(&state, 0, 0); }
    void release() { sem_post(&state); }
    void acquire() {
      while (sem_wait(&state) != 0) {
      }
    }
  };

  [[noreturn]] void serve();
  static int become_program(void* launcher);

  std::string folder_;
  bool listens_;
  std::vector<sock_filter> filter_;
  Descriptor listener_;
  Semaphore ready_;  // The thread is, or else its child.
  Semaphore wanted_;
  Semaphore traced_;
  pid_t child_ = 0;
  const char* path_ = nullptr;
  std::vector<const char*> arguments_;
  std::vector<const char*> environment_;
  std::array<int, 3> streams_{};
  std::atomic<int> failure_ = 0;
  std::vector<std::byte> stack_;
};

}  // namespace robust::inject
