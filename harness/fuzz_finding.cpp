#include "harness/fuzz_finding.h"

#include <fmt/core.h>

#include "classifiers/program_orders.h"
#include "harness/data_folder.h"
#include "injectors/fuzz/reproducer.h"
#include "reports/wording.h"

namespace robust {
namespace {

using namespace std::chrono_literals;

constexpr Seconds shrinking_time = 4s;

// Shrinks for a bounded time. That is counted as the runs' CPU time, so a busy machine gets as far.
Input shrunk_while(const Input& input, const std::function<bool(const Input&, Seconds& spent)>& fails) {
  Seconds spent{0};
  unsigned misses = 0;
  return shrunk(input, [&](const Input& smaller) {
    // A long input of which no large piece can go is needed for its length.
    if (spent > shrinking_time || (misses > 24 && smaller.bytes.size() > 8192)) return Trial::no_more;
    spent += 2ms;
    misses = fails(smaller, spent) ? 0 : misses + 1;
    return misses == 0 ? Trial::holds : Trial::fails;
  });
}

Input minimised(Bench& bench, const Input& input, const ProgramVerdict& verdict, const Observed& seen) {
  const FuzzSubject& subject = bench.subject;
  RunLimits limits = limits_of(subject, 3 * seen.cpu + timeout_of(subject, bench.settings, 0, false),
                               subject.patience + 2 * seen.slept);
  const auto fails = [&](const Input& smaller, Seconds& spent) {
    const Observed again = bench.supervisor.run(smaller, limits, RUN_EXPLAINED);
    spent += again.cpu + again.slept;
    return classify_program(again.run, orders_in(subject, smaller)).broken == verdict.broken;
  };
  // An input that only just overflows the stack would not do so for whoever tries it next.
  const RunLimits usual = limits;
  if (seen.run.crash && seen.run.crash->stack_overflow) limits.stack += limits.stack / 8;
  std::vector<Input> steps{input};
  shrunk_while(input, [&](const Input& smaller, Seconds& spent) {
    if (!fails(smaller, spent)) return false;
    if (steps.size() > 1 && steps[steps.size() - 2].bytes.size() < smaller.bytes.size() * 3 / 2)
      steps.pop_back();
    steps.push_back(smaller);
    return true;
  });
  // Where a race is in play, the least input may fail only now and then.
  limits = usual;
  for (Seconds unused{0}; steps.size() > 1; steps.pop_back()) {
    int times = 0;
    while (times < 4 && fails(steps.back(), unused)) ++times;
    if (times == 4) break;
  }
  return steps.back();
}

Finding finding_of(const Bench& bench, const Input& input, const ProgramVerdict& verdict) {
  const FuzzSubject& subject = bench.subject;
  Finding finding{.id = finding_id(subject.name(), verdict.graded, verdict.broken),
                  .target = subject.name(),
                  .graded = verdict.graded,
                  .when = "it reaches " + verdict.site,
                  .detail = verdict.detail,
                  .site = verdict.site,
                  .excuse = verdict.excuse,
                  .example = short_form(subject.stage, input)};
  if (verdict.graded == Class::restart && !subject.is_catalogued)
    finding.excuse = excuse_for_hang(input.bytes);
  finding.defect = finding.excuse.empty();
  return finding;
}

Finding with_reproducer(const Bench& bench, const Input& input, const ProgramVerdict& verdict) {
  Finding finding = finding_of(bench, input, verdict);
  finding.reproducer =
      reproducer_of(bench.subject.stage, input, verdict, bench.settings.hang_after, data_folder());
  return finding;
}

}  // namespace

Orders orders_in(const FuzzSubject& subject, const Input& input) {
  std::string settings;
  for (const std::vector<std::string>& option : input.options) {
    for (const std::string& word : option) settings += word + "\n";
  }
  for (const std::string& variable : input.variables) settings += variable + "\n";
  return orders_in(subject.stage.utility.traits.obeys, input.bytes, settings);
}

Observed run_plainly(Bench& bench, const Input& input, Seconds cpu, unsigned more_flags) {
  // Typed input often leaves a program waiting with a timeout, which says nothing new after a moment.
  const auto patience =
      bench.subject.patience + (bench.subject.stage.utility.way == Way::terminal ? 200ms : 2s);
  return bench.supervisor.run(input, limits_of(bench.subject, cpu, patience), RUN_EXPLAINED | more_flags);
}

Input shrunk_loop(Bench& bench, const Input& input) {
  return shrunk_while(input, [&](const Input& smaller, Seconds& spent) {
    const Seconds cpu =
        std::min<Seconds>(4 * timeout_of(bench.subject, bench.settings, smaller.bytes.size(), false),
                          bench.settings.hang_after);
    const Observed seen =
        bench.supervisor.run(smaller, limits_of(bench.subject, cpu, bench.subject.patience), 0);
    spent += seen.cpu;
    return seen.still_runs();
  });
}

bool enter_repeat(Bench& bench, const CaseName& name, const std::string& broken, const std::string& outcome) {
  std::unique_lock lock(bench.subject.guard);
  const auto known = bench.subject.casebook.findings.find(broken);
  if (known == bench.subject.casebook.findings.end()) return false;
  const Finding finding = known->second;
  lock.unlock();
  bench.ledger.enter(name, finding.graded, outcome, &finding);
  return true;
}

void enter_failure(Bench& bench, const GivenInput& failing, const ProgramVerdict& verdict,
                   const Observed& seen) {
  FuzzSubject& subject = bench.subject;
  const Finding first = finding_of(bench, failing.input, verdict);
  std::unique_lock lock(subject.guard);
  const bool is_new = subject.casebook.findings.try_emplace(verdict.broken, first).second;
  lock.unlock();
  if (!is_new) {
    enter_repeat(bench, failing.name, verdict.broken, verdict.outcome);
    return;
  }
  // It is stored before it is minimised, so that an interruption loses nothing.
  Finding finding = with_reproducer(bench, failing.input, verdict);
  bench.ledger.keep_example(finding, verdict.broken, failing.input);
  bench.ledger.enter(listed_name(failing.name, failing.input), verdict.graded, verdict.outcome, &finding);
  if (seen.run.crash || seen.run.end == ProgramEnd::deadlocked) {
    const Input least = minimised(bench, failing.input, verdict, seen);
    finding = with_reproducer(bench, least, verdict);
    bench.ledger.keep_example(finding, verdict.broken, least);
    bench.ledger.amend(finding);
  }
  bench.campaign.say(fmt::format("{}: {} in {}: {}", subject.name(), verdict.outcome, verdict.site,
                                 shortened(finding.example, 100)));
}

}  // namespace robust
