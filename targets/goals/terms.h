// The terms of a contract's conditions that can be measured before the call: what is left between the logical
// operators. The runner's code and the planners number them alike.
#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "targets/contract.h"
#include "targets/goals/circuit.h"
#include "typevalues/search/space.h"

namespace robust {

struct MeasuredTerm {
  Condition left;
  Condition right;               // Null unless it is a comparison of numbers.
  ParameterSet parameters = 0;   // Those that it may depend on.
  ParameterSet needs_built = 0;  // Those that it uses itself, and not by their facts.
  bool is_plain = true;          // It follows no pointer, and uses no support function or variable.
  bool if_undefined = false;     // It is worth evaluating in an undefined case.
  bool names_parameter = false;
  bool has_neighbours = false;  // Its sides can differ by just one.
};

// `!`, `&&`, `||`, `=>`, or a choice between truth values.
bool is_connective(const Term& term);

// A condition of a clause whose terms can be planned for: its `when`, its `that`, or that of a choice in
// either.
struct Decision {
  size_t clause = 0;
  Condition condition;
  bool after_call = false;  // It is part of `that`.
};

class Terms {
 public:
  explicit Terms(const Contract& contract);

  const std::vector<MeasuredTerm>& measured() const { return measured_; }
  const std::vector<Decision>& decisions() const { return decisions_; }
  // Of a term of that decision. Nothing if it is known only after the call.
  std::optional<Probe> probe_of(const Condition& term, const Decision& decision) const;

 private:
  void add_decision(const Decision& decision);
  void add_terms(const Condition& condition, const Decision& decision);
  void add_choices(const Condition& condition, const Decision& decision);
  std::optional<Probe> measure(const Condition& condition);

  const Contract& contract_;
  std::vector<MeasuredTerm> measured_;
  std::vector<Decision> decisions_;
  std::unordered_map<std::string, std::uint32_t> by_text_;
  std::unordered_map<const Term*, std::optional<Probe>> probes_;
};

}  // namespace robust
