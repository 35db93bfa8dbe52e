#include "injectors/fuzz/entry/examiner.h"

#include <algorithm>

namespace robust {
namespace {

Stage stage_of(const Launch& launch) {
  const std::string& program = launch.command.arguments.front();
  return {.utility = {.name = "the entry point", .command = {program, "--replay", "@@"}},
          .program = {.path = program},
          .system_root = launch.policy.system_root,
          .visible = launch.policy.visible,
          .environment = launch.command.environment,
          .memory = launch.policy.limits.memory};
}

}  // namespace

Examiner::Examiner(Launch launch, Survey& survey, const std::stop_token& stop)
    : launch_(std::move(launch)),
      survey_(survey),
      runner_(launch_),
      on_stop_(stop, [this] { runner_.kill(); }),
      stage_(stage_of(launch_)),
      supervisor_(stage_, no_coverage_, stop) {}

Examined Examiner::observe(const EntryForm& form, const EntryCall& call, std::chrono::milliseconds timeout) {
  Arguments arguments(form.contract(), survey_, runner_);
  const std::vector<std::uint16_t> row = form.enter(call, arguments);
  Examined examined;
  for (size_t i = 0; i < row.size(); ++i) examined.values.push_back(arguments.value(i, row[i]));
  if (const SurveyedValue* unusable = arguments.unusable_in(row)) {
    examined.unusable = unusable->reason;
    return examined;
  }
  const std::chrono::milliseconds usual = std::exchange(launch_.timeout, timeout);
  examined.all = arguments.call(row, 1, Isolation::fork);
  launch_.timeout = usual;
  return examined;
}

ProgramRun Examiner::trace(const EntryForm& form, const EntryCall& call, std::chrono::milliseconds timeout) {
  const auto time = static_cast<std::uint32_t>(timeout.count());
  const RunLimits limits{.memory = stage_.memory, .cpu_ms = time, .patience_ms = time, .stack = USUAL_STACK};
  ProgramRun run = supervisor_.run({form.plan({}, call)}, limits, RUN_EXPLAINED).run;
  const auto keep_callees = [name = stage_.program.path.filename().string()](ProgramStack& stack) {
    // A sanitizer's run time is in the same file, and so is a static library.
    stack.erase(std::ranges::find_if(stack,
                                     [&](const ProgramFrame& frame) {
                                       return frame.module == name && frame.function.starts_with("rb_");
                                     }),
                stack.end());
  };
  if (run.crash) keep_callees(run.crash->stack);
  std::ranges::for_each(run.samples, keep_callees);
  return run;
}

}  // namespace robust
