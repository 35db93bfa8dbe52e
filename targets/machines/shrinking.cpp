#include "targets/machines/shrinking.h"

#include <algorithm>

namespace robust {
namespace {

// Candidates are tried some at a time, as a request to a runner costs as much as several sequences.
constexpr size_t trials_at_once = 8;
constexpr size_t longest_for_pairs = 12;

Sequence without(Sequence sequence, size_t first, size_t count) {
  const auto start = sequence.begin() + static_cast<std::ptrdiff_t>(first);
  sequence.erase(start, start + static_cast<std::ptrdiff_t>(count));
  return sequence;
}

// The last step stays. Some steps can go only together, such as a lock and its unlock.
std::vector<Sequence> deletions(const Sequence& sequence) {
  std::vector<Sequence> all;
  const size_t size = sequence.size() - 1;
  for (size_t count = size; count > 0; count = count > 4 ? count * 2 / 3 : count - 1) {
    for (size_t first = 0; first + count <= size; ++first) all.push_back(without(sequence, first, count));
  }
  return all;
}

std::vector<Sequence> pair_deletions(const Sequence& sequence) {
  std::vector<Sequence> all;
  for (size_t second = 2; second + 1 < sequence.size(); ++second) {
    for (size_t first = 0; first + 1 < second; ++first)
      all.push_back(without(without(sequence, second, 1), first, 1));
  }
  return all;
}

}  // namespace

bool is_variant(const Machine& machine, const Sequence& simpler, const Sequence& other) {
  const auto is_needed = [&](std::uint16_t step) {
    return std::count(other.begin(), other.end() - 1, step) > 0;
  };
  return machine.steps[simpler.back()].kind == machine.steps[other.back()].kind &&
         simpler.size() >= telling_history && std::all_of(simpler.begin(), simpler.end() - 1, is_needed);
}

Shrinker::Shrinker(const Machine& machine, Trial trial) : machine_(machine), trial_(std::move(trial)) {
  for (const Step& step : machine.steps) {
    const auto probe = std::ranges::find(machine.probes, ranks_.size());
    ranks_.push_back(static_cast<size_t>(probe - machine.probes.begin()) +
                     (probe == machine.probes.end() ? ranks_.size() : 0));
    kinds_.push_back(static_cast<size_t>(std::ranges::find(machine.steps, step.kind, &Step::kind) -
                                         machine.steps.begin()));
  }
}

bool Shrinker::is_simpler(const Sequence& one, const Sequence& other) const {
  if (one.size() != other.size()) return one.size() < other.size();
  return std::ranges::lexicographical_compare(
      one, other, [&](size_t left, size_t right) { return ranks_[left] < ranks_[right]; });
}

const Sequence* Shrinker::explanation(const Failing& failing) {
  for (const auto& [core, simplest] : explained_) {
    if (core.sequence.back() != failing.sequence.back() || core.fault.mark != failing.fault.mark) continue;
    std::vector<Sequence> part(1);
    auto wanted = core.sequence.rbegin();
    for (auto step = failing.sequence.rbegin();
         step != failing.sequence.rend() && wanted != core.sequence.rend(); ++step) {
      if (kinds_[*step] != kinds_[*wanted]) continue;
      part[0].insert(part[0].begin(), *step);
      ++wanted;
    }
    if (wanted != core.sequence.rend()) continue;
    // Another step of the same kind need not bring the same fault out.
    if (part[0] == core.sequence || part[0] == failing.sequence || first_like(failing, part))
      return &simplest;
  }
  return nullptr;
}

// A step gives way only to a probe or to one of its own kind: any other could turn this fault into a
// different one, and so hide it.
std::vector<Sequence> Shrinker::substitutions(const Sequence& sequence) const {
  std::vector<Sequence> all;
  for (size_t place = 0; place < sequence.size(); ++place) {
    for (const std::uint16_t probe : machine_.probes) {
      all.push_back(without(sequence, place, sequence.size() - place));
      all.back().push_back(probe);
      all.emplace_back(sequence)[place] = probe;
    }
    for (size_t step = 0; step < kinds_.size(); ++step) {
      if (kinds_[step] == kinds_[sequence[place]])
        all.emplace_back(sequence)[place] = static_cast<std::uint16_t>(step);
    }
  }
  return all;
}

// Runs those of the next few that are new, and gives the end of them.
Shrinker::Candidate Shrinker::try_some(Candidate first, Candidate last) {
  Model model(machine_);
  std::vector<Sequence> untried;
  for (; first != last && untried.size() < trials_at_once; ++first) {
    if (tried_.try_emplace(*first).second && model.allows(*first)) untried.push_back(*first);
    model.forget();
  }
  if (untried.empty()) return first;
  const std::vector<std::optional<SequenceFault>> faults = trial_(untried);
  for (size_t i = 0; i < untried.size(); ++i) tried_[untried[i]] = faults[i];
  return first;
}

std::optional<Shrinker::Failing> Shrinker::first_like(const Failing& failing,
                                                      std::vector<Sequence> candidates) {
  std::erase_if(candidates,
                [&](const Sequence& candidate) { return !is_simpler(candidate, failing.sequence); });
  std::ranges::sort(candidates,
                    [&](const Sequence& one, const Sequence& other) { return is_simpler(one, other); });
  for (auto next = candidates.cbegin(); next != candidates.cend();) {
    for (const auto end = try_some(next, candidates.cend()); next != end; ++next) {
      const std::optional<SequenceFault> fault = tried_[*next];
      if (!fault || fault->place + 1 != next->size() || fault->grade != failing.fault.grade) continue;
      if (has_same_cause(failing, {*next, *fault})) return Failing{*next, *fault};
    }
  }
  return std::nullopt;
}

// That another kind of step fails after the same history says little, unless that is long and all of it
// needed.
bool Shrinker::has_same_cause(const Failing& failing, const Failing& simpler) {
  const Sequence& sequence = simpler.sequence;
  if (sequence.back() == failing.sequence.back()) return simpler.fault.mark == failing.fault.mark;
  const bool is_like = sequence.size() == failing.sequence.size() &&
                       kinds_[sequence.back()] == kinds_[failing.sequence.back()];
  return (is_like || sequence.size() > telling_history) && !first_like(simpler, deletions(sequence));
}

bool Shrinker::improve(Failing& failing, std::vector<Sequence> candidates) {
  std::optional<Failing> simpler = first_like(failing, std::move(candidates));
  if (!simpler) return false;
  failing = *std::move(simpler);
  return true;
}

Sequence Shrinker::simplest(Sequence sequence, SequenceFault fault) {
  sequence.resize(fault.place + 1);
  Failing failing{std::move(sequence), fault};
  std::vector<Failing> cores;
  const Sequence* known = nullptr;
  while ((known = explanation(failing)) == nullptr) {
    if (improve(failing, deletions(failing.sequence))) continue;
    if (failing.sequence.size() <= longest_for_pairs && improve(failing, pair_deletions(failing.sequence)))
      continue;
    cores.push_back(failing);
    if (!improve(failing, substitutions(failing.sequence))) break;
  }
  Sequence result = known != nullptr ? *known : failing.sequence;
  for (Failing& core : cores) explained_.push_back({std::move(core), result});
  return result;
}

}  // namespace robust
