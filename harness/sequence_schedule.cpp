#include "harness/sequence_schedule.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "harness/sequence_worker.h"
#include "targets/machines/planning.h"

namespace robust {
namespace {

constexpr std::uint64_t walks_per_random = 50;

// A machine has one batch, so that all its failures are shrunk together, and a cause has one finding.
std::vector<Sequence> sequences_of(const Machine& machine, const PlanOptions& options) {
  std::vector<Sequence> sequences;
  std::set<Sequence> known{{}};
  std::vector<bool> is_made(machine.steps.size());
  const auto add = [&](Sequence sequence) {
    for (const std::uint16_t step : sequence) is_made[step] = true;
    if (known.insert(sequence).second) sequences.push_back(std::move(sequence));
  };
  for (Cover cover : machine.covers) {
    if (options.strength.ways == 1U) cover.coverage = std::min(cover.coverage, Coverage::transitions);
    SequencePlan plan = covering_sequences(machine, cover);
    spdlog::debug("{}: {} states, {} transitions and {} pairs in {} sequences", machine.name, plan.states,
                  plan.transitions, plan.pairs, plan.sequences.size());
    for (Sequence& sequence : plan.sequences) add(std::move(sequence));
  }
  if (sequences.size() > most_sequences_in_batch) {
    throw std::runtime_error(fmt::format("{}: {} needs more than {} sequences: let it cover less",
                                         machine.place, machine.name, most_sequences_in_batch));
  }
  const std::uint64_t walks = machine.walks + walks_per_random * options.random;
  for (std::uint64_t number = 0; number < walks && sequences.size() < most_sequences_in_batch; ++number)
    add(random_walk(machine, options.seed, number));
  for (size_t step = 0; step < is_made.size(); ++step) {
    if (is_made[step]) continue;
    spdlog::warn("{}: no sequence of {} has step \"{}\"", machine.steps[step].written.place, machine.name,
                 machine.steps[step].name);
  }
  return sequences;
}

}  // namespace

std::vector<CaseSource> sequence_sources(std::span<const Machine> machines, const PlanOptions& options) {
  std::vector<CaseSource> sources;
  for (const Machine& machine : machines) {
    sources.push_back({.contract = &machine.start.compiled,
                       .batches = 1,
                       .cases = 20 * machine.steps.size() + machine.walks + walks_per_random * options.random,
                       .grade = [&machine, options](std::uint64_t number, std::uint64_t, Runner& runner,
                                                    const CallRun& run) {
                         return grade_sequences(number, machine, sequences_of(machine, options), runner, run);
                       }});
  }
  return sources;
}

PlannedTarget planned_target(const Machine& machine, const BuiltRunner& built) {
  PlannedTarget target{
      machine.name, machine.start.written.header, {}, built.why_missing(machine.start.compiled)};
  for (const Step& step : machine.steps) {
    const std::string why = built.why_unusable(step.compiled);
    if (!why.empty() && target.missing.empty() && built.why_missing(step.compiled).empty())
      spdlog::warn("step \"{}\" of {}: {}", step.name, machine.name, why);
    for (const Clause& clause : step.written.clauses) {
      if (can_be_exercised(step.written, clause)) target.clauses.push_back(clause_name(step, clause));
    }
  }
  return target;
}

}  // namespace robust
