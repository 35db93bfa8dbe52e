// Starts programs under the seccomp filter that reports their calls. One thread holds the filter and starts
// them all, since installing a filter costs more than a short program's whole run.
#pragma once

#include <semaphore.h>

#include <array>
#include <atomic>
#include <vector>

#include "injectors/inject/protocol.h"
#include "sandbox/descriptor.h"

namespace robust::inject {

// The number of each of the model's calls on this architecture, or -1.
std::vector<long> call_numbers(const FaultModel& model);

// It lasts as long as the process does.
class Launcher {
 public:
  Launcher(const FaultModel& model, std::string folder);

  int listener() const { return listener_.get(); }

  // The child first makes the call that is_greeting() knows, so that it can be traced before it executes
  // the program. `invocation` must last until it has done so.
  void launch(const Invocation& invocation, const std::array<int, 3>& streams);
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
  Descriptor listener_;
  Semaphore installed_;
  Semaphore wanted_;
  const char* path_ = nullptr;
  std::vector<const char*> arguments_;
  std::vector<const char*> environment_;
  std::array<int, 3> streams_{};
  std::atomic<int> failure_ = 0;
  std::vector<std::byte> stack_;
};

}  // namespace robust::inject
