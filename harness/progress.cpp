#include "harness/progress.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <memory>

#include "reports/terminal_text.h"
#include "reports/wording.h"

namespace robust {
namespace {

using namespace std::chrono_literals;
using Seconds = std::chrono::duration<double>;

constexpr size_t bar_width = 20;

bool can_redraw() {
  const char* terminal = std::getenv("TERM");
  return isatty(STDERR_FILENO) != 0 && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

size_t terminal_width() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

// A closed terminal must not end the run, so failures are ignored.
void show(const std::string& text) { std::fputs(text.c_str(), stderr); }

}  // namespace

std::string duration_text(std::chrono::seconds time) {
  const auto seconds = time.count();
  if (time < 1min) return fmt::format("{}s", seconds);
  if (time < 1h) return fmt::format("{}m{:02}s", seconds / 60, seconds % 60);
  return fmt::format("{}h{:02}m", seconds / 3600, seconds / 60 % 60);
}

Progress::Progress(std::string unit)
    : unit_(std::move(unit)), on_terminal_(can_redraw()), next_line_(start_ + (on_terminal_ ? 300ms : 2s)) {}

void Progress::expect(std::uint64_t cases) {
  const std::lock_guard lock(mutex_);
  expected_cases_ = cases;
  done_at_start_ = done();
  start_ = Clock::now();
}

void Progress::expect(std::chrono::milliseconds time) {
  const std::lock_guard lock(mutex_);
  expected_time_ = time + std::chrono::duration_cast<std::chrono::milliseconds>(Clock::now() - start_);
}

void Progress::advance(std::uint64_t cases) {
  const std::lock_guard lock(mutex_);
  advanced_ += cases;
}

void Progress::stored(std::uint64_t cases, std::uint64_t defects_so_far) {
  const std::lock_guard lock(mutex_);
  stored_ += cases;
  defects_ = defects_so_far;
}

void Progress::status(std::string text) {
  const std::lock_guard lock(mutex_);
  status_ = std::move(text);
}

void Progress::say(const std::string& line) {
  const std::lock_guard lock(mutex_);
  erase();
  show("robust: " + terminal_text(line) + '\n');
}

std::optional<double> Progress::share(Clock::time_point now) const {
  if (expected_cases_ == 0 && expected_time_ == 0s) return std::nullopt;
  double part = expected_time_ == 0s ? 0 : Seconds(now - start_) / expected_time_;
  if (expected_cases_ > 0) {
    part =
        std::max(part, static_cast<double>(done() - done_at_start_) / static_cast<double>(expected_cases_));
  }
  return std::min(part, 1.0);
}

std::string Progress::words(Clock::time_point now) const {
  const double elapsed = std::max(Seconds(now - start_).count(), 1e-3);
  const double rate = static_cast<double>(done() - done_at_start_) / elapsed;
  std::string text =
      fmt::format("{}, {}/s", counted(done(), unit_),
                  rate < 10 ? fmt::format("{:.1f}", rate) : with_commas(static_cast<std::uint64_t>(rate)));
  if (const std::optional<double> part = share(now); part && *part > 0) {
    const auto left =
        std::chrono::ceil<std::chrono::seconds>(Seconds(std::min(elapsed * (1 - *part) / *part, 1e9)));
    text = fmt::format("{:3}% {}, {} left", static_cast<int>(*part * 100), text, duration_text(left));
  }
  if (!status_.empty()) return text + ", " + terminal_text(status_);
  return defects_ == 0 ? text : text + ", " + counted(defects_, "defect");
}

void Progress::draw() {
  const std::lock_guard lock(mutex_);
  const Clock::time_point now = Clock::now();
  if (now < next_line_) return;
  if (!on_terminal_) {
    // Ever further apart, so that a night's log stays short.
    next_line_ = now + std::clamp<Clock::duration>((now - start_) / 4, 5s, 5min);
    show("robust: " + words(now) + '\n');
    return;
  }
  std::string line = words(now);
  if (const std::optional<double> part = share(now)) {
    line = fmt::format("[{:.<{}}] {}", std::string(static_cast<size_t>(*part * bar_width), '#'), bar_width,
                       line);
  }
  show('\r' + shortened(line, terminal_width() - 1) + "\x1b[K");
  shown_ = true;
}

void Progress::hide() {
  const std::lock_guard lock(mutex_);
  erase();
}

void Progress::erase() {
  if (shown_) show("\r\x1b[K");
  shown_ = false;
}

std::function<void(size_t, size_t)> show_compiling(const std::string& what) {
  return [what, progress = std::make_shared<Progress>("file")](size_t made, size_t all) {
    if (made == 0) {
      progress->say(fmt::format("compiling {}; it is kept for later runs", what));
      progress->expect(all);
      return;
    }
    progress->advance(1);
    made < all ? progress->draw() : progress->hide();
  };
}

}  // namespace robust
