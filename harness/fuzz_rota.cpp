#include "harness/fuzz_rota.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "typevalues/random.h"

namespace robust {

using namespace std::chrono_literals;
using std::chrono::milliseconds;

std::uint64_t claim_runs(std::atomic<std::uint64_t>& runs, std::uint64_t wanted, std::uint64_t most) {
  std::uint64_t before = runs;
  std::uint64_t granted = 0;
  do {
    granted = std::min(wanted, most - std::min(before, most));
  } while (!runs.compare_exchange_weak(before, before + granted));
  return granted;
}

Rota::Rota(Campaign& campaign, const CampaignOptions& options, FuzzBudget budget, size_t subjects)
    : campaign_(campaign),
      jobs_(options.jobs),
      budget_(budget),
      numbers_(campaign.store(), options.shard),
      seed_(hash_of(fmt::format("{} {}", options.seed, numbers_.next()))),
      shares_(subjects) {
  if (budget.time) {
    const auto blobs = campaign.store().blobs(clock_name());
    const auto earlier = blobs.find(clock_name());
    if (earlier != blobs.end()) earlier_ = Seconds(std::strtod(earlier->second.c_str(), nullptr));
    if (!(earlier_ < *budget.time)) earlier_ = 0s;
  }
  const std::uint64_t runs_left = budget.runs ? resume_runs() : 0;
  if (budget.runs == 0U) return;
  if (budget.time) campaign.expect(std::chrono::ceil<milliseconds>(time_left()));
  if (budget.runs) campaign.expect(runs_left);
}

// Returns their number.
std::uint64_t Rota::resume_runs() {
  auto blobs = campaign_.store().blobs("runs/");
  std::uint64_t all = 0;
  for (size_t subject = 0; subject < shares_.size(); ++subject) {
    const std::string& left = blobs[runs_name(subject)];
    all += shares_[subject].most_runs =
        left.empty() ? budget_.runs.value_or(0) : std::strtoull(left.c_str(), nullptr, 10);
  }
  return all;
}

std::string Rota::runs_name(size_t subject) const {
  return fmt::format("runs/{}/{}", budget_.runs.value_or(0), subject);
}

std::string Rota::clock_name() const { return fmt::format("clock/{}ms", budget_.time.value_or(0ms).count()); }

Seconds Rota::time_left() const {
  return budget_.time ? Seconds(*budget_.time) - earlier_ - elapsed() : Seconds::max();
}

// Short enough for every subject to have several, and long beside the start of a sandbox.
Seconds Rota::slice() const {
  if (!budget_.time || shares_.size() == 1) return 2s;
  return std::clamp<Seconds>(Seconds(*budget_.time) * jobs_ / (8 * shares_.size()), 100ms, 5s);
}

milliseconds Rota::long_slice(Seconds searched, Seconds least) const {
  return std::chrono::ceil<milliseconds>(
      std::clamp<Seconds>(searched / (4 * jobs_), std::min(least, slice()), 1min));
}

milliseconds Rota::most_for_slice() const {
  return std::chrono::ceil<milliseconds>(std::clamp<Seconds>(time_left(), 0s, 1h));
}

std::uint64_t Rota::claim_part(size_t subject, std::atomic<std::uint64_t>& runs) const {
  constexpr std::uint64_t least = 10'000;
  const std::uint64_t left = most_runs(subject) - std::min<std::uint64_t>(runs, most_runs(subject));
  return claim_runs(runs, std::max(left / jobs_, least), most_runs(subject));
}

std::uint64_t Rota::next_seed() { return Random(seed_++).next(); }

std::optional<size_t> Rota::next(const std::function<bool(size_t)>& is_owed) {
  const std::lock_guard lock(guard_);
  std::optional<size_t> best;
  const auto burden = [this](size_t subject) {
    return std::pair(shares_[subject].workers, shares_[subject].served);
  };
  for (size_t subject = 0; subject < shares_.size(); ++subject) {
    if (shares_[subject].is_done || (time_left() <= 0s && !is_owed(subject))) continue;
    if (!best || burden(subject) < burden(*best)) best = subject;
  }
  if (!best || campaign_.stopping()) return std::nullopt;
  ++shares_[*best].workers;
  return best;
}

void Rota::settle(size_t subject, Seconds spent, size_t growth, std::uint64_t runs, bool is_done) {
  const std::lock_guard lock(guard_);
  Share& share = shares_[subject];
  share.growth = (share.growth + static_cast<double>(growth) / std::max(spent.count(), 0.1)) / 2;
  share.served += spent.count() / (1 + 2 * std::log2(1 + share.growth));
  share.is_done = is_done;
  share.had_turn = true;
  --share.workers;
  if (budget_.runs)
    campaign_.store().put_blob(runs_name(subject),
                               std::to_string(share.most_runs - std::min(runs, share.most_runs)));
  if (budget_.time) campaign_.store().put_blob(clock_name(), std::to_string((earlier_ + elapsed()).count()));
}

void Rota::close(size_t subject, Ledger& ledger) {
  if (!shares_[subject].had_turn && !campaign_.stopping())
    ledger.enter({"", "input", "any"}, Class::not_run, "the time was up before its turn");
  ledger.flush();
  if (budget_.runs && !campaign_.stopping()) campaign_.store().remove_blob(runs_name(subject));
}

}  // namespace robust
