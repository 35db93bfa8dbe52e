#include "harness/fuzz_calls.h"

#include <fmt/core.h>

#include "classifiers/entry_finding.h"
#include "reports/wording.h"
#include "typevalues/made_value.h"

namespace robust {
namespace {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

constexpr Seconds shrinking_time = 6s;

// Long enough for most slow calls to end.
milliseconds screening_time(const FuzzSettings& settings) {
  return std::min(10 * call_timeout(settings), settings.hang_after);
}

size_t size_of(const EntryCall& call) { return EntryForm::input_of(call).size(); }

Input stored_example(const Contract& contract, const Examined& examined) {
  Input stored{contract.name(), {{}}};
  for (const SurveyedValue& value : examined.values) stored.options.front().push_back(value.name);
  return stored;
}

std::vector<EntryValue> values_in(const EntryForm& form, const EntryCall& call, const Examined& examined) {
  constexpr size_t longest_name = 160;
  const EntryCall usual = form.usual_call();
  std::vector<EntryValue> values;
  values.reserve(call.size());
  for (size_t i = 0; i < call.size(); ++i) {
    values.push_back({form.contract().parameters[i].name, shortened(examined.values[i].name, longest_name),
                      call[i].pick != PICK_MADE && call[i] == usual[i]});
  }
  return values;
}

}  // namespace

milliseconds call_timeout(const FuzzSettings& settings) {
  return settings.timeout > 0ms ? settings.timeout : 30ms;
}

std::optional<EntryCall> example_in(const EntryForm& form, const Input& stored) {
  if (stored.options.empty() || stored.bytes != form.contract().name()) return std::nullopt;
  return form.call_named(stored.options.front());
}

CallTriage::CallTriage(CallCampaign& shared, const EntryForm& form, CallCasebook& casebook,
                       Examiner& examiner, Ledger& ledger)
    : shared_(shared),
      form_(form),
      casebook_(casebook),
      examiner_(examiner),
      ledger_(ledger),
      judge_(form.contract(), shared.constants) {}

CallTriage::Graded CallTriage::grade(const EntryCall& call, milliseconds timeout) {
  Graded graded{call, examiner_.observe(form_, call, timeout), {.graded = Class::not_run}};
  // The stop kills the runner, which is not the function's doing.
  if (shared_.campaign.stopping()) throw std::runtime_error("stopped");
  graded.outcome = graded.examined.unusable;
  if (!graded.outcome.empty()) return graded;
  graded.verdict = entry_verdict(judge_, graded.examined.seen());
  graded.outcome = judge_.outcome(graded.examined.seen());
  if (graded.verdict.expected != Expected::undefined) return graded;
  graded.verdict = {Expected::undefined, Class::not_run};
  graded.outcome = "the contract leaves the call undefined";
  return graded;
}

void CallTriage::name(Graded& failed) {
  const Observation& seen = failed.examined.seen();
  ProgramRun traced;
  if (is_worth_tracing(failed.verdict)) {
    const bool hangs = failed.verdict.graded == Class::restart;
    traced = examiner_.trace(form_, failed.call,
                             hangs ? screening_time(shared_.settings) : shared_.settings.hang_after);
  }
  failed.overflowed = traced.crash && traced.crash->stack_overflow;
  failed.finding = entry_finding(judge_, failed.verdict, seen, shared_.loaded.site_of(seen.instruction),
                                 traced, values_in(form_, failed.call, failed.examined));
}

// Ordinary values first, and then less of each made one.
EntryCall CallTriage::shrunk(EntryCall call, const std::function<bool(const EntryCall&)>& fails) {
  const Stopwatch stopwatch;
  const EntryCall usual = form_.usual_call();
  const auto attempt = [&](size_t parameter, EntryArgument argument) {
    if (stopwatch.elapsed() > shrinking_time) return Trial::no_more;
    EntryCall simpler = call;
    simpler[parameter] = std::move(argument);
    if (!fails(simpler)) return Trial::fails;
    call = std::move(simpler);
    return Trial::holds;
  };
  for (size_t i = 0; i < call.size(); ++i) {
    if (call[i] != usual[i] && usual[i].pick != PICK_MADE) attempt(i, usual[i]);
  }
  for (size_t i = 0; i < call.size(); ++i) {
    const std::optional<RandomValues>& recipe = form_.contract().parameters[i].type->random;
    if (call[i].pick != PICK_MADE || !recipe) continue;
    simplest(*recipe, call[i].data, [&](const std::string& data) { return attempt(i, {PICK_MADE, data}); });
  }
  return call;
}

CallTriage::Graded CallTriage::least(Graded failed) {
  const std::uint64_t instruction = failed.examined.seen().instruction;
  std::vector<EntryCall> steps;
  shrunk(failed.call, [&](const EntryCall& simpler) {
    Graded again = grade(simpler, screening_time(shared_.settings));
    if (again.verdict != failed.verdict) return false;
    // The same instruction spares the trace.
    if (instruction == 0 || again.examined.seen().instruction != instruction) {
      name(again);
      if (again.finding.id != failed.finding.id) return false;
    }
    steps.push_back(simpler);
    return true;
  });
  // An input that only just overflows the stack would not do so for whoever tries it next.
  const size_t smallest = steps.empty() ? 0 : size_of(steps.back());
  while (failed.overflowed && smallest > 256 && !steps.empty() && size_of(steps.back()) < smallest * 5 / 4)
    steps.pop_back();
  for (; !steps.empty(); steps.resize(steps.size() / 2)) {
    Graded again = grade(steps.back(), shared_.settings.hang_after);
    if (again.verdict == failed.verdict) name(again);
    if (again.finding.id == failed.finding.id) return again;
  }
  return failed;
}

// The call is cut down first, so that the full time is spent on what the reproducer will hold. One that is
// merely slow then ends.
CallTriage::Graded CallTriage::confirmed_hang(const EntryCall& call, bool is_given) {
  shared_.campaign.status(form_.contract().name() + ": confirming a hang");
  const EntryCall least_call = shrunk(call, [this](const EntryCall& simpler) {
    return grade(simpler, 2 * call_timeout(shared_.settings)).verdict.graded == Class::restart;
  });
  Graded graded = grade(least_call, shared_.settings.hang_after);
  if (is_failure(graded.verdict.graded) || !is_given || least_call == call) return graded;
  return grade(call, shared_.settings.hang_after);
}

Finding CallTriage::with_reproducer(const Graded& failed) {
  std::vector<const Choice*> values;
  values.reserve(failed.examined.values.size());
  for (const SurveyedValue& value : failed.examined.values) values.push_back(&value.choice);
  Finding finding = failed.finding;
  finding.reproducer =
      shared_.reproducers.files(finding, {judge_, failed.verdict, failed.examined.seen(), values});
  ledger_.keep_example(finding, finding.id, stored_example(form_.contract(), failed.examined));
  return finding;
}

// A failure has been named.
void CallTriage::enter(Graded graded, const CaseName& listed, std::uint64_t count) {
  const Class verdict = graded.verdict.graded;
  if (!is_failure(verdict)) return ledger_.enter(listed, verdict, graded.outcome);
  std::unique_lock lock(shared_.guard);
  const auto [entry, is_new] = shared_.findings.try_emplace(graded.finding.id, graded.finding);
  const Finding known = entry->second;
  if (verdict == Class::restart) casebook_.hang = known.id;
  lock.unlock();
  if (count > 1) ledger_.count_repeats(known, count - 1);
  if (!is_new) return ledger_.enter(listed, verdict, graded.outcome, &known);
  // It is stored before it is shrunk, so that an interruption loses nothing.
  const Finding first = with_reproducer(graded);
  ledger_.enter(listed_name(listed, {EntryForm::input_of(graded.call)}), verdict, graded.outcome, &first);
  if (verdict != Class::restart) {
    graded = least(std::move(graded));
    ledger_.amend(with_reproducer(graded));
  }
  shared_.campaign.say(
      fmt::format("{}: {}: {}", known.target, graded.finding.detail, shortened(graded.finding.example, 100)));
}

// Waiting takes at most a third of a form's time, after the first suspect.
bool CallTriage::may_wait_for_hang() {
  const std::lock_guard lock(shared_.guard);
  return casebook_.hang.empty() && casebook_.waited <= casebook_.searched / 2;
}

void CallTriage::take(const CallKind& kind) {
  Observation seen = kind.seen;
  // The search keeps no results for the harness's references.
  seen.holds &= ~clauses_of(form_.contract(), Clause::Kind::reference);
  const Class lead = entry_verdict(judge_, seen).graded;
  if (lead == Class::pass) return ledger_.count_passes(kind.count);
  if (!is_failure(lead)) return ledger_.enter({}, lead, judge_.outcome(seen));
  std::unique_lock lock(shared_.guard);
  if (const auto known = casebook_.signatures.find(kind.signature); known != casebook_.signatures.end())
    return ledger_.count_repeats(shared_.findings.at(known->second), kind.count);
  lock.unlock();
  const char* passed_over = "it timed out, and there was no time to confirm that";
  if (lead == Class::restart && !may_wait_for_hang()) return ledger_.enter({}, Class::not_run, passed_over);

  const Stopwatch stopwatch;
  Graded graded = grade(kind.example, screening_time(shared_.settings));
  if (graded.verdict.graded == Class::restart) {
    if (!may_wait_for_hang()) return ledger_.enter({}, Class::not_run, passed_over);
    graded = confirmed_hang(kind.example, false);
  }
  const bool is_confirmed = is_failure(graded.verdict.graded);
  if (is_confirmed) name(graded);
  // Calls that timed out may be merely slow, whatever their example is.
  const bool stands_for_all = graded.verdict.graded == lead && lead != Class::restart;
  const std::string id = graded.finding.id;
  lock.lock();
  if (lead == Class::restart) casebook_.waited += stopwatch.elapsed();
  lock.unlock();
  enter(std::move(graded), {}, stands_for_all ? kind.count : 1);
  lock.lock();
  if (stands_for_all) casebook_.signatures[kind.signature] = id;
}

Class CallTriage::examine(const EntryCall& call, const CaseName& listed) {
  Graded graded = grade(call, screening_time(shared_.settings));
  if (graded.verdict.graded == Class::restart) graded = confirmed_hang(call, true);
  const Class verdict = graded.verdict.graded;
  if (is_failure(verdict)) name(graded);
  enter(std::move(graded), listed, 1);
  return verdict;
}

}  // namespace robust
