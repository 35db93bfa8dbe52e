#include "harness/interruption.h"

#include <semaphore.h>

#include <atomic>
#include <cerrno>
#include <ctime>

namespace robust {
namespace {

std::atomic<int> caught;
std::atomic<std::time_t> first_caught_at;
sem_t wakeups;  // Unlike a condition variable, a semaphore may be posted from a signal handler.

void note_signal(int number) {
  const int interrupted_errno = errno;
  const std::time_t now = std::time(nullptr);
  if (caught.exchange(number) == 0) first_caught_at = now;
  // `timeout` signals the process and then its group, so only a later Ctrl-C counts as a second one.
  if (number == SIGINT && first_caught_at != 0 && now > first_caught_at + 1) {
    std::signal(SIGINT, SIG_DFL);
    std::raise(SIGINT);
  }
  sem_post(&wakeups);
  errno = interrupted_errno;
}

}  // namespace

Interruption::Interruption() {
  caught = 0;
  first_caught_at = 0;
  sem_init(&wakeups, 0, 0);
  for (const int number : {SIGINT, SIGTERM, SIGHUP}) {
    struct sigaction earlier{};
    sigaction(number, nullptr, &earlier);
    if (number == SIGHUP && earlier.sa_handler == SIG_IGN) continue;  // Under nohup.
    struct sigaction action{};
    action.sa_handler = note_signal;
    action.sa_flags = SA_RESTART;
    sigaction(number, &action, nullptr);
    earlier_.emplace_back(number, earlier);
  }
}

Interruption::~Interruption() {
  for (const auto& [number, action] : earlier_) sigaction(number, &action, nullptr);
}

int Interruption::signal() const { return caught; }

void Interruption::wait(std::chrono::milliseconds at_most) {
  const std::chrono::nanoseconds end = (std::chrono::system_clock::now() + at_most).time_since_epoch();
  const timespec deadline{end.count() / 1'000'000'000, end.count() % 1'000'000'000};
  sem_timedwait(&wakeups, &deadline);
}

void Interruption::wake() { sem_post(&wakeups); }

}  // namespace robust
