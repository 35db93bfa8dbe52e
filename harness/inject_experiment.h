// What differs between the three kinds of `robust inject`: the sweep, the service test and bit flips.
#pragma once

#include <map>
#include <memory>

#include "injectors/inject/plan.h"
#include "injectors/inject/worker.h"
#include "reports/description.h"

namespace robust::inject {

struct Judged {
  FaultVerdict verdict;
  ProgramStack stack;  // At the fault.
  std::optional<ProgramCrash> crash;
  std::string answered;  // As in Reply.
};

struct Conditions {
  std::chrono::milliseconds timeout{0};
  std::vector<std::string> ignored;
  std::uint64_t status = 0;  // With which the command succeeds.
};

// Making one runs the subject twice without faults, and throws if it fails there.
class Experiment {
 public:
  virtual ~Experiment() = default;

  // From any thread, each with a worker of its own. `may_fork` says that a fork server would pay.
  virtual Judged try_case(Worker& worker, const FaultCase& one, bool may_fork) = 0;
  virtual std::vector<std::string> unstable() const = 0;  // The outputs that could not be compared.
  // If there are any, the summary has a table of them.
  virtual std::vector<std::string> outcomes() const { return {}; }

  Trace trace;
  std::vector<FileEvent> second_history;
};

std::unique_ptr<Experiment> sweep_experiment(const Rig& rig, Worker& worker, const Conditions& conditions);
std::unique_ptr<Experiment> flip_experiment(const Rig& rig, Worker& worker, const Conditions& conditions);
std::unique_ptr<Experiment> service_experiment(const Rig& rig, Worker& worker, const Conditions& conditions);

inline const FaultVerdict not_reached{Class::not_run, "the call was not made this time"};

// Throws "WHAT without any fault", with the last of what was said, and the --read that may be missing.
[[noreturn]] void refuse(const Rig& rig, const Trace& trace, const std::string& what, std::string_view said);

}  // namespace robust::inject
