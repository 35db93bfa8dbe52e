// The progress of a campaign on stderr: a bar on a terminal, otherwise a plain line now and then.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <mutex>
#include <optional>
#include <string>

namespace robust {

std::string duration_text(std::chrono::seconds time);  // "45s", "3m20s", "7h05m"

// Every method may be called from any thread.
class Progress {
 public:
  using Clock = std::chrono::steady_clock;

  explicit Progress(std::string unit = "case");
  ~Progress() { hide(); }

  void expect(std::uint64_t cases);
  void expect(std::chrono::milliseconds time);
  void advance(std::uint64_t cases);  // Done, and in no batch yet.
  void stored(std::uint64_t cases, std::uint64_t defects_so_far);
  void status(std::string text);
  void say(const std::string& line);

  void draw();  // Call it often: it knows when it is time.
  void hide();

 private:
  std::uint64_t done() const { return std::max(advanced_, stored_); }
  std::optional<double> share(Clock::time_point now) const;
  std::string words(Clock::time_point now) const;
  void erase();

  std::mutex mutex_;
  const std::string unit_;
  const bool on_terminal_;
  bool shown_ = false;
  Clock::time_point start_ = Clock::now();
  Clock::time_point next_line_;
  std::uint64_t advanced_ = 0;
  std::uint64_t stored_ = 0;
  std::uint64_t done_at_start_ = 0;
  std::uint64_t defects_ = 0;
  std::uint64_t expected_cases_ = 0;
  std::chrono::milliseconds expected_time_{0};
  std::string status_;
};

// Shows the progress of a build, when it is told how many of its files are made.
std::function<void(size_t made, size_t all)> show_compiling(const std::string& what);

}  // namespace robust
