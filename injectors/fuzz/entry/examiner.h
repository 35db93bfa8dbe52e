// Makes one call of an entry point again in a fresh process, and says what it comes to.
#pragma once

#include <chrono>
#include <optional>
#include <stop_token>

#include "classifiers/program_run.h"
#include "injectors/fuzz/entry/form.h"
#include "injectors/fuzz/supervisor.h"

namespace robust {

struct Examined {
  std::vector<SurveyedValue> values;
  std::string unusable;  // Why there was no call, if a value could not be built.
  Observations all;

  const Observation& seen() const { return all.seen.front(); }
};

// One worker's. Once a stop is requested, its methods throw.
class Examiner {
 public:
  Examiner(Launch launch, Survey& survey, const std::stop_token& stop);

  Runner& runner() { return runner_; }

  // As `run` would with --isolation fork.
  Examined observe(const EntryForm& form, const EntryCall& call, std::chrono::milliseconds timeout);
  // Under the supervisor of programs, for stacks and a sanitizer's report. The entry point's frames are left
  // out.
  ProgramRun trace(const EntryForm& form, const EntryCall& call, std::chrono::milliseconds timeout);

 private:
  Launch launch_;
  Survey& survey_;
  Runner runner_;
  std::stop_callback<std::function<void()>> on_stop_;
  Stage stage_;
  Coverage no_coverage_;
  Supervisor supervisor_;
};

}  // namespace robust
