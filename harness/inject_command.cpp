// FIST's sweep and FTAPE's bit flips: runs a command with a fault, and makes sure of whatever differs.
#include <fmt/core.h>

#include <atomic>
#include <mutex>
#include <utility>

#include "classifiers/fault_message.h"
#include "classifiers/program_verdict.h"
#include "harness/inject_experiment.h"

namespace robust::inject {
namespace {

using std::chrono::milliseconds;

Patience patience_for(std::chrono::microseconds usual) {
  const milliseconds time = milliseconds(100) + 10 * std::chrono::duration_cast<milliseconds>(usual);
  return {time, time};
}

class CommandExperiment : public Experiment {
 public:
  CommandExperiment(const Rig& rig, Worker& worker, const Conditions& conditions, bool may_fork)
      : rig_(rig), status_(conditions.status), ample_{conditions.timeout, conditions.timeout} {
    Reply first = worker.run({.patience = ample_, .records = true, .records_points = true});
    require_success(first);
    std::optional<CheckRun> untouched;
    if (rig.setup().check) untouched = worker.run({.patience = ample_, .only_checks = true}).run.check;
    std::string words = rig.subject().check;
    for (const std::string& word : rig.subject().command) words += ' ' + word;
    reference_.emplace(first.run, first.trace.history, conditions.ignored, words, untouched);

    Reply second = run_again(worker, first, may_fork);
    require_success(second);
    reference_->learn(second.run);
    quick_ = patience_for(std::min(first.took, second.took));
    ample_ = {std::max(ample_.cpu, 2 * quick_.cpu), std::max(ample_.idle, 2 * quick_.idle)};
    trace = std::move(first.trace);
    second_history = std::move(second.trace.history);
  }

  std::vector<std::string> unstable() const override {
    const std::scoped_lock lock(mutex_);
    return reference_->unstable();
  }

 protected:
  // What has changed since the first runs, such as the time of day, shows here too.
  void run_without_fault(Worker& worker) {
    const Reply calm = worker.run({.patience = ample_});
    require_success(calm);
    const std::scoped_lock lock(mutex_);
    reference_->learn(calm.run);
  }

  void require_success(const Reply& reply) const {
    if (!reply.error.empty()) throw std::runtime_error(reply.error);
    const ProgramRun& run = reply.run.program;
    const auto fail = [&](const std::string& how) {
      refuse(rig_, reply.trace, "the command " + how, run.errors);
    };
    if (run.end == ProgramEnd::signalled) fail("dies of " + signal_name(run.status));
    if (run.end != ProgramEnd::exited)
      fail(fmt::format("does not end within --timeout ({} ms)", ample_.cpu.count()));
    if (std::cmp_not_equal(run.status, status_)) fail(fmt::format("exits {}", run.status));
    if (reply.run.check && !reply.run.check->succeeded)
      refuse(rig_, {}, "the check fails", reply.run.check->says);
  }

  const Rig& rig_;
  std::uint64_t status_;
  Patience quick_;  // A run that takes longer is given `ample_` before it counts as hung.
  Patience ample_;
  mutable std::mutex mutex_;
  std::optional<FaultReference> reference_;

 private:
  // The second run starts the fork server, and is its trial too. If it differs from the first, either the
  // fork or the command is the cause, and a few plain runs tell which.
  Reply run_again(Worker& worker, const Reply& first, bool may_fork) const {
    constexpr int most_plain_runs = 4;
    const Request plain{.patience = ample_, .records = true};
    if (!may_fork) return worker.run(plain);
    const auto is_alike = [&](const Reply& reply) {
      return reply.error.empty() && classify_fault(*reference_, reply.run, {}).outcome == "masked";
    };
    Reply reply = worker.run({.patience = patience_for(first.took), .records = true, .may_fork = true});
    if (is_alike(reply)) {
      worker.forks_soundly = reply.forked;
      return reply;
    }
    for (int runs = 1;; ++runs) {
      reply = worker.run(plain);
      if (runs == most_plain_runs || !is_alike(reply)) return reply;
    }
  }
};

class Sweep : public CommandExperiment {
 public:
  using CommandExperiment::CommandExperiment;

  Judged try_case(Worker& worker, const FaultCase& one, bool may_fork) override {
    Request request{one.injection, quick_};
    request.may_fork = may_fork && forks_soundly(worker);
    Reply reply = worker.run(request);
    if (!reply.reached) reply = worker.run({one.injection, ample_});
    if (!reply.reached) return {not_reached};
    const FaultVerdict verdict = classify(reply, one);
    if (!is_failure(verdict.graded)) return {verdict};
    if (interrupts(one.injection.fault.effect) && signal_alone_does_it(worker, one))
      return {{Class::pass, "signal_obeyed"}};

    const std::pair key(one.site, verdict.graded);
    const std::optional<Judged> earlier = confirmed(key);
    if (earlier && verdict.graded == Class::restart) return *earlier;  // Each would cost the whole timeout.
    // A site's first failure is held to more, lest an output that varies only now and then be blamed on it.
    const bool by_comparison = verdict.graded != Class::restart && verdict.graded != Class::abort;
    Judged judged = confirm(worker, one, std::move(reply), by_comparison && !earlier ? first_repeats : 1);
    const std::scoped_lock lock(mutex_);
    if (judged.verdict.graded == verdict.graded) confirmed_.try_emplace(key, judged);
    return judged;
  }

 private:
  using Key = std::pair<std::uint64_t, Class>;
  static constexpr int first_repeats = 3;

  FaultVerdict classify(const Reply& reply, const FaultCase& one) const {
    const std::scoped_lock lock(mutex_);
    FaultVerdict verdict = classify_fault(*reference_, reply.run, one.injection.fault);
    const auto says_denied = [&] {
      return names_error(unusual_lines(reply.run.program.errors, reference_->run().program.errors),
                         sandbox_denial);
    };
    if (is_failure(verdict.graded) && says_denied())
      return {Class::not_run, "the sandbox denies a call that it then makes"};
    return verdict;
  }

  std::optional<Judged> confirmed(const Key& key) const {
    const std::scoped_lock lock(mutex_);
    const auto found = confirmed_.find(key);
    return found == confirmed_.end() ? std::nullopt : std::optional(found->second);
  }

  bool behaves_as_usual(const Reply& reply) const {
    const FaultVerdict verdict = classify(reply, {});
    return verdict.outcome == "masked" || verdict.outcome == "unstable";
  }

  bool forks_soundly(Worker& worker) const {
    if (!worker.forks_soundly) {
      const Reply trial = worker.run({.patience = quick_, .may_fork = true});
      worker.forks_soundly = trial.forked && behaves_as_usual(trial);
    }
    return *worker.forks_soundly;
  }

  bool signal_alone_does_it(Worker& worker, const FaultCase& one) const {
    Request request{one.injection, quick_};
    request.injection->signal_only = true;
    return !behaves_as_usual(worker.run(request));
  }

  // One fault-free run is enough to show that the command does not crash by itself. What they show of its
  // outputs holds for every site, so after the first few, only a case's last repeat is followed by one.
  bool needs_fault_free_run(Class graded, bool another_repeat_follows) {
    if (graded == Class::abort) return !has_crashed_.exchange(true);
    if (graded == Class::restart || !is_failure(graded)) return false;
    return fault_free_runs_ < first_repeats || !another_repeat_follows;
  }

  // A failure stands once fresh processes have repeated it, with fault-free runs in between.
  Judged confirm(Worker& worker, const FaultCase& one, Reply earlier, int repeats) {
    ProgramStack stack;
    for (bool may_differ = true; repeats > 0; may_differ = false) {
      Reply again =
          worker.run({.injection = one.injection, .patience = ample_, .wants_stack = stack.empty()});
      if (!again.reached) return {not_reached};
      if (stack.empty()) stack = again.stack;
      const FaultVerdict seen = classify(again, one);
      if (needs_fault_free_run(seen.graded, repeats > 1 && agree(seen, classify(earlier, one)))) {
        run_without_fault(worker);
        ++fault_free_runs_;
      }
      const FaultVerdict verdict = classify(again, one);
      if (!is_failure(verdict.graded)) return {verdict};
      // The first run may have been a fork, or short of time, so it alone may differ.
      if (agree(verdict, classify(earlier, one))) {
        --repeats;
      } else if (!may_differ) {
        return {{Class::pass, "unstable"}};
      }
      earlier = std::move(again);
    }
    return {classify(earlier, one), stack, earlier.run.program.crash, earlier.answered};
  }

  std::map<Key, Judged> confirmed_;
  std::atomic<bool> has_crashed_ = false;
  std::atomic<std::int64_t> fault_free_runs_ = 0;
};

class Flips : public CommandExperiment {
 public:
  using CommandExperiment::CommandExperiment;

  Judged try_case(Worker& worker, const FaultCase& one, bool /*may_fork*/) override {
    Request request{one.injection, {2 * quick_.cpu, quick_.idle}};
    Reply reply = worker.run(request);
    // The program ended before the moment came, or the read was at the end of its file.
    while (reply.flipped.empty() && reply.error.empty()) {
      Injection& injection = *request.injection;
      if (injection.steps == 0 && injection.occurrence == 1)
        return {{Class::not_run, "there was nothing to flip"}};
      injection.occurrence -= injection.steps == 0 ? 1 : 0;
      injection.steps /= 2;
      reply = worker.run(request);
    }
    if (classify(reply).graded == Class::silent) run_without_fault(worker);
    FaultVerdict verdict = classify(reply);
    if (!reply.flipped.empty()) verdict.detail += fmt::format(" (after {})", reply.flipped);
    return {verdict};
  }

  std::vector<std::string> outcomes() const override {
    return {"masked", "detected", "crashed", "hung", "corrupted"};
  }

 private:
  FaultVerdict classify(const Reply& reply) const {
    const std::scoped_lock lock(mutex_);
    return classify_flip(*reference_, reply.run);
  }
};

}  // namespace

void refuse(const Rig& rig, const Trace& trace, const std::string& what, std::string_view said) {
  std::string message = what + " without any fault";
  const std::string_view trimmed = said.substr(0, said.find_last_not_of('\n') + 1);
  if (!trimmed.empty()) message += ": " + quoted_line(trimmed.substr(trimmed.rfind('\n') + 1));
  const std::string hidden = rig.hidden_path(trace, said);
  if (!hidden.empty())
    message += fmt::format("; it sought {0}, which the sandbox hides (--read {0} shows it)", hidden);
  throw std::runtime_error(message);
}

std::unique_ptr<Experiment> sweep_experiment(const Rig& rig, Worker& worker, const Conditions& conditions) {
  return std::make_unique<Sweep>(rig, worker, conditions, true);
}

std::unique_ptr<Experiment> flip_experiment(const Rig& rig, Worker& worker, const Conditions& conditions) {
  return std::make_unique<Flips>(rig, worker, conditions, false);
}

}  // namespace robust::inject
