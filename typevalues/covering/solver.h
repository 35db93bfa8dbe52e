// Decides whether some picks can be part of a row that meets every constraint, and finds such a row.
#pragma once

#include <optional>

#include "typevalues/covering/space.h"

namespace robust::covering {

class Solver {
 public:
  // Of formulas looked at: for one question, and for all that one array needs answered.
  static constexpr std::uint64_t most_steps_at_once = 300'000'000;
  static constexpr std::uint64_t most_steps = 10 * most_steps_at_once;

  explicit Solver(const Space& space);  // Which must outlive it.

  // Whether a whole row meets the constraints that name this parameter.
  bool allows(const Row& row, size_t parameter);
  // An allowed row with the picks that `fixed` sets, and else mostly those of the whole row `preferred`.
  // Throws if that takes too many steps to tell.
  std::optional<Row> complete(const Row& fixed, const Row& preferred);

  // Finds the picks that no row has, which spares every later question from finding that out again.
  void rule_out_impossible(Row allowed);

  std::uint64_t steps() const { return steps_; }
  void check_steps(std::uint64_t most) const;  // Throws if it has taken more.

 private:
  enum class Truth : std::uint8_t { no, yes, open };
  struct Change {
    size_t parameter;
    Pick ruled_out;  // Or `unset`, where the parameter was given its pick.
  };

  Truth truth_of(const Formula& formula, const Row& row);
  void assign(size_t parameter, Pick pick);
  bool narrow(size_t constraint, size_t parameter);
  bool propagate(size_t first_change);
  void undo(size_t changes);
  std::optional<size_t> next_parameter();
  Truth search();

  const Space& space_;
  std::vector<std::vector<size_t>> scopes_;    // The parameters of each constraint.
  std::vector<std::vector<size_t>> watchers_;  // The constraints of each parameter.
  std::vector<std::uint64_t> blame_;           // How often each constraint has ended a branch.
  std::vector<std::vector<bool>> ruled_out_;
  std::vector<Change> trail_;
  Row assigned_;
  Row preferred_;
  Row attempt_;  // The assigned picks over the preferred ones.
  std::uint64_t steps_ = 0;
  std::uint64_t last_step_ = 0;
  std::uint64_t dead_ends_left_ = 0;
};

}  // namespace robust::covering
