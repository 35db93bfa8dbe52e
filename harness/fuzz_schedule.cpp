#include "harness/fuzz_schedule.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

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
        numbers_(campaign.store(), options.shard),
        seed_(hash_of(fmt::format("{} {}", options.seed, numbers_.next()))) {
    for (FuzzSubject& subject : subjects) shares_.push_back({&subject});
    if (budget_.time) resume_clock();
    const std::uint64_t runs_left = budget_.runs ? resume_runs() : 0;
    if (budget_.time && settings.searches)
      campaign.expect(std::chrono::ceil<std::chrono::milliseconds>(time_left()));
    if (budget_.runs && settings.searches) campaign.expect(runs_left);
  }

  void search() {
    std::optional<Bench> bench;
    std::optional<Search> search;
    while (Share* share = next_share()) {
      FuzzSubject& subject = *share->subject;
      const Stopwatch stopwatch;
      const size_t reached = subject.coverage.reached();
      if (is_usable(subject)) {
        if (!bench || &bench->subject != &subject) {
          bench.emplace(subject, settings_, campaign_, numbers_);
          search.emplace(*bench, Random(seed_++).next());
        }
        guarded(*bench, [&] { give_slice(*bench, *search, share->most_runs); });
      }
      settle(*share, stopwatch.elapsed(), subject.coverage.reached() - reached);
    }
  }

  // After the time is up, a program that has had no hang confirmed gets that now, but only for one round of
  // the workers. With no limit on time, every candidate does.
  void finish_triage() {
    for (size_t next = 0; (next = finished_++) < shares_.size() * options_.jobs && !campaign_.stopping();) {
      FuzzSubject& subject = *shares_[next / options_.jobs].subject;
      Bench bench(subject, settings_, campaign_, numbers_);
      guarded(bench, [&] {
        while ((!budget_.time || may_screen_late(subject)) && screen_suspect(bench)) continue;
        while ((!budget_.time || may_confirm_late(subject)) && confirm_candidate(bench)) continue;
      });
    }
  }

  void close() {
    for (const Share& share : shares_) {
      Bench bench(*share.subject, settings_, campaign_, numbers_);
      abandon_candidates(bench);
      if (share.slices == 0 && !campaign_.stopping()) {
        bench.ledger.enter({"", "input", "any"}, Class::not_run, "the time was up before its turn");
      }
      bench.ledger.flush();
      if (budget_.runs && !campaign_.stopping()) campaign_.store().remove_blob(runs_name(share));
    }
  }

  Seconds elapsed() const { return clock_.elapsed(); }

 private:
  struct Share {
    FuzzSubject* subject = nullptr;
    double served = 0;  // Its seconds, each counted less while its coverage grew.
    double growth = 0;
    std::uint64_t most_runs = UINT64_MAX;
    unsigned workers = 0;
    unsigned slices = 0;
    bool is_done = false;
  };

  void resume_clock() {
    const auto blobs = campaign_.store().blobs(clock_name());
    const auto earlier = blobs.find(clock_name());
    if (earlier != blobs.end()) earlier_ = Seconds(std::strtod(earlier->second.c_str(), nullptr));
    if (earlier_ >= *budget_.time) earlier_ = 0s;
  }
  std::string clock_name() const { return fmt::format("clock/{}ms", budget_.time->count()); }
  Seconds time_left() const {
    return budget_.time ? Seconds(*budget_.time) - earlier_ - elapsed() : Seconds::max();
  }

  // An unfinished search makes only the runs that were left, and returns their number.
  std::uint64_t resume_runs() {
    auto blobs = campaign_.store().blobs("runs/");
    std::uint64_t all = 0;
    for (Share& share : shares_) {
      const std::string& left = blobs[runs_name(share)];
      all += share.most_runs = left.empty() ? *budget_.runs : std::strtoull(left.c_str(), nullptr, 10);
    }
    return all;
  }
  std::string runs_name(const Share& share) const {
    return fmt::format("runs/{}/{}", *budget_.runs, share.subject->name());
  }

  static bool has_listed_input(FuzzSubject& subject) {
    const std::lock_guard lock(subject.guard);
    return std::ranges::any_of(subject.given,
                               [](const GivenInput& given) { return !given.name.parameter.empty(); });
  }

  // A baseline's examples and the seeds are replayed however short the time is.
  Share* next_share() {
    const std::lock_guard lock(guard_);
    Share* best = nullptr;
    for (Share& share : shares_) {
      if (share.is_done || (time_left() <= 0s && !has_listed_input(*share.subject))) continue;
      if (best == nullptr || std::pair(share.workers, share.served) < std::pair(best->workers, best->served))
        best = &share;
    }
    if (best == nullptr || campaign_.stopping()) return nullptr;
    ++best->workers;
    return best;
  }

  void settle(Share& share, Seconds spent, size_t new_blocks) {
    FuzzSubject& subject = *share.subject;
    const std::lock_guard lock(guard_);
    share.growth = (share.growth + static_cast<double>(new_blocks) / std::max(spent.count(), 0.1)) / 2;
    share.served += spent.count() / (1 + 2 * std::log2(1 + share.growth));
    share.is_done =
        !subject.unusable.empty() || (subject.runs >= share.most_runs && !has_listed_input(subject));
    --share.workers;
    ++share.slices;
    if (budget_.runs) {
      const std::uint64_t made = std::min<std::uint64_t>(subject.runs, share.most_runs);
      campaign_.store().put_blob(runs_name(share), std::to_string(share.most_runs - made));
    }
    if (budget_.time)
      campaign_.store().put_blob(clock_name(), std::to_string((earlier_ + elapsed()).count()));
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

  // What was counted is stored, even if the work is cut short.
  static void guarded(Bench& bench, const std::function<void()>& work) {
    try {
      work();
    } catch (const std::runtime_error&) {
      bench.ledger.flush();
      throw;
    }
    bench.ledger.flush();
  }

  // Short enough for every subject to have several, and long beside the start of a sandbox.
  Seconds slice() const {
    if (!budget_.time || shares_.size() == 1) return 2s;
    return std::clamp<Seconds>(Seconds(*budget_.time) * options_.jobs / (8 * shares_.size()), 100ms, 5s);
  }

  void give_slice(Bench& bench, Search& search, std::uint64_t most_runs) {
    FuzzSubject& subject = bench.subject;
    while ((time_left() > 0s || has_listed_input(subject)) && search.take_given()) continue;
    const Stopwatch stopwatch;
    while (stopwatch.elapsed() < slice() && time_left() > 0s && subject.runs < most_runs) {
      search.explore(most_runs);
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
    if (!budget_.time || casebook.candidates.empty() || time_left() < each || subject.searched < 2s ||
        subject.searched < 2 * casebook.confirmations * each) {
      return false;
    }
    Seconds spent = each;
    for (const Share& share : shares_) spent += share.subject->casebook.confirmations.load() * each;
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
  BatchNumbers numbers_;
  std::atomic<std::uint64_t> seed_;
  Stopwatch clock_;
  Seconds earlier_{0};
  std::atomic<size_t> finished_ = 0;
  std::mutex guard_;
  std::vector<Share> shares_;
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
