// Tells when a run has hung. Time counts only while it is spent computing, or with everything asleep, so a
// busy machine hangs nothing.
#pragma once

#include <map>
#include <optional>
#include <span>

#include "injectors/inject/protocol.h"
#include "sandbox/process_view.h"

namespace robust::inject {

enum class Waited : std::uint8_t { done, out_of_time, idle };

// What a thread had done at the last look.
struct Reading {
  std::chrono::milliseconds cpu{0};
  ThreadTurns turns;    // Since these, it has not slept, and has used next to nothing of its turns...
  bool yields = false;  // ...of which there have been many.
};

class Timekeeper {
 public:
  using Clock = std::chrono::steady_clock;
  static constexpr std::chrono::milliseconds tick{10};

  explicit Timekeeper(const Patience& patience) : patience_(patience) {}

  std::chrono::milliseconds interval() const { return std::min(tick, patience_.idle); }
  bool is_due() const { return Clock::now() - looked_ >= interval(); }

  // A look is one read() for each thread, and then judge().
  void read(pid_t thread, Reading& last);
  bool saw_none_runnable() const { return working_ + yielding_ == 0; }
  std::optional<Waited> judge(bool is_asleep, std::uint64_t threads_ended);

 private:
  Patience patience_;
  Clock::time_point looked_ = Clock::now();
  Clock::duration idle_{0};
  Clock::duration cpu_{0};
  unsigned working_ = 0;
  unsigned yielding_ = 0;
};

}  // namespace robust::inject
