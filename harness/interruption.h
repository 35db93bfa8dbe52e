// Turns Ctrl-C, SIGTERM and SIGHUP into something that threads can wait for. A second Ctrl-C kills.
#pragma once

#include <chrono>
#include <csignal>
#include <utility>
#include <vector>

namespace robust {

// There is one at a time.
class Interruption {
 public:
  Interruption();
  Interruption(const Interruption&) = delete;
  Interruption& operator=(const Interruption&) = delete;
  ~Interruption();

  int signal() const;                            // The one that came, or 0.
  void wait(std::chrono::milliseconds at_most);  // For a signal or wake().
  void wake();

 private:
  std::vector<std::pair<int, struct sigaction>> earlier_;
};

}  // namespace robust
