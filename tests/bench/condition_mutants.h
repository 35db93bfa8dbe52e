// Operator and operand mutants of a condition, and whether some cases tell each from the original.
// It evaluates the tree itself, and shares nothing with the planners but the runner's readings.
#pragma once

#include <functional>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "targets/goals/terms.h"

namespace robust::testing {

struct Formula {
  enum class Kind : std::uint8_t { yes, no, unknown, term, negation, both, either, choice };

  Kind kind = Kind::unknown;
  Probe probe;
  std::vector<Formula> parts;
};

inline Formula negated(Formula formula) { return {Formula::Kind::negation, {}, {std::move(formula)}}; }

inline Formula formula_of(const Condition& condition, const Terms& terms, const Decision& decision) {
  using enum Formula::Kind;
  if (condition->form == Term::Form::literal) return {condition->text == "false" ? no : yes};
  if (!is_connective(*condition)) {
    const std::optional<Probe> probe = terms.probe_of(condition, decision);
    return probe ? Formula{term, *probe} : Formula{};
  }
  const std::string& mark = condition->text;
  Formula formula{mark == "!" ? negation : mark == "&&" ? both : mark == "?" ? choice : either};
  for (const Condition& operand : condition->operands)
    formula.parts.push_back(formula_of(operand, terms, decision));
  if (mark == "=>") formula.parts[0] = negated(formula.parts[0]);
  return formula;
}

// From left to right, as in C. Nothing if that meets a term that could not be weighed.
inline std::optional<bool> truth_of(const Formula& formula, std::span<const Reading> readings) {
  using enum Formula::Kind;
  if (formula.kind == yes || formula.kind == no) return formula.kind == yes;
  if (formula.kind == unknown || (formula.kind == term && readings[formula.probe.term] == unweighed))
    return std::nullopt;
  if (formula.kind == term) return formula.probe.holds(readings[formula.probe.term]);
  const std::optional<bool> first = truth_of(formula.parts[0], readings);
  if (!first) return std::nullopt;
  if (formula.kind == negation) return !*first;
  if (formula.kind == choice) return truth_of(formula.parts[*first ? 1 : 2], readings);
  return *first == (formula.kind == both) ? truth_of(formula.parts[1], readings) : first;
}

inline void gather_probes(const Formula& formula, std::set<Probe>& probes) {
  if (formula.kind == Formula::Kind::term) probes.insert(formula.probe);
  for (const Formula& part : formula.parts) gather_probes(part, probes);
}

// Changes `node` in each way in turn, and calls `visit` with the name of the way while it is changed.
inline void mutate(Formula& node, const std::set<Probe>& probes, const Terms& terms,
                   const std::function<void(const char*)>& visit) {
  using enum Formula::Kind;
  const Formula original = node;
  const auto attempt = [&](const char* way, Formula mutant) {
    node = std::move(mutant);
    visit(way);
  };
  if (node.kind != negation) attempt("negation", negated(original));
  if (original.kind == both || original.kind == either) {
    attempt("logical operator", {original.kind == both ? either : both, {}, original.parts});
    for (const size_t side : {size_t{0}, size_t{1}}) {
      const Formula& inner = original.parts[side];
      if (inner.kind != (original.kind == both ? either : both)) continue;
      Formula shifted = inner;
      shifted.parts[1 - side] = original;
      shifted.parts[1 - side].parts[side] = inner.parts[1 - side];
      attempt("parentheses", shifted);
    }
  }
  if (original.kind == term) {
    const Probe& own = original.probe;
    attempt("constant operand", {yes});
    attempt("constant operand", {no});
    for (const Probe& other : probes) {
      if (other != own) attempt("other operand", {term, other});
    }
    for (const char* mark : {"==", "!=", "<", "<=", ">", ">="}) {
      const Probe::Relation relation = Probe::relation_of(mark).value_or(own.relation);
      if (terms.measured()[own.term].right && relation != own.relation)
        attempt("relational operator", {term, {own.term, relation}});
    }
    for (const int offset : {-1, 1}) {
      if (terms.measured()[own.term].right)
        attempt("operand off by one", {term, {own.term, own.relation, offset}});
    }
  }
  node = original;
  for (Formula& part : node.parts) mutate(part, probes, terms, visit);
}

}  // namespace robust::testing
