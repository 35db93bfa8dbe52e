#include "harness/call_schedule.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <stdexcept>

#include "typevalues/random.h"

namespace robust {
namespace {

// Large enough to repay a runner's child for taking its image, and small enough to keep every core busy.
constexpr std::uint64_t batch_slots = 3000;
constexpr size_t announced_at_once = 64;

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
    for (size_t i = 0; type.random && !parameter.narrowed && i < options.random; ++i)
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
  return {&contract, batches, slots, [=](std::uint64_t batch, Runner&, const CallRun&) {
            const std::uint64_t size = (slots + batches - 1) / batches;
            CaseList cases{planned->names};
            cases.count = planned->plan.rows(batch * size, std::min((batch + 1) * size, slots), cases.picks);
            return cases;
          }};
}

}  // namespace

std::vector<CaseSource> planned_sources(std::span<const Contract> contracts, const PlanOptions& options) {
  std::vector<CaseSource> sources;
  for (const Contract& contract : contracts) {
    const auto planned = std::make_shared<const DictionaryPlan>(plan_of(contract, options));
    sources.push_back(dictionary_source(contract, planned));
  }
  return sources;
}

CallSchedule::CallSchedule(std::vector<CaseSource> sources, const CallRun& run)
    : sources_(std::move(sources)), run_(run) {
  std::uint64_t number = 0;
  std::uint64_t cases = 0;
  for (const CaseSource& source : sources_) {
    first_batches_.push_back(number);
    const bool is_missing = !run.built.why_missing(*source.contract).empty();
    for (const std::uint64_t end = number + source.batches; number < end; ++number) {
      if (is_missing || !run.campaign.is_due(number)) continue;
      due_.push_back(number);
      cases += size_of(number);
    }
  }
  run.campaign.expect(cases);
}

size_t CallSchedule::source_of(std::uint64_t number) const {
  return static_cast<size_t>(std::ranges::upper_bound(first_batches_, number) - first_batches_.begin()) - 1;
}

std::uint64_t CallSchedule::size_of(std::uint64_t number) const {
  const CaseSource& source = sources_[source_of(number)];
  return source.cases / source.batches;
}

std::optional<std::uint64_t> CallSchedule::next() {
  const size_t place = taken_++;
  if (place >= due_.size() || run_.campaign.stopping()) return std::nullopt;
  const size_t first = place / announced_at_once * announced_at_once;
  run_.campaign.store().announce(
      std::span(due_).subspan(first, std::min(announced_at_once, due_.size() - first)));
  return due_[place];
}

Batch CallSchedule::run(std::uint64_t number, Runner& runner) const {
  const size_t place = source_of(number);
  const CaseSource& source = sources_[place];
  Batch graded = grade_cases(number, *source.contract,
                             source.make(number - first_batches_[place], runner, run_), runner, run_);
  run_.campaign.advance(size_of(number));
  return graded;
}

}  // namespace robust
