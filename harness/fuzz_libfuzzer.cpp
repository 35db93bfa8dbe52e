#include "harness/fuzz_libfuzzer.h"

#include <fmt/core.h>

#include "harness/fuzz_finding.h"
#include "injectors/calls/diagnostics.h"
#include "injectors/fuzz/target_slice.h"

namespace robust {
namespace {

using namespace std::chrono_literals;

void keep(Bench& bench, const Input& input, bool is_seed) {
  if (!bench.subject.corpus.add(input, {}, is_seed)) return;
  bench.subject.libfuzzer->corpus.add(input.bytes);
  bench.ledger.keep_in_corpus(input);
}

// A suspect of a hang waits for the schedule to give it time.
void take_failure(Bench& bench, const Input& input, std::uint64_t signature) {
  bench.subject.libfuzzer->corpus.remove(input.bytes);
  std::unique_lock lock(bench.subject.guard);
  const std::string known = bench.subject.casebook.signatures[signature].broken;
  lock.unlock();
  if (signature != 0 && enter_repeat(bench, {}, known, "")) return;
  const Observed seen = run_plainly(bench, input, timeout_of(bench.subject, bench.settings, 0, false) + 1s);
  if (seen.run.crash || seen.run.end == ProgramEnd::exited || seen.run.end == ProgramEnd::signalled) {
    const std::string broken = conclude(bench, {input}, seen).broken;
    lock.lock();
    bench.subject.casebook.signatures[signature].broken = broken;
  } else {
    triage(bench, input, seen);
  }
}

}  // namespace

bool give_to_libfuzzer(Bench& bench) {
  const std::optional<GivenInput> given = next_given(bench.subject.given, bench.subject.guard);
  if (!given) return false;
  const bool is_listed = !given->name.parameter.empty();
  if ((!is_listed || examine(bench, *given) == Class::pass) && bench.settings.searches)
    keep(bench, given->input, is_listed);
  return true;
}

void search_with_libfuzzer(Bench& bench, Rota& rota, size_t subject_number) {
  FuzzSubject& subject = bench.subject;
  LibFuzzerSearch& search = *subject.libfuzzer;
  const std::uint64_t claimed = rota.claim_part(subject_number, search.claimed);
  if (claimed == 0) return;
  std::unique_lock lock(subject.guard);
  const TargetSlice slice{.time = rota.long_slice(subject.searched, 2s),
                          .most_time = rota.most_for_slice(),
                          .timeout = bench.settings.timeout,
                          .most_runs = claimed,
                          .seed = rota.next_seed()};
  lock.unlock();
  const Stopwatch stopwatch;
  const TargetHarvest harvest =
      run_target(subject.stage, search.target, search.corpus, slice, bench.campaign.stop_token());
  lock.lock();
  subject.searched += stopwatch.elapsed();
  search.edges = std::max(search.edges.load(), harvest.edges);
  lock.unlock();
  const auto* exited = harvest.ending ? std::get_if<Exited>(&*harvest.ending) : nullptr;
  if (exited != nullptr && harvest.runs == 0 && harvest.failures.empty()) {
    throw std::runtime_error(
        fmt::format("libFuzzer cannot search {}: {}", subject.name(), first_complaint(harvest.said)));
  }
  const std::uint64_t runs = std::max<std::uint64_t>(harvest.runs, harvest.failures.size());
  search.claimed += runs - claimed;
  subject.runs += runs;
  bench.ledger.count_passes(runs - harvest.failures.size());
  for (const std::string& input : harvest.corpus) keep(bench, {input}, false);
  for (const std::string& input : harvest.failures) take_failure(bench, {input}, harvest.signature);
  // libFuzzer starts with the empty input, and so can never get past it.
  if (std::ranges::count(harvest.failures, "") > 0 && runs <= 1 && subject.runs == runs)
    bench.campaign.say(subject.name() + " fails on the empty input, which keeps libFuzzer from searching");
}

}  // namespace robust
