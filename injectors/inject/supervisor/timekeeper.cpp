#include "injectors/inject/supervisor/timekeeper.h"

#include <algorithm>
#include <utility>

namespace robust::inject {
namespace {

using std::chrono::milliseconds;

// The scheduler lets a thread that computes keep its core for most of a millisecond at least.
constexpr std::chrono::microseconds unused_turn{50};
constexpr std::uint64_t telling_turns = 16;

void follow_turns(const ThreadTurns& now, Reading& last) {
  const std::uint64_t turns = now.turns - last.turns.turns;
  const bool is_enough = turns >= telling_turns;
  const bool works = now.sleeps != last.turns.sleeps ||
                     now.cpu - last.turns.cpu > unused_turn * std::max(turns, telling_turns);
  if (!works && !is_enough) return;
  last.yields = !works;
  last.turns = now;
}

}  // namespace

void Timekeeper::read(pid_t thread, Reading& last) {
  const ThreadActivity activity = activity_of(thread);
  cpu_ += std::max(activity.cpu - last.cpu, milliseconds(0));
  last.cpu = activity.cpu;
  if (!activity.runnable) return;
  follow_turns(turns_of(thread), last);
  ++(last.yields ? yielding_ : working_);
}

std::optional<Waited> Timekeeper::judge(bool is_asleep, std::uint64_t threads_ended) {
  const auto now = Clock::now();
  const auto passed = std::min<Clock::duration>(now - std::exchange(looked_, now), 2 * tick);
  if (is_asleep) idle_ += passed;
  // A loop on sched_yield gives its time to whatever else the machine runs. On an idle one, it would use it.
  if (working_ == 0 && yielding_ > 0) cpu_ += passed;
  working_ = yielding_ = 0;
  // A thread that lives between two looks is never seen, so each is charged a little.
  if (cpu_ + milliseconds(threads_ended / 2) > patience_.cpu) return Waited::out_of_time;
  return idle_ >= patience_.idle ? std::optional(Waited::idle) : std::nullopt;
}

}  // namespace robust::inject
