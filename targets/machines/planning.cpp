#include "targets/machines/planning.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <stdexcept>
#include <unordered_map>
#include <unordered_set>

#include "typevalues/random.h"

namespace robust {
namespace {

// A sequence stops at its first fault, so a long one would leave much untried on a faulty system.
constexpr size_t tour_steps = 12;

void add_probes(const Machine& machine, Model& model, Model::State state, Sequence& sequence) {
  for (const std::uint16_t probe : machine.probes) {
    if (!model.allows(state, probe)) continue;
    state = model.after(state, probe);
    sequence.push_back(probe);
  }
}

class Planner {
 public:
  Planner(const Machine& machine, const Cover& cover)
      : machine_(machine), cover_(cover), lasting_(machine), model_(machine) {}

  SequencePlan plan() {
    const Coverage coverage = cover_.coverage;
    explore();
    std::unordered_set<std::uint64_t> visited;
    // The deepest come first, since the way to them covers others.
    for (size_t number = transitions_.size(); coverage == Coverage::states && number-- > 1;) {
      if (!transitions_[number].enters_new_state || visited.contains(transitions_[number].to)) continue;
      for (size_t on = number; on != 0; on = transitions_[on].parent) visited.insert(transitions_[on].to);
      add(path_to(number), transitions_[number].state);
    }
    // Each has a sequence of its own, so that no other fault hides it, and the probes see what it did.
    for (size_t number = 1; coverage != Coverage::states && number < transitions_.size(); ++number)
      add(path_to(number), transitions_[number].state);
    for (size_t number = 1; coverage == Coverage::pairs && number < transitions_.size(); ++number) {
      while (!transitions_[number].untried.empty()) tour_from(number);
    }
    return std::move(plan_);
  }

 private:
  struct Successor {
    std::uint16_t step;
    std::uint32_t transition;
  };
  // The first of all only stands for the start.
  struct Transition {
    size_t parent = 0;
    std::uint16_t step = 0;
    size_t depth = 0;
    std::uint64_t to = 0;
    bool enters_new_state = false;
    Model::State state;  // As its first instance leaves the model.
    std::vector<Successor> successors;
    std::vector<Successor> untried;  // The pairs that it begins, and that no sequence has yet.
  };

  static std::uint64_t key_of(std::uint64_t from, size_t step, std::uint64_t to) {
    return Random(Random(from + step).next() ^ to).next();
  }

  [[noreturn]] void refuse(size_t limit, std::string_view what) const {
    throw std::runtime_error(
        fmt::format("{}: {} has more than {} {}: let its \"cover\" tell fewer models apart", machine_.place,
                    machine_.name, limit, what));
  }

  void explore() {
    transitions_.push_back({.enters_new_state = true, .state = lasting_.initial()});
    std::unordered_set<std::uint64_t> states{transitions_[0].to =
                                                 lasting_.digest(transitions_[0].state, cover_)};
    for (size_t number = 0; number < transitions_.size(); ++number) {
      Transition& first = transitions_[number];
      if (cover_.coverage != Coverage::pairs && !first.enters_new_state) continue;
      for (size_t index = 0; index < machine_.steps.size(); ++index) {
        if (!model_.allows(first.state, index)) continue;
        const auto step = static_cast<std::uint16_t>(index);
        const std::uint64_t to = model_.digest(model_.after(first.state, step), cover_);
        const auto [second, is_new] =
            numbers_.try_emplace(key_of(first.to, step, to), static_cast<std::uint32_t>(transitions_.size()));
        if (is_new) {
          if (first.depth == Machine::max_length / 2) refuse(first.depth, "steps on the way to a state");
          transitions_.push_back({number, step, first.depth + 1, to, states.insert(to).second,
                                  lasting_.after(first.state, step)});
        }
        first.successors.push_back({step, second->second});
      }
      first.untried = first.successors;
      model_.forget();
      if (number > 0 && cover_.coverage == Coverage::pairs) plan_.pairs += first.untried.size();
      if (transitions_.size() > SequencePlan::max_transitions)
        refuse(SequencePlan::max_transitions, "transitions");
      if (plan_.pairs > SequencePlan::max_pairs) refuse(SequencePlan::max_pairs, "pairs of transitions");
    }
    plan_.states = states.size();
    plan_.transitions = transitions_.size() - 1;
  }

  Sequence path_to(size_t number) const {
    Sequence path;
    for (; number != 0; number = transitions_[number].parent) path.push_back(transitions_[number].step);
    std::ranges::reverse(path);
    return path;
  }

  void add(Sequence sequence, Model::State state) {
    add_probes(machine_, model_, std::move(state), sequence);
    model_.forget();
    if (known_.insert(sequence).second) plan_.sequences.push_back(std::move(sequence));
  }

  struct Tour {
    Sequence sequence;
    Model::State state;
    size_t last;  // Transition.
  };

  // Other models than the first of their state may not allow the step, or be led elsewhere by it.
  bool follow(Tour& tour, const Successor& successor) {
    if (!model_.allows(tour.state, successor.step)) return false;
    Model::State next = model_.after(tour.state, successor.step);
    if (model_.digest(next, cover_) != transitions_[successor.transition].to) return false;
    tour.sequence.push_back(successor.step);
    tour.state = std::move(next);
    tour.last = successor.transition;
    return true;
  }

  bool begins_untried(const Successor& successor) const {
    return !transitions_[successor.transition].untried.empty();
  }

  bool make_new_pair(Tour& tour) {
    std::vector<Successor>& untried = transitions_[tour.last].untried;
    for (const bool takes_dead_end : {false, true}) {
      const auto made = std::ranges::find_if(untried, [&](const Successor& next) {
        return begins_untried(next) != takes_dead_end && follow(tour, next);
      });
      if (made == untried.end()) continue;
      untried.erase(made);
      return true;
    }
    return false;
  }

  // A step or two that bring nothing new still cost less than a fresh start.
  bool make_detour(Tour& tour) {
    const std::vector<Successor>& successors = transitions_[tour.last].successors;
    const auto take = [&](const Successor& next) { return begins_untried(next) && follow(tour, next); };
    return std::ranges::any_of(successors, take) ||
           std::ranges::any_of(successors, [&](const Successor& next) {
             return std::ranges::any_of(transitions_[next.transition].successors,
                                        [&](const Successor& later) { return begins_untried(later); }) &&
                    follow(tour, next);
           });
  }

  // Its first step always makes a new pair, as that was found from this very model.
  void tour_from(size_t number) {
    Tour tour{path_to(number), transitions_[number].state, number};
    Tour useful = tour;
    for (size_t taken = 0; taken < tour_steps; ++taken) {
      if (make_new_pair(tour)) {
        useful = tour;
      } else if (!make_detour(tour)) {
        break;
      }
    }
    add(std::move(useful.sequence), std::move(useful.state));
  }

  const Machine& machine_;
  const Cover& cover_;
  Model lasting_;  // For the states of `transitions_`.
  Model model_;
  std::deque<Transition> transitions_;
  std::unordered_map<std::uint64_t, std::uint32_t> numbers_;
  std::set<Sequence> known_;
  SequencePlan plan_;
};

}  // namespace

SequencePlan covering_sequences(const Machine& machine, const Cover& cover) {
  return Planner(machine, cover).plan();
}

Sequence random_walk(const Machine& machine, std::uint64_t seed, std::uint64_t number) {
  Random random(Random(hash_of(machine.name, seed) + number).next());
  // Each walk favours some kinds of step, which takes it further than an even mixture would (swarm testing).
  const std::uint64_t taste = random.next();
  std::map<std::string_view, std::vector<std::uint16_t>> kinds;
  for (size_t step = 0; step < machine.steps.size(); ++step)
    kinds[machine.steps[step].kind].push_back(static_cast<std::uint16_t>(step));
  std::vector<const std::vector<std::uint16_t>*> urn;
  for (const auto& [kind, steps] : kinds)
    urn.insert(urn.end(), hash_of(kind, taste) % 2 == 0 ? 1 : 6, &steps);

  Model model(machine);
  Model::State state = model.initial();
  const auto can_go_on = [&](const Model::State& from) {
    for (size_t step = 0; step < machine.steps.size(); ++step) {
      if (model.allows(from, step)) return true;
    }
    return false;
  };
  Sequence sequence;
  for (size_t misses = 0; sequence.size() < machine.walk_length && misses < 20 * machine.steps.size();
       ++misses) {
    const std::vector<std::uint16_t>& kind = *urn[random.below(urn.size())];
    const std::uint16_t step = kind[random.below(kind.size())];
    if (!model.allows(state, step)) continue;
    Model::State next = model.after(state, step);
    if (!can_go_on(next) && !sequence.empty() && sequence.size() + 1 < machine.walk_length) continue;
    state = std::move(next);
    sequence.push_back(step);
    misses = 0;
  }
  add_probes(machine, model, std::move(state), sequence);
  return sequence;
}

}  // namespace robust
