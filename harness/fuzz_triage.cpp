#include "harness/fuzz_triage.h"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

#include "harness/fuzz_finding.h"

namespace robust {
namespace {

using namespace std::chrono_literals;

// Memory that a run fills is the program's fault only if the input is small beside it.
constexpr std::uint64_t least_growth = 1000;

constexpr const char* passed_over = "it timed out, and likelier hangs were looked at in its place";

// Long enough for most slow runs to end, and for a loop to be past its way in.
Seconds screening_time(const Bench& bench, const Input& input) {
  const Seconds timeout = timeout_of(bench.subject, bench.settings, input.bytes.size(), false);
  return std::min<Seconds>(std::max<Seconds>(3 * timeout, 300ms), bench.settings.hang_after);
}

ProgramVerdict verdict_on(const Bench& bench, const Input& input, const Observed& seen) {
  if (seen.run.end == ProgramEnd::out_of_memory && !seen.run.crash &&
      input.bytes.size() > bench.subject.stage.memory / least_growth) {
    return {Class::not_run, "the input is too large for --memory"};
  }
  return classify_program(seen.run, orders_in(bench.subject, input));
}

// Enters the case if the site at which it was sampled is known to be a loop.
bool enter_known_loop(Bench& bench, const CaseName& name, const ProgramVerdict& sampled) {
  std::unique_lock lock(bench.subject.guard);
  const auto& loops = bench.subject.casebook.loops;
  const std::string broken = loops.contains(sampled.broken) ? loops.at(sampled.broken) : sampled.broken;
  lock.unlock();
  return enter_repeat(bench, name, broken, sampled.outcome);
}

// Whether the time that a part of an input took to end explains why the whole may not end in time. An input
// of the search's own making is often so long that even quadratic time says little.
bool is_merely_slow(const Bench& bench, const GivenInput& whole, const Input& part, const Observed& seen) {
  const double ratio =
      static_cast<double>(whole.input.bytes.size()) / static_cast<double>(part.bytes.size() + 1);
  const double growth = whole.name.parameter.empty() ? ratio * ratio : ratio;
  return part.bytes.size() > (whole.name.parameter.empty() ? 32 : 1024) &&
         Seconds(seen.cpu) * growth > bench.settings.hang_after;
}

// The input is cut down first, so that the full time is spent once, on what the reproducer will hold.
ProgramVerdict confirm(Bench& bench, GivenInput given, const std::string& site) {
  Input least = shrunk_loop(bench, given.input);
  Observed seen = run_plainly(bench, least, bench.settings.hang_after);
  if (seen.still_runs() || least == given.input) {
    given.input = std::move(least);
  } else if (!seen.run.crash && is_merely_slow(bench, given, least, seen)) {
    bench.ledger.enter(given.name, Class::pass, "slow");
    return {};
  } else {
    seen = run_plainly(bench, given.input, bench.settings.hang_after);
  }
  ProgramVerdict verdict = conclude(bench, given, seen);
  const std::lock_guard lock(bench.subject.guard);
  if (verdict.graded == Class::restart) bench.subject.casebook.loops[site] = verdict.broken;
  return verdict;
}

// A crash that a fresh process does not show was the doing of the fork or of the breakpoints.
void note_false_crash(FuzzSubject& subject) {
  const std::lock_guard lock(subject.guard);
  const std::uint64_t count = ++subject.casebook.false_crashes;
  if (count < 100 + subject.runs / 4 || subject.shortcut + 1 == shortcuts.size()) return;
  ++subject.shortcut;
  subject.casebook.false_crashes = 0;
}

void triage_crash(Bench& bench, const Input& input, const Observed& seen, bool reached_new_code) {
  constexpr size_t most_signatures = 20'000;
  Casebook& casebook = bench.subject.casebook;
  std::unique_lock lock(bench.subject.guard);
  if (casebook.signatures.size() > most_signatures) casebook.signatures.clear();
  const Casebook::Signature known = casebook.signatures[seen.signature];
  ++casebook.signatures[seen.signature].count;
  lock.unlock();
  // A signature is trusted more the longer it has meant one thing.
  const bool is_due = known.count == 0 || (known.count > 2 && std::has_single_bit(known.count)) ||
                      (known.is_ambiguous && known.count % 16 == 0);
  if (!reached_new_code && !is_due) {
    if (enter_repeat(bench, {}, known.broken, "")) return;
    if (seen.run.crash->sender != ProgramCrash::Sender::kill) note_false_crash(bench.subject);
    return bench.ledger.count_passes(1);
  }
  const Observed plain = run_plainly(bench, input, 2 * seen.cpu + screening_time(bench, input));
  std::string broken;
  if (plain.still_runs()) {
    bench.ledger.count_passes(1);
  } else {
    broken = conclude(bench, {input}, plain).broken;
  }
  lock.lock();
  Casebook::Signature& signature = casebook.signatures[seen.signature];
  signature.is_ambiguous |= known.count > 0 && signature.broken != broken;
  signature.broken = broken;
}

// Best first: a deadlock is quick to confirm, and the less input a run needs to time out, the likelier it
// loops.
auto promise_of(const Casebook::Suspect& suspect) {
  return std::tuple(suspect.end != ProgramEnd::deadlocked, suspect.input.bytes.size() > 4096,
                    !suspect.reached_new_code, suspect.input.bytes.size());
}

void add_suspect(Bench& bench, Casebook::Suspect suspect) {
  constexpr size_t most_suspects = 16;
  constexpr size_t largest_suspect = 4 << 20;
  if (suspect.input.bytes.size() > largest_suspect)
    return bench.ledger.enter({}, Class::not_run, passed_over);
  std::unique_lock lock(bench.subject.guard);
  std::vector<Casebook::Suspect>& suspects = bench.subject.casebook.suspects;
  suspects.insert(std::ranges::upper_bound(suspects, promise_of(suspect), {}, promise_of),
                  std::move(suspect));
  if (suspects.size() <= most_suspects) return;
  suspects.pop_back();
  lock.unlock();
  bench.ledger.enter({}, Class::not_run, passed_over);
}

void add_candidate(Bench& bench, const std::string& site, const Input& input) {
  constexpr size_t most_candidates = 16;
  std::unique_lock lock(bench.subject.guard);
  auto& candidates = bench.subject.casebook.candidates;
  const auto rival = candidates.find(site);
  if (rival == candidates.end() && candidates.size() < most_candidates) {
    candidates[site] = input;
    return;
  }
  if (rival != candidates.end() && input.bytes.size() < rival->second.bytes.size()) rival->second = input;
  lock.unlock();
  bench.ledger.enter({}, Class::not_run, passed_over);
}

}  // namespace

// A failure must happen twice, or its reproducer would be no use.
ProgramVerdict conclude(Bench& bench, const GivenInput& given, const Observed& seen) {
  ProgramVerdict verdict = verdict_on(bench, given.input, seen);
  if (is_failure(verdict.graded) && enter_repeat(bench, given.name, verdict.broken, verdict.outcome))
    return verdict;
  if (is_failure(verdict.graded) && !seen.still_runs()) {
    const bool is_deadlock = verdict.graded == Class::restart;
    const Observed again = run_plainly(bench, given.input, 3 * seen.cpu + 1s, is_deadlock ? RUN_TRACED : 0);
    const ProgramVerdict second = verdict_on(bench, given.input, again);
    if (is_deadlock && second.graded == Class::pass) {
      verdict = second;  // It was waiting for a timer.
    } else if (second.graded != verdict.graded || again.still_runs()) {
      verdict = {Class::not_run, "it failed once, and did not when it was run again"};
    }
  }
  if (is_failure(verdict.graded)) {
    enter_failure(bench, given, verdict, seen);
  } else {
    bench.ledger.enter(given.name, verdict.graded, verdict.outcome);
  }
  return verdict;
}

void triage(Bench& bench, const Input& input, const Observed& seen) {
  const bool reached_new_code = bench.subject.coverage.note_failure(seen.blocks);
  if (seen.run.end == ProgramEnd::lost)
    return bench.ledger.enter({}, Class::not_run, classify_program(seen.run).outcome);
  if (seen.run.crash) return triage_crash(bench, input, seen, reached_new_code);
  if (orders_in(bench.subject, input).to_last) return bench.ledger.count_passes(1);
  add_suspect(bench, {input, seen.run.end, reached_new_code});
}

Class examine(Bench& bench, const GivenInput& given) {
  const Observed seen = run_plainly(bench, given.input, screening_time(bench, given.input));
  if (!seen.still_runs()) return conclude(bench, given, seen).graded;
  const ProgramVerdict sampled = classify_program(seen.run);
  if (enter_known_loop(bench, given.name, sampled)) return Class::restart;
  // What reads like an order to loop may have nothing to do with it, and then goes when the input shrinks.
  if (orders_in(bench.subject, given.input).to_last &&
      orders_in(bench.subject, shrunk_loop(bench, given.input)).to_last) {
    return conclude(bench, given, seen).graded;
  }
  return confirm(bench, given, sampled.broken).graded;
}

bool screen_suspect(Bench& bench) {
  Casebook& casebook = bench.subject.casebook;
  std::unique_lock lock(bench.subject.guard);
  if (casebook.suspects.empty()) return false;
  const Input input = std::move(casebook.suspects.front().input);
  casebook.suspects.erase(casebook.suspects.begin());
  ++casebook.screenings;
  lock.unlock();
  const Stopwatch stopwatch;
  const Observed seen = run_plainly(bench, input, screening_time(bench, input));
  const Seconds elapsed = stopwatch.elapsed();
  if (!seen.still_runs()) {
    conclude(bench, {input}, seen);
  } else if (const ProgramVerdict sampled = classify_program(seen.run);
             !enter_known_loop(bench, {}, sampled)) {
    add_candidate(bench, sampled.broken, input);
  }
  lock.lock();
  casebook.screening += elapsed;
  return true;
}

bool confirm_candidate(Bench& bench) {
  Casebook& casebook = bench.subject.casebook;
  std::unique_lock lock(bench.subject.guard);
  const auto best = std::ranges::min_element(casebook.candidates, {}, [&](const auto& candidate) {
    return std::pair(casebook.trials[candidate.first], candidate.second.bytes.size());
  });
  if (best == casebook.candidates.end()) return false;
  const auto [site, input] = *best;
  casebook.candidates.erase(best);
  ++casebook.trials[site];
  lock.unlock();
  if (enter_known_loop(bench, {}, {.outcome = "loop", .broken = site})) return true;
  lock.lock();
  ++casebook.confirmations;
  lock.unlock();
  bench.campaign.status(fmt::format("{}: confirming a hang", bench.subject.name()));
  confirm(bench, {input}, site);
  return true;
}

void abandon_candidates(Bench& bench) {
  Casebook& casebook = bench.subject.casebook;
  for (size_t left = std::exchange(casebook.suspects, {}).size(); left > 0; --left)
    bench.ledger.enter({}, Class::not_run, passed_over);
  for (const auto& [site, input] : std::exchange(casebook.candidates, {})) {
    if (enter_known_loop(bench, {}, {.outcome = "loop", .broken = site})) continue;
    bench.ledger.enter({"", "candidate", site}, Class::not_run,
                       "it may hang, but there was no time to confirm that");
  }
}

}  // namespace robust
