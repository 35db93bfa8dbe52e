#include "harness/fuzz_schedule.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/fuzz_libfuzzer.h"
#include "harness/fuzz_probe.h"
#include "harness/fuzz_search.h"
#include "harness/fuzz_summary.h"
#include "reports/wording.h"

namespace robust {
namespace {

using namespace std::chrono_literals;

class Schedule {
 public:
  Schedule(Campaign& campaign, const CampaignOptions& options, const FuzzSettings& settings,
           std::deque<FuzzSubject>& subjects, FuzzBudget budget)
      : campaign_(campaign),
        options_(options),
        settings_(settings),
        budget_(budget),
        subjects_(subjects),
        rota_(campaign, options, budget, subjects.size()) {}

  void search() {
    std::optional<Bench> bench;
    std::optional<Search> search;
    while (const auto number =
               rota_.next([this](size_t owed) { return has_listed_input(subjects_[owed]); })) {
      FuzzSubject& subject = subjects_[*number];
      const Stopwatch stopwatch;
      const size_t reached = subject.reached();
      if (is_usable(subject)) {
        if (!bench || &bench->subject != &subject) {
          bench.emplace(subject, settings_, campaign_, rota_.numbers());
          search.emplace(*bench, rota_.next_seed());
        }
        bench->ledger.flush_after([&] { give_slice(*number, *bench, *search); });
      }
      const bool is_spent = subject.claimed() >= rota_.most_runs(*number) && !has_listed_input(subject);
      rota_.settle(*number, stopwatch.elapsed(), subject.reached() - reached, subject.runs,
                   is_spent || !subject.unusable.empty());
    }
  }

  // After the time is up, a program that has had no hang confirmed gets that now, but only for one round of
  // the workers. With no limit on time, every candidate does.
  void finish_triage() {
    for (size_t next = 0; (next = finished_++) < subjects_.size() * options_.jobs && !campaign_.stopping();) {
      FuzzSubject& subject = subjects_[next / options_.jobs];
      Bench bench(subject, settings_, campaign_, rota_.numbers());
      bench.ledger.flush_after([&] {
        while ((!budget_.time || may_screen_late(subject)) && screen_suspect(bench)) continue;
        while ((!budget_.time || may_confirm_late(subject)) && confirm_candidate(bench)) continue;
      });
    }
  }

  void close() {
    for (size_t number = 0; number < subjects_.size(); ++number) {
      Bench bench(subjects_[number], settings_, campaign_, rota_.numbers());
      abandon_candidates(bench);
      rota_.close(number, bench.ledger);
    }
  }

  Seconds elapsed() const { return rota_.elapsed(); }

 private:
  static bool has_listed_input(FuzzSubject& subject) {
    const std::lock_guard lock(subject.guard);
    return has_listed(subject.given);
  }

  bool is_usable(FuzzSubject& subject) {
    std::call_once(subject.probed, [&] {
      try {
        probe(subject, settings_, campaign_);
      } catch (const std::runtime_error& error) {
        subject.unusable = error.what();
      }
      if (!subject.unusable.empty() && !settings_.is_one_command && !campaign_.stopping()) {
        campaign_.say("skipped: " + subject.unusable);
        campaign_.store().put_target({.name = subject.name(), .missing = subject.unusable});
      }
    });
    if (!subject.unusable.empty() && settings_.is_one_command) throw std::runtime_error(subject.unusable);
    return subject.unusable.empty();
  }

  void give_slice(size_t number, Bench& bench, Search& search) {
    FuzzSubject& subject = bench.subject;
    const auto take_given = [&] {
      return subject.libfuzzer ? give_to_libfuzzer(bench) : search.take_given();
    };
    while ((rota_.time_left() > 0s || has_listed_input(subject)) && take_given()) continue;
    const Stopwatch stopwatch;
    while (stopwatch.elapsed() < rota_.slice() && rota_.time_left() > 0s &&
           subject.claimed() < rota_.most_runs(number)) {
      if (subject.libfuzzer) {
        search_with_libfuzzer(bench, rota_, number);
      } else {
        search.explore(rota_.most_runs(number));
      }
      campaign_.status(status_of(subject, settings_));
      if (may_screen(subject)) screen_suspect(bench);
      if (!may_confirm(subject)) continue;
      bench.ledger.flush();
      confirm_candidate(bench);
    }
  }

  static bool may_screen(FuzzSubject& subject) {
    const std::lock_guard lock(subject.guard);
    return subject.searched > 500ms && subject.casebook.screening < subject.searched / 12;
  }

  // Confirming takes at most a third of the campaign, and half of any one subject's time after its first.
  bool may_confirm(FuzzSubject& subject) {
    const Seconds each = settings_.hang_after;
    const std::scoped_lock lock(guard_, subject.guard);
    const Casebook& casebook = subject.casebook;
    if (!budget_.time || casebook.candidates.empty() || rota_.time_left() < each || subject.searched < 2s ||
        subject.searched < 2 * casebook.confirmations * each) {
      return false;
    }
    Seconds spent = each;
    for (const FuzzSubject& other : subjects_) spent += other.casebook.confirmations.load() * each;
    return spent <= Seconds(*budget_.time) * options_.jobs / 3;
  }

  bool may_screen_late(FuzzSubject& subject) {
    const std::lock_guard lock(subject.guard);
    return subject.casebook.screenings < (settings_.is_one_command ? 4U : 0U);
  }

  bool may_confirm_late(FuzzSubject& subject) {
    const std::scoped_lock lock(guard_, subject.guard);
    const bool had_none = subject.casebook.confirmations <= late_confirmations_;
    if (subject.casebook.candidates.empty() || !had_none || late_confirmations_ == options_.jobs)
      return false;
    if (late_confirmations_++ == 0) {
      campaign_.say(fmt::format("the time is up; confirming a hang takes {:.0f} s more, or press Ctrl-C",
                                Seconds(settings_.hang_after).count()));
    }
    return true;
  }

  Campaign& campaign_;
  const CampaignOptions& options_;
  const FuzzSettings& settings_;
  FuzzBudget budget_;
  std::deque<FuzzSubject>& subjects_;
  Rota rota_;
  std::atomic<size_t> finished_ = 0;
  std::mutex guard_;
  unsigned late_confirmations_ = 0;
};

}  // namespace

void run_schedule(Campaign& campaign, const CampaignOptions& options, const FuzzSettings& settings,
                  std::deque<FuzzSubject>& subjects, FuzzBudget budget) {
  Schedule schedule(campaign, options, settings, subjects, budget);
  campaign.work([&](unsigned) { schedule.search(); });
  const Seconds searching = schedule.elapsed();
  campaign.work([&](unsigned) { schedule.finish_triage(); });
  schedule.close();
  campaign.store().flush();
  if (!settings.is_one_command) campaign.store().put_note(fuzz_table(subjects, Results(campaign.path())));
  if (settings.is_one_command && settings.searches)
    campaign.store().put_note(search_note(subjects.front(), searching));
}

}  // namespace robust
