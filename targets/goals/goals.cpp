#include "targets/goals/goals.h"

#include <fmt/core.h>

#include <algorithm>

namespace robust {
namespace {

using Kind = Clause::Kind;
using Wire = Circuit::Wire;

constexpr size_t most_paths = 12;  // Of either outcome. They grow exponentially, and impact goals do not.
constexpr size_t most_in_company = 8;
constexpr size_t most_goals = 20000;

}  // namespace

Goals::Goals(const Contract& contract) : contract_(contract), terms_(contract) {
  Goal defined;
  for (size_t i = 0; i < contract.clauses.size() && contract.clauses[i].kind == Kind::undefined; ++i)
    defined.required = circuit_.both(defined.required, !holding(i));
  goals_.push_back(defined);
  for (const Decision& decision : terms_.decisions()) {
    // At the edge of being slow, the machine's speed would decide whether a case counts as run.
    if (contract.clauses[decision.clause].kind == Kind::slow) continue;
    Goal goal = context_of(decision);
    const size_t first = goals_.size();
    add_impacts(decision.condition, decision, goal, goal.required);
    if (decision.after_call) continue;
    add_companies(first);
    goal.kind = Goal::Kind::path;
    for (const bool wanted : {true, false}) {
      for (const Wire path : paths(decision.condition, decision, wanted)) add(goal, path);
    }
  }
}

Wire Goals::wire_of(const Condition& condition, const Decision& decision) {
  const std::pair key(condition.get(), decision.after_call);
  if (const auto known = wires_.find(key); known != wires_.end()) return known->second;
  const Term& term = *condition;
  if (term.form == Term::Form::literal) return term.text == "false" ? Wire::never : Wire::always;
  if (!is_connective(term)) {
    const std::optional<Probe> probe = terms_.probe_of(condition, decision);
    return wires_[key] = probe ? circuit_.probe(*probe) : circuit_.undecided();
  }
  const Wire first = wire_of(term.operands[0], decision);
  if (term.form == Term::Form::unary) return !first;
  const Wire second = wire_of(term.operands[1], decision);
  if (term.form == Term::Form::choice) {
    const Wire otherwise = circuit_.both(!first, wire_of(term.operands[2], decision));
    return wires_[key] = circuit_.either(circuit_.both(first, second), otherwise);
  }
  return wires_[key] = term.text == "&&" ? circuit_.both(first, second)
                                         : circuit_.either(term.text == "=>" ? !first : first, second);
}

Wire Goals::holding(size_t clause) {
  const Condition& when = contract_.clauses[clause].when;
  return when ? wire_of(when, {clause, when, false}) : Wire::always;
}

// What must hold for the decision to be made at all, and what should for its outcome to show.
Goal Goals::context_of(const Decision& decision) {
  const Kind own = contract_.clauses[decision.clause].kind;
  Goal goal{.kind = Goal::Kind::impact, .clause = decision.clause};
  for (size_t i = 0; i < contract_.clauses.size(); ++i) {
    const Kind other = contract_.clauses[i].kind;
    const bool fails = other == Kind::shall_fail || other == Kind::may_fail;
    if (i == decision.clause || (other != Kind::undefined && (!fails || own == Kind::on_failure))) continue;
    const bool rules_out =
        other == Kind::undefined ? i < decision.clause : other == Kind::shall_fail && own == Kind::ensures;
    Wire& wire = rules_out ? goal.required : goal.preferred;
    if (holding(i) != Wire::always) wire = circuit_.both(wire, !holding(i));
  }
  if (decision.after_call) goal.required = circuit_.both(goal.required, holding(decision.clause));
  return goal;
}

void Goals::add(const Goal& goal, Wire further) {
  const Wire required = circuit_.both(goal.required, further);
  if (required == Wire::never || goals_.size() == most_goals) return;
  if (known_.emplace(required, goal.preferred, goal.clause).second)
    goals_.emplace_back(goal).required = required;
}

// A term decides if, at each connective above it, the other operands leave the outcome to its side.
void Goals::add_impacts(const Condition& condition, const Decision& decision, Goal goal, Wire evaluated) {
  const Term& term = *condition;
  if (!is_connective(term)) {
    goal.own = terms_.probe_of(condition, decision);
    if (!goal.own || terms_.measured()[goal.own->term].parameters == 0) return;
    const Probe probe = *goal.own;
    goal.term = condition;
    for (const bool wanted : {true, false}) {
      goal.wanted = wanted;
      const Wire as_wanted = wanted ? circuit_.probe(probe) : !circuit_.probe(probe);
      add(goal, as_wanted);
      add({Goal::Kind::value, goal.clause, condition, wanted, evaluated, goal.preferred, probe}, as_wanted);
    }
    goal.kind = Goal::Kind::boundary;
    for (int offset = -1; offset <= 1 && terms_.measured()[probe.term].has_neighbours; ++offset)
      add(goal, circuit_.probe({probe.term, Probe::Relation::equal, offset}));
    return;
  }
  const auto below = [&](size_t operand, Wire provided) {
    Goal narrower = goal;
    narrower.required = circuit_.both(goal.required, provided);
    const Wire reached = operand == 0 ? evaluated : circuit_.both(evaluated, provided);
    if (reached != Wire::never) add_impacts(term.operands[operand], decision, narrower, reached);
  };
  if (term.form == Term::Form::unary) return below(0, Wire::always);
  const Wire first = wire_of(term.operands[0], decision);
  const Wire second = wire_of(term.operands[1], decision);
  if (term.form == Term::Form::choice) {
    const Wire third = wire_of(term.operands[2], decision);
    below(0, circuit_.either(circuit_.both(second, !third), circuit_.both(!second, third)));
    below(1, first);
    return below(2, !first);
  }
  below(0, term.text == "&&" ? second : !second);
  below(1, term.text == "||" ? !first : first);
}

// Weyuker's stronger strategies: while one term decides, each other is true in one case and false in another.
// That tells a term from its neighbours, and shows misplaced parentheses.
void Goals::add_companies(size_t first) {
  std::vector<Goal> impacts;
  std::set<Probe> others;
  for (const Goal& goal : std::span(goals_).subspan(first)) {
    if (goal.kind == Goal::Kind::impact) impacts.push_back(goal);
    if (goal.own) others.insert(*goal.own);
  }
  if (others.size() < 3 || others.size() > most_in_company) return;
  for (Goal& goal : impacts) {
    goal.kind = Goal::Kind::company;
    for (const Probe& other : others) {
      if (other == goal.own) continue;
      add(goal, circuit_.probe(other));
      add(goal, !circuit_.probe(other));
    }
  }
}

// None if there would be too many.
std::vector<Wire> Goals::paths(const Condition& condition, const Decision& decision, bool wanted) {
  const Term& term = *condition;
  if (term.form == Term::Form::unary && is_connective(term))
    return paths(term.operands[0], decision, !wanted);
  if (term.form != Term::Form::binary || !is_connective(term) || term.size > 32 * most_paths)
    return {wanted ? wire_of(condition, decision) : !wire_of(condition, decision)};
  const bool goes_on_if = term.text != "||";
  const bool cut_short_gives = term.text != "&&";
  std::vector<Wire> all;
  if (wanted == cut_short_gives) all = paths(term.operands[0], decision, !goes_on_if);
  const std::vector<Wire> ends = paths(term.operands[1], decision, wanted);
  for (const Wire start : paths(term.operands[0], decision, goes_on_if)) {
    for (const Wire end : ends) all.push_back(circuit_.both(start, end));
  }
  return all.size() <= most_paths ? all : std::vector<Wire>();
}

double Goals::cost(const Goal& goal, std::span<const Reading> readings, const Circuit::Distances& distances) {
  constexpr double weight_of_preference = 1e-3;
  const double unknown = goal.own && readings[goal.own->term] == unweighed ? 2 : 0;
  const double preferred = distances[goal.preferred];
  return distances[goal.required] + unknown +
         (preferred < Circuit::least_miss ? 0 : weight_of_preference * std::min(preferred, 20.0));
}

std::vector<Circuit::Need> Goals::needs(const Goal& goal, std::span<const Reading> readings,
                                        const Circuit::Distances& distances) const {
  constexpr size_t most = 6;
  std::vector<Circuit::Need> needs;
  if (goal.own && readings[goal.own->term] == unweighed) needs.push_back({*goal.own, goal.wanted});
  circuit_.add_needs(goal.required, distances, most, needs);
  if (needs.empty()) circuit_.add_needs(goal.preferred, distances, most, needs);
  return needs;
}

std::string Goals::unreached_text(const Goal& goal, bool has_held) const {
  if (!goal.term)
    return is_property(contract_.function) ? "the assumptions are never met" : "no call is defined";
  const std::string clause = clause_name(contract_, contract_.clauses[goal.clause]);
  if (!has_held) return fmt::format("{}: {} is never {}", clause, to_text(goal.term), goal.wanted);
  return fmt::format("{}: {} never decides by being {}", clause, to_text(goal.term), goal.wanted);
}

}  // namespace robust
