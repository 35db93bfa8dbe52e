#include "harness/call_worker.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <cerrno>
#include <deque>

#include "classifiers/call_finding.h"
#include "classifiers/target_cases.h"
#include "injectors/calls/arguments.h"
#include "typevalues/made_value.h"

namespace robust {
namespace {

// Failed cases that are alike in all that their finding is made from.
struct Alike {
  CallVerdict verdict;
  int code = 0;
  std::uint64_t instruction = 0;
  std::uint8_t parameter = 0;
  std::vector<size_t> rows;
};

struct Example {
  std::vector<std::uint16_t> picks;
  Observation seen;
  CallVerdict verdict;
};

bool did_not_end(const Observation& seen) {
  return seen.ending == Observation::Ending::blocked || seen.ending == Observation::Ending::out_of_time;
}

class BatchWork {
 public:
  BatchWork(std::uint64_t number, const Contract& contract, CaseList cases, Runner& runner,
            const CallRun& run)
      : contract_(contract),
        width_(contract.parameters.size()),
        runner_(runner),
        run_(run),
        judge_(contract, run.constants),
        batch_{.number = number,
               .target = contract.function,
               .form = contract.form,
               .parameters = std::move(cases.parameters),
               .picks = std::move(cases.picks),
               .cases = std::vector<GradedCase>(cases.count)},
        seen_(cases.count),
        verdicts_(cases.count) {}

  Batch finish() {
    const auto start = std::chrono::steady_clock::now();
    const std::vector<size_t> rows = usable_rows();
    const auto& interrupted = run_.campaign.store().open_at_reboot();
    if (const auto open = interrupted.find(batch_.number); open != interrupted.end()) {
      step_through(rows, open->second);
    } else {
      observe(rows, run_.isolation);
    }
    excuse_stub(rows);
    std::vector<Alike> failures = failures_among(rows);
    if (!confirm(failures)) failures = failures_among(rows);
    record(rows);
    for (const Alike& alike : failures) record(alike);
    for (const std::string& console : runner_.take_unexplained()) note_crash(console);
    spdlog::debug("{}: {} cases, {} forked, {} blocked or out of time, {} us", contract_.name(), rows.size(),
                  std::ranges::count_if(seen_, &Observation::forked),
                  std::ranges::count_if(seen_, did_not_end),
                  (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1));
    return std::move(batch_);
  }

 private:
  std::span<const std::uint16_t> picks_of(size_t row) const {
    return std::span(batch_.picks).subspan(row * width_, width_);
  }

  std::uint16_t outcome_number(const std::string& outcome) { return number_of_outcome(batch_, outcome); }

  // Grades at once the cases that cannot be tried on this system.
  std::vector<size_t> usable_rows() {
    std::vector<size_t> rows;
    if (const std::string why = run_.built.why_unusable(contract_); !why.empty()) {
      std::ranges::fill(batch_.cases, GradedCase{.graded = Class::not_run, .outcome = outcome_number(why)});
      return rows;
    }
    arguments_ = std::make_unique<Arguments>(contract_, run_.survey, runner_);
    for (size_t i = 0; i < width_; ++i) {
      for (const std::string& name : batch_.parameters[i].values) arguments_->enter(i, name);
    }
    arguments_->probe();
    for (size_t row = 0; row < batch_.cases.size(); ++row) {
      const SurveyedValue* unusable = arguments_->unusable_in(picks_of(row));
      if (unusable == nullptr) {
        rows.push_back(row);
      } else {
        batch_.cases[row] = {.graded = unusable->unusable, .outcome = outcome_number(unusable->reason)};
      }
    }
    return rows;
  }

  void observe(std::span<const size_t> rows, Isolation isolation) {
    std::vector<std::uint16_t> picks;
    picks.reserve(rows.size() * width_);
    for (const size_t row : rows) picks.insert(picks.end(), picks_of(row).begin(), picks_of(row).end());
    const Observations& all = answers_.emplace_back(arguments_->call(picks, rows.size(), isolation));
    for (size_t i = 0; i < rows.size(); ++i) {
      const bool contained = seen_[rows[i]].contained;
      seen_[rows[i]] = all.seen[i];
      seen_[rows[i]].contained |= contained;
      verdicts_[rows[i]] = judge_.verdict(all.seen[i]);
    }
    if (runner_.take_denials()) excuse_denials(rows);
  }

  // A library may turn the sandbox's denial into another error, so each defect is tried alone.
  void excuse_denials(std::span<const size_t> rows) {
    for (const size_t row : rows) {
      if (!verdicts_[row].is_defect()) continue;
      arguments_->call(picks_of(row), 1, Isolation::fork);
      if (!runner_.take_denials()) continue;
      seen_[row].ending = Observation::Ending::denied;
      verdicts_[row] = judge_.verdict(seen_[row]);
    }
  }

  // The machine went down during this batch. If it does so again, the case will be known.
  void step_through(std::span<const size_t> rows, const std::set<std::uint64_t>& fatal) {
    for (const size_t& row : rows) {
      if (fatal.contains(row)) {
        seen_[row] = {.ending = Observation::Ending::machine_down, .forked = true};
        verdicts_[row] = judge_.verdict(seen_[row]);
      } else {
        run_.campaign.store().mark_case(batch_.number, row);
        observe({&row, 1}, Isolation::fork);
      }
    }
  }

  // A function that never succeeds, and gives ENOSYS where it should, is one that the system lacks.
  void excuse_stub(std::span<const size_t> rows) {
    const auto is_refused = [&](size_t row) { return seen_[row].failed && seen_[row].code == ENOSYS; };
    const auto shows_stub = [&](size_t row) {
      return is_refused(row) && verdicts_[row].breach == Breach::failed;
    };
    const auto succeeds = [&](size_t row) {
      return seen_[row].phase == Observation::Phase::checking && !seen_[row].failed;
    };
    if (std::ranges::none_of(rows, shows_stub) || std::ranges::any_of(rows, succeeds)) return;
    for (const size_t row : rows) {
      if (!is_refused(row)) continue;
      seen_[row].ending = Observation::Ending::unavailable;
      verdicts_[row] = judge_.verdict(seen_[row]);
    }
  }

  std::vector<Alike> failures_among(std::span<const size_t> rows) const {
    std::vector<Alike> failures;
    for (const size_t row : rows) {
      if (!is_failure(verdicts_[row].graded)) continue;
      const Observation& seen = seen_[row];
      Alike own{verdicts_[row]};
      if (own.verdict.expected != Expected::undefined)
        own = {own.verdict, seen.code, seen.instruction, seen.parameter};
      auto alike = std::ranges::find_if(failures, [&](const Alike& other) {
        return other.verdict == own.verdict && other.code == own.code &&
               other.instruction == own.instruction && other.parameter == own.parameter;
      });
      if (alike == failures.end()) alike = failures.insert(alike, own);
      alike->rows.push_back(row);
    }
    // The example is the case with the most ordinary values.
    for (Alike& alike : failures) {
      std::iter_swap(alike.rows.begin(), std::ranges::max_element(alike.rows, {}, [&](size_t row) {
                       return ordinary_values(row);
                     }));
    }
    return failures;
  }

  size_t ordinary_values(size_t row) const {
    size_t count = 0;
    for (size_t i = 0; i < width_; ++i) {
      const std::uint16_t index = arguments_->value(i, picks_of(row)[i]).choice.index;
      if (index != RANDOM_VALUE && contract_.parameters[i].type->values[index].ordinary) ++count;
    }
    return count;
  }

  // Runs each example again in a fresh process, and where that disagrees, all the cases like it.
  bool confirm(const std::vector<Alike>& failures) {
    std::vector<size_t> examples;
    for (const Alike& alike : failures) {
      // A hang has been confirmed by its long wait, and a machine that went down by a fresh boot.
      const bool is_doubtful = alike.verdict.is_defect() && alike.verdict.graded > Class::restart;
      if (is_doubtful || !seen_[alike.rows[0]].forked) examples.push_back(alike.rows[0]);
    }
    observe(examples, Isolation::fork);
    std::vector<size_t> doubted;
    bool confirmed = true;
    for (const Alike& alike : failures) {
      if (verdicts_[alike.rows[0]] == alike.verdict) continue;
      confirmed = false;
      doubted.insert(doubted.end(), alike.rows.begin() + 1, alike.rows.end());
    }
    observe(doubted, Isolation::fork);
    return confirmed;
  }

  void record(std::span<const size_t> rows) {
    // An outcome's name takes a while to make, and these settle it for a case that was tried.
    std::map<std::tuple<Observation::Phase, Observation::Ending, bool, int>, std::uint16_t> outcomes;
    std::map<ClauseSet, std::uint16_t> sets{{0, 0}};
    for (const size_t row : rows) {
      const Observation& seen = seen_[row];
      GradedCase& graded = batch_.cases[row] = {verdicts_[row].expected, verdicts_[row].graded};
      if (!was_tried(graded.graded)) {
        graded.outcome = outcome_number(judge_.outcome(seen));
        continue;
      }
      const auto [known, is_new] = outcomes.try_emplace({seen.phase, seen.ending, seen.failed, seen.code});
      if (is_new) known->second = outcome_number(judge_.outcome(seen));
      graded.outcome = known->second;
      graded.clauses = sets.try_emplace(judge_.exercised(seen), sets.size()).first->second;
    }
    batch_.clause_sets.resize(sets.size());
    for (const auto& [set, number] : sets) {
      std::vector<std::string>& names = batch_.clause_sets[number];
      for (ClauseSet rest = set; rest != 0; rest &= rest - 1)
        names.push_back(clause_name(contract_, contract_.clauses[first_clause(rest)]));
      batch_.exercised.insert(names.begin(), names.end());
    }
  }

  // With no case to blame there is no finding, but a kernel's crash must not pass unseen.
  void note_crash(const std::string& console) const {
    if (run_.campaign.stopping()) return;
    run_.campaign.store().put_note(
        {.title = "The guest went down during " + contract_.name(),
         .text = "No single case does that to a fresh boot: " + telling_line(console)});
  }

  Finding finding_of(const CallVerdict& verdict, const Observation& seen) const {
    return call_finding(judge_, verdict, seen,
                        verdict.is_defect() ? run_.loaded.site_of(seen.instruction) : CrashSite{});
  }

  // Makes each of the example's made values as simple as it can be while the finding stays the same.
  void shrink(Example& example, const std::string& id) {
    constexpr size_t most_trials = 400;
    size_t trials = 0;
    for (size_t i = 0; i < width_; ++i) {
      const std::optional<RandomValues>& recipe = contract_.parameters[i].type->random;
      const Choice& choice = arguments_->value(i, example.picks[i]).choice;
      if (!recipe || choice.index != RANDOM_VALUE) continue;
      simplest(*recipe, choice.data, [&](const std::string& data) {
        if (++trials > most_trials) return Trial::no_more;
        Example simpler = example;
        simpler.picks[i] = arguments_->enter(i, made_name(*recipe, data));
        arguments_->probe();
        if (arguments_->unusable_in(simpler.picks) != nullptr) return Trial::fails;
        simpler.seen = answers_.emplace_back(arguments_->call(simpler.picks, 1, Isolation::fork)).seen[0];
        simpler.verdict = judge_.verdict(simpler.seen);
        if (simpler.verdict.graded == Class::restart) return Trial::no_more;
        if (simpler.verdict != example.verdict || finding_of(simpler.verdict, simpler.seen).id != id)
          return Trial::fails;
        example = std::move(simpler);
        return Trial::holds;
      });
    }
  }

  Finding described(Example example, bool with_reproducer, const std::string& id) {
    // Each trial of a hang would take the whole timeout.
    if (with_reproducer && example.verdict.is_defect() && example.verdict.graded > Class::restart)
      shrink(example, id);
    Finding finding = finding_of(example.verdict, example.seen);
    FormCases named{.name = batch_.form, .picks = std::vector<std::uint32_t>(width_)};
    std::vector<const Choice*> values;
    for (size_t i = 0; i < width_; ++i) {
      const SurveyedValue& value = arguments_->value(i, example.picks[i]);
      named.parameters.push_back({contract_.parameters[i].name, {value.name}});
      values.push_back(&value.choice);
    }
    finding.example = named.case_name(0);
    if (with_reproducer)
      finding.reproducer = run_.reproducers.files(finding, {judge_, example.verdict, example.seen, values});
    return finding;
  }

  void record(const Alike& alike) {
    const std::span<const std::uint16_t> picks = picks_of(alike.rows[0]);
    const Observation& seen = seen_[alike.rows[0]];
    const std::string id = finding_of(alike.verdict, seen).id;
    auto finding = std::ranges::find(batch_.findings, id, &Finding::id);
    if (finding == batch_.findings.end()) {
      Finding own = described({{picks.begin(), picks.end()}, seen, alike.verdict},
                              run_.campaign.store().wants_reproducer(id, batch_.number), id);
      if (seen.ending == Observation::Ending::machine_down && !runner_.last_words().empty()) {
        own.site = telling_line(runner_.last_words());
        if (!own.reproducer.empty()) own.reproducer["console.txt"] = runner_.last_words();
      }
      finding = batch_.findings.insert(finding, std::move(own));
    }
    finding->cases += alike.rows.size();
    for (const size_t row : alike.rows)
      batch_.cases[row].finding = static_cast<std::uint16_t>(finding - batch_.findings.begin());
  }

  const Contract& contract_;
  size_t width_;
  Runner& runner_;
  const CallRun& run_;
  CallJudge judge_;
  Batch batch_;
  std::unique_ptr<Arguments> arguments_;  // Null if the contract is unusable.
  std::deque<Observations> answers_;      // They own the reals that `seen_` points to.
  std::vector<Observation> seen_;
  std::vector<CallVerdict> verdicts_;
};

}  // namespace

std::uint16_t number_of_outcome(Batch& batch, const std::string& outcome) {
  const auto known = std::ranges::find(batch.outcomes, outcome) - batch.outcomes.begin();
  if (known == std::ssize(batch.outcomes)) batch.outcomes.push_back(outcome);
  return static_cast<std::uint16_t>(known);
}

Batch grade_cases(std::uint64_t number, const Contract& contract, CaseList cases, Runner& runner,
                  const CallRun& run) {
  return BatchWork(number, contract, std::move(cases), runner, run).finish();
}

}  // namespace robust
