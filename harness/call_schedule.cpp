#include "harness/call_schedule.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <stdexcept>
#include <unordered_set>

#include "harness/goal_batches.h"
#include "typevalues/random.h"

namespace robust {
namespace {

// Large enough to repay a runner's child for taking its image, and small enough to keep every core busy.
constexpr std::uint64_t batch_slots = 3000;
constexpr size_t announced_at_once = 64;
constexpr std::uint64_t first_searched = 2 * Batch::first_found;

struct DictionaryPlan {
  std::vector<NamedValues> names;
  Plan plan;
};

DictionaryPlan plan_of(const Contract& contract, const PlanOptions& options) {
  std::vector<NamedValues> names;
  std::vector<std::vector<PlannedValue>> dimensions;
  for (const Parameter& parameter : contract.parameters) {
    const Type& type = *parameter.type;
    std::vector<PlannedValue>& values = dimensions.emplace_back();
    for (const std::uint16_t own : parameter.values)
      values.push_back({type.values[own].name, type.values[own].ordinary});
    for (size_t i = 0; parameter.takes_made_values() && i < options.random; ++i)
      values.push_back({value_name(type, type.values.size() + i)});
    names.push_back({parameter.name});
    for (const PlannedValue& value : values) names.back().values.push_back(value.name);
  }
  try {
    return {std::move(names), Plan(dimensions, options.strength, hash_of(contract.name(), options.seed))};
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{} would have {}", contract.name(), error.what()));
  }
}

CaseSource dictionary_source(const Contract& contract, const std::shared_ptr<const DictionaryPlan>& planned) {
  const std::uint64_t slots = planned->plan.slots();
  const std::uint64_t batches = (slots + batch_slots - 1) / batch_slots;
  const auto grade = [=, &contract](std::uint64_t number, std::uint64_t part, Runner& runner,
                                    const CallRun& run) {
    const std::uint64_t size = (slots + batches - 1) / batches;
    CaseList cases{planned->names};
    cases.count = planned->plan.rows(part * size, std::min((part + 1) * size, slots), cases.picks);
    return grade_cases(number, contract, std::move(cases), runner, run);
  };
  return {.contract = &contract, .batches = batches, .cases = slots, .grade = grade};
}

void drop_planned(CaseList& cases, const DictionaryPlan& planned) {
  const size_t width = cases.parameters.size();
  std::vector<std::vector<size_t>> in_plan(width);
  for (size_t i = 0; i < width; ++i) {
    const std::vector<std::string>& names = planned.names[i].values;
    for (const std::string& name : cases.parameters[i].values)
      in_plan[i].push_back(static_cast<size_t>(std::ranges::find(names, name) - names.begin()));
  }
  std::vector<Point> rows(cases.count);
  for (size_t at = 0; at < cases.picks.size(); ++at)
    rows[at / width][at % width] = static_cast<std::uint16_t>(in_plan[at % width][cases.picks[at]]);
  std::unordered_set<Point, PointHash> unplanned(rows.begin(), rows.end());
  for (std::uint64_t first = 0; first < planned.plan.slots() && !unplanned.empty();
       first += 16 * batch_slots) {
    std::vector<std::uint16_t> picks;
    const size_t count =
        planned.plan.rows(first, std::min(first + 16 * batch_slots, planned.plan.slots()), picks);
    for (size_t row = 0; row < count; ++row) {
      Point point{};
      std::copy_n(picks.data() + row * width, width, point.begin());
      unplanned.erase(point);
    }
  }
  const std::vector<std::uint16_t> all = std::exchange(cases.picks, {});
  cases.count = 0;
  for (size_t row = 0; row < rows.size(); ++row) {
    if (!unplanned.contains(rows[row])) continue;
    cases.picks.insert(cases.picks.end(), all.data() + row * width, all.data() + (row + 1) * width);
    ++cases.count;
  }
}

CaseSource derived_source(const Contract& contract, const std::shared_ptr<const DictionaryPlan>& planned,
                          std::uint64_t seed) {
  constexpr std::uint64_t usual_worth = 200;  // In the time of so many planned cases.
  const auto grade = [=, &contract](std::uint64_t number, std::uint64_t, Runner& runner, const CallRun& run) {
    CaseList cases = derived_cases(contract, seed, runner, run);
    drop_planned(cases, *planned);
    return grade_cases(number, contract, std::move(cases), runner, run);
  };
  return {.contract = &contract, .batches = 1, .cases = usual_worth, .is_found = true, .grade = grade};
}

}  // namespace

std::vector<CaseSource> planned_sources(std::span<const Contract> contracts, const PlanOptions& options) {
  std::vector<CaseSource> sources;
  for (const Contract& contract : contracts) {
    const auto planned = std::make_shared<const DictionaryPlan>(plan_of(contract, options));
    sources.push_back(dictionary_source(contract, planned));
    if (options.derives && !contract.parameters.empty())
      sources.push_back(derived_source(contract, planned, options.seed));
  }
  return sources;
}

CallSchedule::CallSchedule(std::vector<CaseSource> sources, const SearchOptions& search, const CallRun& run)
    : sources_(std::move(sources)), search_(search), run_(run) {
  std::uint64_t planned = 0;
  std::uint64_t found = Batch::first_found;
  std::uint64_t cases = 0;
  for (const CaseSource& source : sources_) {
    const bool is_missing = !run.built.why_missing(*source.contract).empty();
    for (std::uint64_t part = 0; part < source.batches; ++part) {
      const std::uint64_t number = source.is_found ? found++ : planned++;
      if (is_missing || !run.campaign.is_due(number)) continue;
      due_.push_back({number, &source, part});
      cases += source.cases / source.batches;
    }
    can_search_ |= search.time.count() > 0 && is_searchable(source);
  }
  run.campaign.expect(cases);
}

bool CallSchedule::is_searchable(const CaseSource& source) const {
  const Contract& contract = *source.contract;
  return source.is_found && std::ranges::any_of(contract.parameters, &Parameter::takes_made_values) &&
         run_.built.why_missing(contract).empty() && run_.built.why_unusable(contract).empty();
}

// A slice for each contract that can take made values, in an order that lets a short search see all sorts.
void CallSchedule::add_search_pass() {
  if (passes_ == 0) {
    deadline_ = std::chrono::steady_clock::now() + search_.time;
    run_.campaign.expect(std::uint64_t{0});
    run_.campaign.expect(search_.time);
  }
  due_.clear();
  taken_ = 0;
  const auto contracts = static_cast<std::uint64_t>(std::ranges::count_if(sources_, &CaseSource::is_found));
  std::uint64_t number = first_searched + passes_ * contracts;
  for (const CaseSource& source : sources_) {
    if (is_searchable(source) && run_.campaign.is_due(number))
      due_.push_back({number, &source, passes_, true});
    if (source.is_found) ++number;
  }
  std::ranges::sort(due_, {}, [&](const Due& due) { return Random(search_.seed + due.number).next(); });
  ++passes_;
}

void CallSchedule::announce_from(size_t place) const {
  std::vector<std::uint64_t> numbers;
  for (size_t i = place; i < std::min(place + announced_at_once, due_.size()); ++i)
    numbers.push_back(due_[i].number);
  run_.campaign.store().announce(numbers);
}

std::optional<CallSchedule::Due> CallSchedule::next() {
  const std::scoped_lock lock(mutex_);
  const auto has_time = [&] {
    return !run_.campaign.stopping() && (passes_ == 0 || std::chrono::steady_clock::now() < deadline_);
  };
  while (taken_ == due_.size() && can_search_ && has_time()) add_search_pass();
  if (taken_ == due_.size() || !has_time()) return std::nullopt;
  if (taken_ % announced_at_once == 0) announce_from(taken_);
  return due_[taken_++];
}

void CallSchedule::run(const Due& due, Runner& runner) const {
  const Contract& contract = *due.source->contract;
  if (due.is_search) {
    run_.campaign.add(searched_batch(
        contract, {due.number, due.part, search_.algorithm, search_.seed, deadline_}, runner, run_));
    return;
  }
  Batch graded = due.source->grade(due.number, due.part, runner, run_);
  run_.campaign.advance(due.source->cases / due.source->batches);
  run_.campaign.add(std::move(graded));
}

}  // namespace robust
