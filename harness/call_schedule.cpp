#include "harness/call_schedule.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "injectors/calls/survey.h"
#include "typevalues/random.h"

namespace robust {
namespace {

// Large enough to repay a runner's child for taking its image, and small enough to keep every core busy.
constexpr std::uint64_t batch_slots = 3000;
constexpr size_t announced_at_once = 64;

std::uint64_t batches_of(const Plan& plan) { return (plan.slots() + batch_slots - 1) / batch_slots; }

PlannedContract plan_of(const Contract& contract, const PlanOptions& options, std::uint64_t first_batch) {
  std::vector<std::vector<std::uint16_t>> values;
  std::vector<NamedValues> names;
  std::vector<std::vector<PlannedValue>> dimensions;
  for (const Parameter& parameter : contract.parameters) {
    const Type& type = *parameter.type;
    values.push_back(parameter.values);
    for (size_t i = 0; type.random && !parameter.narrowed && i < options.random; ++i) {
      values.back().push_back(static_cast<std::uint16_t>(type.values.size() + i));
    }
    names.push_back({parameter.name});
    dimensions.emplace_back();
    for (const std::uint16_t value : values.back()) {
      names.back().values.push_back(value_name(type, value));
      dimensions.back().push_back(
          {names.back().values.back(), value < type.values.size() && type.values[value].ordinary});
    }
  }
  try {
    return {&contract, std::move(values), std::move(names),
            Plan(dimensions, options.strength, hash_of(contract.name(), options.seed)), first_batch};
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(fmt::format("{} would have {}", contract.name(), error.what()));
  }
}

}  // namespace

CallSchedule::CallSchedule(std::span<const Contract> contracts, const BuiltRunner& built,
                           const PlanOptions& options) {
  std::uint64_t batches = 0;
  for (const Contract& contract : contracts) {
    PlannedContract planned = plan_of(contract, options, batches);
    batches += batches_of(planned.plan);
    if (built.why_missing(contract).empty()) planned_.push_back(std::move(planned));
  }
}

CallBatch CallSchedule::batch(std::uint64_t number) const {
  const PlannedContract& planned =
      *std::prev(std::ranges::upper_bound(planned_, number, {}, &PlannedContract::first_batch));
  const std::uint64_t part = number - planned.first_batch;
  const std::uint64_t parts = batches_of(planned.plan);
  const std::uint64_t size = (planned.plan.slots() + parts - 1) / parts;
  return {number, &planned, part * size, std::min((part + 1) * size, planned.plan.slots())};
}

void CallSchedule::start(Campaign& campaign) {
  std::uint64_t slots = 0;
  for (const PlannedContract& planned : planned_) {
    for (std::uint64_t number = planned.first_batch; number < planned.first_batch + batches_of(planned.plan);
         ++number) {
      if (!campaign.is_due(number)) continue;
      due_.push_back(number);
      slots += batch(number).last_slot - batch(number).first_slot;
    }
  }
  campaign.expect(slots);
}

std::optional<CallBatch> CallSchedule::next(Campaign& campaign) {
  const size_t place = taken_++;
  if (place >= due_.size() || campaign.stopping()) return std::nullopt;
  const size_t first = place / announced_at_once * announced_at_once;
  campaign.store().announce(std::span(due_).subspan(first, std::min(announced_at_once, due_.size() - first)));
  return batch(due_[place]);
}

}  // namespace robust
