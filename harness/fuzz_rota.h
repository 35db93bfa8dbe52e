// Shares a fuzzing campaign's budget among its subjects, in favour of those whose coverage still grows.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <mutex>
#include <optional>
#include <vector>

#include "harness/fuzz_ledger.h"

namespace robust {

using Seconds = std::chrono::duration<double>;

class Stopwatch {
 public:
  Seconds elapsed() const { return std::chrono::steady_clock::now() - start_; }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

struct FuzzBudget {
  std::optional<std::chrono::milliseconds> time;
  std::optional<std::uint64_t> runs;  // For each subject.
};

// Adds up to `wanted` to a subject's runs, but not past `most`, and says how many.
std::uint64_t claim_runs(std::atomic<std::uint64_t>& runs, std::uint64_t wanted, std::uint64_t most);

// Safe from any thread. A resumed campaign with the same budget as before gets what was left of it.
class Rota {
 public:
  Rota(Campaign& campaign, const CampaignOptions& options, FuzzBudget budget, size_t subjects);

  // Whose turn it is. One that `is_owed` its seeds and a baseline's examples gets one even when time is up.
  std::optional<size_t> next(const std::function<bool(size_t subject)>& is_owed);
  // `runs` is how many the subject has had since the start or the resume.
  void settle(size_t subject, Seconds spent, size_t growth, std::uint64_t runs, bool is_done);
  // Enters a subject that had no turn as not run.
  void close(size_t subject, Ledger& ledger);

  Seconds elapsed() const { return clock_.elapsed(); }
  Seconds time_left() const;
  Seconds slice() const;
  // For a search that starts by loading its corpus: it grows with the time that the subject has had.
  std::chrono::milliseconds long_slice(Seconds searched, Seconds least) const;
  std::chrono::milliseconds most_for_slice() const;
  std::uint64_t most_runs(size_t subject) const { return shares_[subject].most_runs; }
  // One worker's part of what is left. Give back what is not used.
  std::uint64_t claim_part(size_t subject, std::atomic<std::uint64_t>& runs) const;

  BatchNumbers& numbers() { return numbers_; }
  std::uint64_t next_seed();

 private:
  struct Share {
    double served = 0;  // Its seconds, each counted less while its coverage grew.
    double growth = 0;
    std::uint64_t most_runs = UINT64_MAX;
    unsigned workers = 0;
    bool had_turn = false;
    bool is_done = false;
  };

  std::string clock_name() const;
  std::string runs_name(size_t subject) const;
  std::uint64_t resume_runs();

  Campaign& campaign_;
  unsigned jobs_;
  FuzzBudget budget_;
  BatchNumbers numbers_;
  std::atomic<std::uint64_t> seed_;
  Stopwatch clock_;
  Seconds earlier_{0};
  std::mutex guard_;
  std::vector<Share> shares_;
};

}  // namespace robust
