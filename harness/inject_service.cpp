// DTS's service test: runs a scenario with a fault in its server.
#include <fmt/core.h>

#include "harness/inject_experiment.h"

namespace robust::inject {
namespace {

class ServiceTest : public Experiment {
 public:
  ServiceTest(const Rig& rig, Worker& worker, const Conditions& conditions) {
    const auto idle = rig.subject().scenario->patience;
    const Patience ample{conditions.timeout, std::max(idle, conditions.timeout / 5)};
    Reply first =
        run_without_fault(rig, worker, {.patience = ample, .records = true, .records_points = true});
    Reply second = run_without_fault(rig, worker, {.patience = ample, .records = true});
    if (first.attempts.back().answer == second.attempts.back().answer) answer_ = first.attempts.back().answer;
    patience_ = {idle + 5 * std::chrono::duration_cast<std::chrono::milliseconds>(second.took), idle};
    usual_.server = second.run.program;
    trace = std::move(first.trace);
    trace.of_service = true;
    second_history = std::move(second.trace.history);
  }

  Judged try_case(Worker& worker, const FaultCase& one, bool /*may_fork*/) override {
    Request request{.injection = one.injection, .patience = patience_, .answer = answer_};
    Reply reply = worker.run(request);
    if (!reply.reached) reply = worker.run(request);
    if (!reply.reached) return {not_reached};
    FaultVerdict verdict = classify(reply, one);
    if (!is_failure(verdict.graded) || !verdict.excuse.empty()) return {verdict, {}, reply.run.program.crash};

    // A defect must come again, with more time, and must not come of the signal alone.
    request.patience = {3 * patience_.cpu, 3 * patience_.idle};
    request.wants_stack = true;
    reply = worker.run(request);
    if (!reply.reached) return {not_reached};
    const FaultVerdict again = classify(reply, one);
    if (is_failure(again.graded) && !agree(verdict, again))
      return {{Class::not_run, "the outcome varies from run to run"}};
    request.injection->signal_only = true;
    if (is_failure(again.graded) && interrupts(one.injection.fault.effect) &&
        agree(again, classify(worker.run(request), one))) {
      return {{Class::pass, again.outcome}};
    }
    return {again, reply.stack, reply.run.program.crash};
  }

  std::vector<std::string> unstable() const override {
    return answer_ ? std::vector<std::string>{} : std::vector<std::string>{"the client's stdout"};
  }

  std::vector<std::string> outcomes() const override {
    return {service_outcomes.begin(), service_outcomes.end()};
  }

 private:
  static Reply run_without_fault(const Rig& rig, Worker& worker, const Request& request) {
    Reply reply = worker.run(request);
    if (!reply.error.empty()) throw std::runtime_error(reply.error);
    if (reply.attempts.empty())
      refuse(rig, reply.trace, "the server does not become ready", reply.run.program.errors);
    if (!reply.attempts.front().succeeded)
      refuse(rig, reply.trace, "the client fails", reply.attempts.front().says);
    return reply;
  }

  FaultVerdict classify(const Reply& reply, const FaultCase& one) const {
    ServiceRun run{reply.run.program, reply.attempts};
    // Some run times take signals such as SIGSEGV in their stride.
    if (usual_.server.crash && run.server.crash && run.server.crash->caught) run.server.crash.reset();
    return classify_service(answer_, run, one.injection.fault);
  }

  std::optional<FileContent> answer_;
  ServiceRun usual_;
  Patience patience_;
};

}  // namespace

std::unique_ptr<Experiment> service_experiment(const Rig& rig, Worker& worker, const Conditions& conditions) {
  return std::make_unique<ServiceTest>(rig, worker, conditions);
}

}  // namespace robust::inject
