#include "harness/goal_batches.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <mutex>
#include <numeric>
#include <unordered_set>

#include "injectors/calls/scale.h"
#include "reports/conditions.h"
#include "targets/goals/search.h"
#include "targets/goals/solver.h"

namespace robust {
namespace {

constexpr size_t points_for_assumptions = 4000;
constexpr size_t points_in_first_slice = 2000;
constexpr size_t calls_in_first_slice = 500;
constexpr std::uint64_t last_doubling = 4;
constexpr size_t listed_of_each_finding = 12;

// Gathers cases by the names of their values, each once.
class Gatherer {
 public:
  explicit Gatherer(const Contract& contract) : numbers_(contract.parameters.size()) {
    for (const Parameter& parameter : contract.parameters) cases_.parameters.push_back({parameter.name});
  }

  void add(const std::function<const std::string&(size_t parameter)>& name_of) {
    Point row{};
    for (size_t i = 0; i < numbers_.size(); ++i) {
      const auto [entry, is_new] =
          numbers_[i].try_emplace(name_of(i), static_cast<std::uint16_t>(numbers_[i].size()));
      if (is_new) cases_.parameters[i].values.push_back(entry->first);
      row[i] = entry->second;
    }
    if (!rows_.insert(row).second) return;
    cases_.picks.insert(cases_.picks.end(), row.begin(), row.begin() + numbers_.size());
    ++cases_.count;
  }

  void add(const Space& space, const Point& point) {
    add([&](size_t i) -> const std::string& { return space[i].entries()[point[i]].name; });
  }

  size_t count() const { return cases_.count; }
  CaseList take() { return std::move(cases_); }

 private:
  CaseList cases_;
  std::vector<std::unordered_map<std::string, std::uint16_t>> numbers_;
  std::unordered_set<Point, PointHash> rows_;
};

// One contract's goals, solved as far as the default plan goes.
class Derivation {
 public:
  Derivation(const Contract& contract, std::uint64_t seed, Runner& runner, const CallRun& run)
      : goals_(contract), arguments_(contract, run.survey, runner), pursuit_(pursuit_on(arguments_, goals_)) {
    if (!pursuit_) return;
    solve(*pursuit_, hash_of(contract.name(), seed));
    if (pursuit_->best(0).is_reached() || !is_property(contract.function)) return;
    search(*pursuit_, {0}, {.seed = seed, .points = points_for_assumptions, .searchers = 4},
           [](const Sighting&) { return true; });
  }

  Pursuit* pursuit() { return pursuit_ ? &*pursuit_ : nullptr; }

 private:
  Goals goals_;
  Arguments arguments_;
  std::optional<Pursuit> pursuit_;
};

Conditions conditions_of(const Pursuit& pursuit) {
  Pursuit::Account account = pursuit.account();
  return {account.conditions, std::move(account.unreached)};
}

// Another system may lead to other cases, and a gate has to know what became of these.
void add_baseline_defects(Gatherer& cases, const Contract& contract, const Results& baseline) {
  static std::mutex reading;
  const std::scoped_lock lock(reading);
  for (const Batch& batch : baseline.batches(contract.function)) {
    const bool is_alike = std::ranges::equal(batch.parameters, contract.parameters, {},
                                             &NamedValues::parameter, &Parameter::name);
    if (batch.number < Batch::first_found || batch.form != contract.form || !is_alike) continue;
    for (size_t row = 0; row < batch.cases.size(); ++row) {
      const std::uint16_t finding = batch.cases[row].finding;
      if (finding == GradedCase::no_finding || !batch.findings[finding].defect) continue;
      if (cases.count() == Arguments::max_values) return;
      cases.add([&](size_t i) -> const std::string& {
        return batch.parameters[i].values[batch.picks[row * batch.parameters.size() + i]];
      });
    }
  }
}

}  // namespace

CaseList derived_cases(const Contract& contract, std::uint64_t seed, Runner& runner, const CallRun& run) {
  Gatherer cases(contract);
  if (!run.built.why_unusable(contract).empty()) return cases.take();
  const auto start = std::chrono::steady_clock::now();
  Derivation derivation(contract, seed, runner, run);
  if (Pursuit* pursuit = derivation.pursuit()) {
    for (const Point& point : pursuit->witnesses(is_property(contract.function)))
      cases.add(pursuit->space(), point);
    if (!run.campaign.stopping())
      put_conditions(run.campaign.store(), contract.name(), 0, conditions_of(*pursuit));
    spdlog::debug("{}: derived {} goals on {} terms, {} weighed, {} us", contract.name(),
                  pursuit->goals().all().size(), pursuit->goals().terms().measured().size(),
                  pursuit->weighed(),
                  (std::chrono::steady_clock::now() - start) / std::chrono::microseconds(1));
  }
  if (const Results* baseline = run.campaign.baseline()) add_baseline_defects(cases, contract, *baseline);
  return cases.take();
}

Batch searched_batch(const Contract& contract, const SearchSlice& slice, Runner& runner, const CallRun& run) {
  Derivation derivation(contract, slice.seed, runner, run);
  Pursuit* pursuit = derivation.pursuit();
  if (pursuit == nullptr) return {.number = slice.number, .target = contract.function};
  const Space& space = pursuit->space();
  std::vector<size_t> goals(pursuit->goals().all().size());
  std::iota(goals.begin(), goals.end(), 0);
  std::vector<size_t> open = goals;
  std::erase_if(open, [&](size_t goal) { return pursuit->best(goal).is_reached(); });
  const size_t unreached = pursuit->account().unreached.size();

  // Those that met a goal are called first, and the other defined ones while there is room.
  const std::uint64_t doublings = std::min(slice.pass, last_doubling);
  std::array<std::vector<Point>, 2> sighted;
  const std::vector<Point> derived = pursuit->witnesses(false);
  std::unordered_set<Point, PointHash> seen(derived.begin(), derived.end());
  search(*pursuit, goals,
         {slice.algorithm, slice.seed + slice.number, points_in_first_slice << doublings, 16, true},
         [&](const Sighting& one) {
           if (one.is_defined && seen.insert(one.point).second)
             sighted[one.meets_goal ? 0 : 1].push_back(one.point);
           return std::chrono::steady_clock::now() < slice.deadline;
         });
  Gatherer cases(contract);
  for (const size_t goal : open) {
    const Pursuit::Best& best = pursuit->best(goal);
    if (best.is_reached() && (best.is_defined || !is_property(contract.function)))
      cases.add(space, best.point);
  }
  const size_t witnesses = cases.count();
  for (const std::vector<Point>& points : sighted) {
    for (auto point = points.rbegin();
         point != points.rend() && cases.count() < calls_in_first_slice << doublings; ++point) {
      cases.add(space, *point);
    }
  }
  if (const Conditions now = conditions_of(*pursuit);
      now.unreached.size() < unreached && !run.campaign.stopping())
    put_conditions(run.campaign.store(), contract.name(), slice.number, now);
  Batch batch = grade_cases(slice.number, contract, cases.take(), runner, run);
  list_only(batch, witnesses, listed_of_each_finding);
  return batch;
}

}  // namespace robust
