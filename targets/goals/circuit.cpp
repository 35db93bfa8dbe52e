#include "targets/goals/circuit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <unordered_set>

namespace robust {
namespace {

using Relation = Probe::Relation;
using Wire = Circuit::Wire;

constexpr double impossible = 1e6;

std::uint32_t number_of(Wire wire) { return static_cast<std::uint32_t>(wire); }

// It grows with the logarithm, so that a step counts among 64-bit numbers as it does among small ones.
double distance_to_other_side(const Probe& probe, Reading reading) {
  if (probe.relation == Relation::is_true || std::isnan(reading)) return 1;
  const double bits = std::log2(1 + std::fabs(reading - probe.offset));
  return Circuit::least_miss + (bits <= 64 ? bits : 64 + (bits - 64) / 16) / 64;
}

}  // namespace

std::optional<Relation> Probe::relation_of(std::string_view mark) {
  static constexpr std::array<std::string_view, 6> marks{"==", "!=", "<", "<=", ">", ">="};
  const auto* found = std::ranges::find(marks, mark);
  return found == marks.end() ? std::nullopt
                              : std::optional(static_cast<Relation>(found - marks.begin() + 1));
}

bool Probe::holds(Reading reading) const {
  switch (relation) {
    case Relation::equal: return reading == offset;
    case Relation::less: return reading < offset;
    case Relation::at_most: return reading <= offset;
    case Relation::greater: return reading > offset;
    case Relation::at_least: return reading >= offset;
    case Relation::is_true:
    case Relation::unequal: break;
  }
  return reading != offset;
}

bool Circuit::Need::is_met(std::span<const Reading> readings) const {
  return readings[probe.term] != unweighed && probe.holds(readings[probe.term]) == wanted;
}

Wire Circuit::add(const Gate& gate) {
  gates_.push_back(gate);
  return Wire{static_cast<std::uint32_t>(2 * (gates_.size() - 1))};
}

Wire Circuit::probe(const Probe& asked) {
  if (asked.relation == Relation::unequal) return !probe({asked.term, Relation::equal, asked.offset});
  const auto [entry, is_new] = probes_.try_emplace(asked);
  if (is_new) entry->second = add({Gate::Kind::probe, asked});
  return entry->second;
}

Wire Circuit::undecided() { return add({Gate::Kind::undecided}); }

Wire Circuit::both(Wire first, Wire second) {
  if (second < first) std::swap(first, second);
  if (first == Wire::never || first == !second) return Wire::never;
  if (first == Wire::always || first == second) return second;
  const auto [entry, is_new] =
      conjunctions_.try_emplace(std::uint64_t{number_of(first)} << 32 | number_of(second));
  if (is_new) entry->second = add({Gate::Kind::conjunction, {}, first, second});
  return entry->second;
}

void Circuit::measure(std::span<const Reading> readings, Distances& into) const {
  into.of_wire_.resize(2 * gates_.size());
  double* distance = into.of_wire_.data();
  for (const Gate& gate : gates_) {
    if (gate.kind == Gate::Kind::conjunction) {
      distance[0] = std::min(into[gate.first] + into[gate.second], impossible);
      distance[1] = std::min(into[!gate.first], into[!gate.second]);
    } else if (gate.kind != Gate::Kind::probe) {
      distance[0] = 0;
      distance[1] = gate.kind == Gate::Kind::constant ? impossible : 0;
    } else if (const Reading reading = readings[gate.probe.term]; reading == unweighed) {
      distance[0] = distance[1] = doubt;
    } else {
      const bool holds = gate.probe.holds(reading);
      distance[holds ? 0 : 1] = 0;
      distance[holds ? 1 : 0] = distance_to_other_side(gate.probe, reading);
    }
    distance += 2;
  }
}

void Circuit::add_needs(Wire wire, const Distances& distances, size_t most, std::vector<Need>& needs) const {
  std::unordered_set<Wire> seen;
  for (std::vector<Wire> pending{wire}; !pending.empty() && needs.size() < most;) {
    const Wire next = pending.back();
    pending.pop_back();
    if (distances[next] < least_miss || !seen.insert(next).second) continue;
    const Gate& gate = gates_[number_of(next) / 2];
    const bool wanted = number_of(next) % 2 == 0;
    if (gate.kind == Gate::Kind::probe && std::ranges::count(needs, Need{gate.probe, wanted}) == 0)
      needs.push_back({gate.probe, wanted});
    if (gate.kind != Gate::Kind::conjunction) continue;
    std::array parts{wanted ? gate.first : !gate.first, wanted ? gate.second : !gate.second};
    if (distances[parts[0]] < distances[parts[1]]) std::swap(parts[0], parts[1]);
    pending.insert(pending.end(), parts.begin(), parts.end());
  }
}

}  // namespace robust
