#include "harness/sequence_worker.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <deque>
#include <numeric>

#include "classifiers/sequence_finding.h"
#include "injectors/calls/sequence_runner.h"
#include "injectors/calls/sequence_text.h"
#include "targets/machines/shrinking.h"
#include "typevalues/random.h"

namespace robust {
namespace {

// The first are few, so that a step that always hangs is soon left alone.
constexpr size_t first_sequences = 256;
constexpr size_t sequences_at_once = 2048;
constexpr unsigned quick_haste = 20;
constexpr unsigned shrinking_haste = 5;
// Each hang takes its time, and once a step has hung so often, more add nothing.
constexpr size_t most_hangs = 16;

struct Trial : SequenceObservation {
  CallVerdict verdict;
};

Sequence failing_part(const Sequence& sequence, const Trial& trial) {
  return {sequence.begin(), sequence.begin() + static_cast<std::ptrdiff_t>(trial.passed + 1)};
}

class SequenceWork {
 public:
  SequenceWork(const Machine& machine, std::vector<Sequence> sequences, Runner& runner, const CallRun& run)
      : machine_(machine),
        sequences_(std::move(sequences)),
        runner_(runner),
        run_(run),
        delivery_(machine, run.constants, run.survey, runner),
        start_judge_(machine.start.compiled, run.constants),
        hangs_(machine.steps.size()),
        exercised_(machine.steps.size()) {
    for (const Step& step : machine.steps) judges_.emplace_back(step.compiled, run.constants);
  }

  Batch finish(std::uint64_t number) {
    batch_ = {.number = number, .target = machine_.name, .clause_sets = {{}}};
    batch_.parameters.push_back({std::string(sequence_parameter)});
    for (const Sequence& sequence : sequences_)
      batch_.parameters[0].values.push_back(name_of(machine_, sequence));
    batch_.cases.resize(sequences_.size());
    batch_.picks.resize(sequences_.size());
    std::iota(batch_.picks.begin(), batch_.picks.end(), 0);
    const auto start = std::chrono::steady_clock::now();
    grade(batch_.picks, run_.isolation);
    const auto graded = std::chrono::steady_clock::now();
    std::vector<Cause> causes = causes_of_failures(run_.isolation);
    if (regrade_doubtful(causes)) causes = causes_of_failures(Isolation::fork);
    for (const Cause& cause : causes) record(cause);
    spdlog::debug("{}: {} sequences in {} ms; {} failed, and {} more runs in {} ms gave {} findings",
                  machine_.name, sequences_.size(), (graded - start) / std::chrono::milliseconds(1),
                  failures_.size(), runs_ - std::min(runs_, sequences_.size()),
                  (std::chrono::steady_clock::now() - graded) / std::chrono::milliseconds(1),
                  batch_.findings.size());
    return std::move(batch_);
  }

 private:
  struct Cause {
    Sequence simplest;
    Trial trial;  // Of `simplest`.
    std::vector<std::uint16_t> rows;
    Sequence kin;
  };

  size_t number_of(const Step* step) const { return static_cast<size_t>(step - machine_.steps.data()); }
  CallJudge& judge_of(const Step* step) {
    return step == &machine_.start ? start_judge_ : judges_[number_of(step)];
  }

  Trial judged(SequenceObservation observed) {
    Trial trial{std::move(observed)};
    trial.verdict = judge_of(trial.step).verdict(trial.seen);
    if (trial.step == &machine_.start && was_tried(trial.verdict.graded))
      trial.verdict = {.graded = Class::setup_failed};
    return trial;
  }

  std::vector<Trial> attempt(std::span<const Sequence> sequences, Isolation isolation, unsigned haste = 1) {
    std::vector<Trial> trials;
    for (SequenceObservation& observed :
         delivery_.run(sequences, isolation, haste * (machine_.is_quick ? quick_haste : 1)))
      trials.push_back(judged(std::move(observed)));
    runs_ += sequences.size();
    return trials;
  }

  std::string why_not(const Sequence& sequence) const {
    const auto hanging =
        std::ranges::find_if(sequence, [&](size_t step) { return hangs_[step] >= most_hangs; });
    if (hanging == sequence.end()) return delivery_.why_not(sequence);
    return fmt::format("step {} has hung in other sequences", machine_.steps[*hanging].name);
  }

  void grade(std::span<const std::uint16_t> rows, Isolation isolation) {
    const auto& interrupted = run_.campaign.store().open_at_reboot();
    const auto open = interrupted.find(batch_.number);
    for (auto next = rows.begin(); next != rows.end() && !run_.campaign.stopping();) {
      std::vector<std::uint16_t> taken;
      std::vector<Sequence> sequences;
      const size_t most = open != interrupted.end() ? 1
                          : next == rows.begin()    ? first_sequences
                                                    : sequences_at_once;
      for (; next != rows.end() && taken.size() < most; ++next) {
        if (const std::string why = why_not(sequences_[*next]); !why.empty()) {
          batch_.cases[*next] = {.graded = Class::not_run, .outcome = outcome_number(why)};
          continue;
        }
        taken.push_back(*next);
        sequences.push_back(sequences_[*next]);
      }
      if (taken.empty()) return;
      std::vector<Trial> trials = open == interrupted.end() ? attempt(sequences, isolation)
                                                            : std::vector{with_care(taken[0], open->second)};
      for (size_t i = 0; i < taken.size(); ++i) record(taken[i], std::move(trials[i]));
    }
  }

  // The machine went down during this batch. If it does so again, the case will be known.
  Trial with_care(std::uint16_t row, const std::set<std::uint64_t>& fatal) {
    const Sequence& sequence = sequences_[row];
    if (fatal.contains(row)) {
      return judged({&machine_.steps[sequence.back()],
                     sequence.size() - 1,
                     true,
                     {.ending = Observation::Ending::machine_down, .forked = true}});
    }
    run_.campaign.store().mark_case(batch_.number, row);
    return attempt({&sequence, 1}, Isolation::fork)[0];
  }

  std::uint16_t outcome_number(const std::string& outcome) { return number_of_outcome(batch_, outcome); }

  void record(std::uint16_t row, Trial trial) {
    const Sequence& sequence = sequences_[row];
    const CallVerdict& verdict = trial.verdict;
    const bool is_complete = verdict.graded == Class::pass && trial.passed + 1 == sequence.size();
    GradedCase& graded = batch_.cases[row];
    graded.expected = verdict.expected == Expected::undefined ? Expected::undefined : Expected::succeed;
    graded.graded = verdict.graded;
    graded.outcome = outcome_number(is_complete ? "ok" : judge_of(trial.step).outcome(trial.seen));
    if (!was_tried(verdict.graded) || trial.is_lost) trial.applied.clear();
    // A case is credited with the clauses that it is the first to reach, which is enough for `reduce`.
    std::vector<std::string> first_reached;
    for (size_t i = 0; i <= trial.passed && i < trial.applied.size(); ++i) {
      const Step& step = machine_.steps[sequence[i]];
      for (ClauseSet fresh = trial.applied[i] & ~exercised_[sequence[i]]; fresh != 0; fresh &= fresh - 1)
        first_reached.push_back(clause_name(step, step.written.clauses[first_clause(fresh)]));
      exercised_[sequence[i]] |= trial.applied[i];
    }
    if (!first_reached.empty()) {
      batch_.exercised.insert(first_reached.begin(), first_reached.end());
      graded.clauses = static_cast<std::uint16_t>(batch_.clause_sets.size());
      batch_.clause_sets.push_back(std::move(first_reached));
    }
    if (verdict.graded == Class::restart) ++hangs_[number_of(trial.step)];
    if (is_failure(verdict.graded)) failures_.emplace(row, std::move(trial));
  }

  std::string breach_of(const Trial& trial) {
    return judge_of(trial.step).breach_name(trial.verdict, trial.seen);
  }

  std::string cause_of(const Trial& trial) {
    return known_cause(*trial.step, trial.verdict, breach_of(trial));
  }

  std::optional<SequenceFault> fault_of(const Trial& trial) {
    if (!is_failure(trial.verdict.graded) || trial.is_lost) return std::nullopt;
    return SequenceFault{trial.passed,
                         hash_of(cause_of(trial), static_cast<std::uint64_t>(trial.verdict.graded)),
                         hash_of(breach_of(trial))};
  }

  std::vector<Cause> causes_of_failures(Isolation isolation) {
    std::map<Sequence, Trial> known;
    unsigned haste = 1;
    Shrinker shrinker(machine_, [&](std::span<const Sequence> candidates) {
      std::vector<std::optional<SequenceFault>> faults(candidates.size());
      std::vector<Sequence> possible;
      std::ranges::copy_if(candidates, std::back_inserter(possible),
                           [&](const Sequence& one) { return delivery_.why_not(one).empty(); });
      if (run_.campaign.stopping()) return faults;
      const std::vector<Trial> trials = attempt(possible, isolation, haste);
      for (size_t i = 0; i < trials.size(); ++i) {
        const auto place =
            static_cast<size_t>(std::ranges::find(candidates, possible[i]) - candidates.begin());
        faults[place] = fault_of(trials[i]);
        if (faults[place]) known.try_emplace(failing_part(possible[i], trials[i]), trials[i]);
      }
      return faults;
    });
    std::vector<std::uint16_t> rows;
    rows.reserve(failures_.size());
    for (const auto& [row, trial] : failures_) rows.push_back(row);
    // Not by their place in the batch, which a reduced plan changes.
    std::ranges::stable_sort(
        rows, {}, [&](std::uint16_t row) { return std::tie(failures_.at(row).passed, sequences_[row]); });
    std::vector<Cause> causes;
    std::map<std::pair<std::string, Class>, size_t> by_cause;
    for (const std::uint16_t row : rows) {
      const Trial& trial = failures_.at(row);
      const std::string cause = trial.is_lost ? "lost" : cause_of(trial);
      size_t number = cause.empty()
                          ? causes.size()
                          : by_cause.try_emplace({cause, trial.verdict.graded}, causes.size()).first->second;
      haste = trial.verdict.graded == Class::restart ? shrinking_haste : 1;
      if (number == causes.size()) {
        Sequence simplest = failing_part(sequences_[row], trial);
        known.try_emplace(simplest, trial);
        if (const std::optional<SequenceFault> fault = fault_of(trial))
          simplest = shrinker.simplest(simplest, *fault);
        number = static_cast<size_t>(std::ranges::find(causes, simplest, &Cause::simplest) - causes.begin());
        if (number == causes.size()) causes.push_back({simplest, known.at(simplest)});
      }
      causes[number].rows.push_back(row);
    }
    return without_variants(std::move(causes));
  }

  std::vector<Cause> without_variants(std::vector<Cause> causes) {
    std::ranges::sort(causes, {},
                      [](const Cause& cause) { return std::pair(cause.simplest.size(), cause.simplest); });
    std::vector<Cause> kept;
    for (Cause& cause : causes) {
      const std::optional<SequenceFault> fault = fault_of(cause.trial);
      const auto first_that = [&](const auto& is_related) {
        return std::ranges::find_if(kept, [&](const Cause& simpler) {
          const std::optional<SequenceFault> other = fault_of(simpler.trial);
          return fault && other && fault->grade == other->grade && fault->mark == other->mark &&
                 is_related(machine_, simpler.simplest, cause.simplest);
        });
      };
      if (const auto original = first_that(is_variant); original != kept.end()) {
        original->rows.insert(original->rows.end(), cause.rows.begin(), cause.rows.end());
        continue;
      }
      const auto relative = first_that(is_akin);
      cause.kin = relative != kept.end() ? relative->kin : cause.simplest;
      kept.push_back(std::move(cause));
    }
    return kept;
  }

  // Runs each simplest sequence again alone in a fresh process, and where that disagrees, all of its cause.
  bool regrade_doubtful(const std::vector<Cause>& causes) {
    bool has_doubts = false;
    for (const auto& [simplest, trial, rows, kin] : causes) {
      const bool is_hang = trial.verdict.graded == Class::restart;
      if (run_.campaign.stopping() || (trial.seen.forked && !is_hang)) continue;
      if (attempt({&simplest, 1}, Isolation::fork)[0].verdict == trial.verdict) continue;
      has_doubts = true;
      for (const std::uint16_t row : rows) failures_.erase(row);
      std::ranges::fill(hangs_, 0);
      // After one hang, a runner has little patience with the rest of a request.
      for (size_t first = 0, size = is_hang ? 1 : rows.size(); first < rows.size(); first += size)
        grade(std::span(rows).subspan(first, size), Isolation::fork);
    }
    return has_doubts;
  }

  void record(const Cause& cause) {
    const Trial& trial = cause.trial;
    SequenceText text = sequence_text(machine_, cause.simplest);
    CallJudge judge(text.last, run_.constants);
    const CallVerdict verdict = judge.verdict(trial.seen);
    const CrashSite site =
        verdict.expected != Expected::undefined ? run_.loaded.site_of(trial.seen.instruction) : CrashSite{};
    Finding own = sequence_finding(machine_, cause.simplest, cause.kin, verdict,
                                   call_finding(judge, verdict, trial.seen, site), breach_of(trial));
    auto finding = std::ranges::find(batch_.findings, own.id, &Finding::id);
    if (finding == batch_.findings.end()) {
      own.example = fmt::format("{}={}", sequence_parameter, batch_.parameters[0].values[cause.rows[0]]);
      if (run_.campaign.store().wants_reproducer(own.id, batch_.number)) {
        own.reproducer = run_.reproducers.files(
            own, {judge, verdict, trial.seen, delivery_.values_of(*trial.step), std::move(text.prelude)});
      }
      if (trial.seen.ending == Observation::Ending::machine_down)
        own.site = telling_line(runner_.last_words());
      finding = batch_.findings.insert(finding, std::move(own));
    }
    finding->cases += cause.rows.size();
    for (const std::uint16_t row : cause.rows)
      batch_.cases[row].finding = static_cast<std::uint16_t>(finding - batch_.findings.begin());
  }

  const Machine& machine_;
  std::vector<Sequence> sequences_;
  Runner& runner_;
  const CallRun& run_;
  SequenceRunner delivery_;
  CallJudge start_judge_;
  std::deque<CallJudge> judges_;
  std::vector<size_t> hangs_;         // Of each step.
  std::vector<ClauseSet> exercised_;  // Of each step.
  std::map<std::uint16_t, Trial> failures_;
  size_t runs_ = 0;
  Batch batch_;
};

}  // namespace

Batch grade_sequences(std::uint64_t number, const Machine& machine, std::vector<Sequence> sequences,
                      Runner& runner, const CallRun& run) {
  return SequenceWork(machine, std::move(sequences), runner, run).finish(number);
}

}  // namespace robust
