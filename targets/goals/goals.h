// The conditions that are derived from a contract: what some case should meet, for each clause to be tested.
#pragma once

#include <cstdint>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "targets/goals/terms.h"

namespace robust {

struct Goal {
  enum class Kind : std::uint8_t {
    defined,   // No `undefined` clause holds: a property's assumptions are met.
    value,     // The term is evaluated, and is true, or false.
    impact,    // The same, and it alone decides its condition.
    boundary,  // An impact, with its sides equal or one apart.
    company,   // An impact, with one more term true, or false.
    path,      // One of the ways in which the condition can be evaluated from left to right.
  };

  Kind kind = Kind::defined;
  size_t clause = 0;
  Condition term;  // Null for a path.
  bool wanted = true;
  Circuit::Wire required = Circuit::Wire::always;
  Circuit::Wire preferred = Circuit::Wire::always;  // No other clause hides what this one decides.
  std::optional<Probe> own;                         // It must have been weighed.
};

class Goals {
 public:
  static constexpr double reached_below = Circuit::least_miss;
  static constexpr double settled_below = Circuit::doubt / 2;  // What is preferred holds too.

  explicit Goals(const Contract& contract);

  const Contract& contract() const { return contract_; }
  const Terms& terms() const { return terms_; }
  const Circuit& circuit() const { return circuit_; }
  const std::vector<Goal>& all() const { return goals_; }  // The first is that the call be defined.

  static double cost(const Goal& goal, std::span<const Reading> readings,
                     const Circuit::Distances& distances);
  std::vector<Circuit::Need> needs(const Goal& goal, std::span<const Reading> readings,
                                   const Circuit::Distances& distances) const;
  std::string unreached_text(const Goal& goal,
                             bool has_held) const;  // "shall_fail.closed: fd.open is never false"

 private:
  using Wire = Circuit::Wire;

  Wire wire_of(const Condition& condition, const Decision& decision);
  Wire holding(size_t clause);
  Goal context_of(const Decision& decision);
  void add(const Goal& goal, Wire further);
  void add_impacts(const Condition& condition, const Decision& decision, Goal goal, Wire evaluated);
  void add_companies(size_t first);
  std::vector<Wire> paths(const Condition& condition, const Decision& decision, bool wanted);

  const Contract& contract_;
  Terms terms_;
  Circuit circuit_;
  std::vector<Goal> goals_;
  std::map<std::pair<const Term*, bool>, Wire> wires_;
  std::set<std::tuple<Wire, Wire, size_t>> known_;
};

}  // namespace robust
