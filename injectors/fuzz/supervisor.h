// One sandbox, kept for many runs of one program. c/supervisor.c is the other end.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <stop_token>

#include "classifiers/program_run.h"
#include "injectors/fuzz/coverage.h"
#include "injectors/fuzz/delivery.h"
#include "sandbox/descriptor.h"

namespace robust {

using RunLimits = ::run_limits;

struct Observed {
  ProgramRun run;  // Only RUN_EXPLAINED gives stacks and stderr.
  std::string output;
  std::vector<Block> blocks;  // Those reached that still had a breakpoint.
  std::uint64_t signature = 0;
  std::chrono::microseconds cpu{0};
  std::chrono::milliseconds slept{0};
  bool read_input = false;
  unsigned start = STARTED_FRESH;
  std::vector<std::string> loaded;  // These two come with RUN_TRACED.
  std::vector<std::string> missing;

  bool still_runs() const {
    return !run.crash && (run.end == ProgramEnd::out_of_time || run.end == ProgramEnd::out_of_memory);
  }
};

class Supervisor {
 public:
  // Both must outlive it. Once a stop is requested, run() throws.
  Supervisor(const Stage& stage, const Coverage& coverage, std::stop_token stop);

  // `flags` are the RUN_ constants. If a run breaks the supervisor, all in the call are ProgramEnd::lost and
  // the next call has a new sandbox. Throws if the supervisor cannot work here at all.
  std::vector<Observed> run(std::span<const Input> inputs, const RunLimits& limits, unsigned flags);
  Observed run(const Input& input, const RunLimits& limits, unsigned flags);

 private:
  void start();
  void put(std::uint32_t kind, std::initializer_list<std::string_view> parts);
  void put_news();
  void put_command(const Invocation& invocation);
  bool exchange(std::vector<Observed>& observed);
  bool take(std::uint32_t kind, std::string_view content, std::vector<Observed>& observed, Observed& next);
  void abandon();

  const Stage& stage_;
  const Coverage& coverage_;
  std::stop_token stop_;
  std::optional<Sandbox> sandbox_;
  std::optional<std::stop_callback<std::function<void()>>> on_stop_;
  Descriptor socket_;
  Descriptor complaints_;
  std::string message_;
  ProgramStack crash_stack_;
  // What the supervisor has been told.
  std::optional<Invocation> invocation_;
  size_t modules_sent_ = 0;
  size_t blocks_sent_ = 0;
  unsigned losses_in_a_row_ = 0;
  bool has_worked_ = false;
};

}  // namespace robust
