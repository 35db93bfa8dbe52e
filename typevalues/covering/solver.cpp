// Backtracking with forward checking. It branches only on constraints that the preferred picks break, the
// most blamed first, and restarts, so that a hard corner is not searched again for each choice elsewhere.
#include "typevalues/covering/solver.h"

#include <algorithm>
#include <set>
#include <stdexcept>

namespace robust::covering {
namespace {

void add_parameters(const Formula& formula, std::set<size_t>& parameters) {
  for (const Formula::Axis& axis : formula.axes) parameters.insert(axis.parameter);
  for (const Formula& part : formula.parts) add_parameters(part, parameters);
}

}  // namespace

Solver::Solver(const Space& space)
    : space_(space),
      watchers_(space.sizes.size()),
      blame_(space.constraints.size()),
      assigned_(space.sizes.size(), unset) {
  for (const size_t size : space.sizes) ruled_out_.emplace_back(size);
  for (const Formula& constraint : space.constraints) {
    std::set<size_t> scope;
    add_parameters(constraint, scope);
    for (const size_t parameter : scope) watchers_[parameter].push_back(scopes_.size());
    scopes_.emplace_back(scope.begin(), scope.end());
  }
}

Solver::Truth Solver::truth_of(const Formula& formula, const Row& row) {
  ++steps_;
  if (formula.form == Formula::Form::table) {
    size_t at = 0;
    for (const Formula::Axis& axis : formula.axes) {
      if (row[axis.parameter] == unset) return Truth::open;
      at += row[axis.parameter] * axis.stride;
    }
    return formula.allowed[at] ? Truth::yes : Truth::no;
  }
  const Truth decisive = formula.form == Formula::Form::any ? Truth::yes : Truth::no;
  Truth whole = decisive == Truth::yes ? Truth::no : Truth::yes;
  for (const Formula& part : formula.parts) {
    const Truth truth = truth_of(part, row);
    if (truth == decisive) return decisive;
    if (truth == Truth::open) whole = Truth::open;
  }
  return whole;
}

bool Solver::allows(const Row& row, size_t parameter) {
  return std::ranges::all_of(watchers_[parameter], [&](size_t constraint) {
    return truth_of(space_.constraints[constraint], row) == Truth::yes;
  });
}

void Solver::assign(size_t parameter, Pick pick) {
  assigned_[parameter] = attempt_[parameter] = pick;
  trail_.push_back({parameter, unset});
}

// Rules out the picks that would break the constraint. False if none is left.
bool Solver::narrow(size_t constraint, size_t parameter) {
  size_t left = 0;
  Pick last = unset;
  for (Pick pick = 0; pick < static_cast<Pick>(space_.sizes[parameter]); ++pick) {
    if (ruled_out_[parameter][pick]) continue;
    assigned_[parameter] = pick;
    if (truth_of(space_.constraints[constraint], assigned_) == Truth::no) {
      ruled_out_[parameter][pick] = true;
      trail_.push_back({parameter, pick});
    } else {
      ++left;
      last = pick;
    }
  }
  assigned_[parameter] = unset;
  if (left == 1) assign(parameter, last);
  return left > 0;
}

bool Solver::propagate(size_t first_change) {
  for (size_t at = first_change; at < trail_.size(); ++at) {
    if (trail_[at].ruled_out != unset) continue;
    for (const size_t constraint : watchers_[trail_[at].parameter]) {
      check_steps(last_step_);
      const Truth truth = truth_of(space_.constraints[constraint], assigned_);
      const auto has_picks = [&](size_t other) {
        return assigned_[other] != unset || narrow(constraint, other);
      };
      if (truth == Truth::yes ||
          (truth == Truth::open && std::ranges::all_of(scopes_[constraint], has_picks)))
        continue;
      ++blame_[constraint];
      return false;
    }
  }
  return true;
}

void Solver::undo(size_t changes) {
  for (; trail_.size() > changes; trail_.pop_back()) {
    const auto [parameter, pick] = trail_.back();
    if (pick != unset) {
      ruled_out_[parameter][pick] = false;
    } else {
      assigned_[parameter] = unset;
      attempt_[parameter] = preferred_[parameter];
    }
  }
}

// Nothing if the attempt breaks no constraint, and one past the last parameter if it cannot be mended.
std::optional<size_t> Solver::next_parameter() {
  std::optional<size_t> broken;
  for (size_t constraint = 0; constraint < scopes_.size(); ++constraint) {
    if (broken && blame_[constraint] <= blame_[*broken]) continue;
    if (truth_of(space_.constraints[constraint], attempt_) == Truth::no) broken = constraint;
  }
  if (!broken) return std::nullopt;
  size_t best = assigned_.size();
  std::uint64_t most_blame = 0;
  for (const size_t parameter : scopes_[*broken]) {
    if (assigned_[parameter] != unset) continue;
    std::uint64_t blame = 1;
    for (const size_t constraint : watchers_[parameter]) blame += blame_[constraint];
    if (blame > most_blame) best = parameter;
    most_blame = std::max(most_blame, blame);
  }
  return best;
}

// `open` asks for a restart.
Solver::Truth Solver::search() {
  const std::optional<size_t> parameter = next_parameter();
  if (!parameter) return Truth::yes;
  if (*parameter == assigned_.size()) return Truth::no;
  const size_t size = space_.sizes[*parameter];
  const size_t changes = trail_.size();
  for (size_t tried = 0; tried < size; ++tried) {
    const auto pick = static_cast<Pick>((preferred_[*parameter] + tried) % size);
    if (ruled_out_[*parameter][pick]) continue;
    assign(*parameter, pick);
    if (const Truth found = propagate(changes) ? search() : Truth::no; found != Truth::no) return found;
    undo(changes);
    if (--dead_ends_left_ == 0) return Truth::open;
  }
  return Truth::no;
}

std::optional<Row> Solver::complete(const Row& fixed, const Row& preferred) {
  last_step_ = steps_ + most_steps_at_once;
  for (size_t parameter = 0; parameter < fixed.size(); ++parameter) {
    if (fixed[parameter] < space_.sizes[parameter] && ruled_out_[parameter][fixed[parameter]])
      return std::nullopt;
  }
  attempt_ = preferred_ = preferred;
  for (size_t parameter = 0; parameter < fixed.size(); ++parameter) {
    if (fixed[parameter] != unset) assign(parameter, fixed[parameter]);
  }
  Truth found = propagate(0) ? Truth::open : Truth::no;
  const size_t changes = trail_.size();
  for (std::uint64_t dead_ends = 64; found == Truth::open; dead_ends *= 2) {
    undo(changes);
    dead_ends_left_ = dead_ends;
    found = search();
  }
  std::optional<Row> row = found == Truth::yes ? std::optional(attempt_) : std::nullopt;
  undo(0);
  return row;
}

void Solver::rule_out_impossible(Row allowed) {
  Row fixed(allowed.size(), unset);
  for (size_t parameter = 0; parameter < allowed.size(); ++parameter) {
    if (watchers_[parameter].empty()) continue;
    for (Pick pick = 0; pick < static_cast<Pick>(space_.sizes[parameter]); ++pick) {
      fixed[parameter] = pick;
      const std::optional<Row> row = complete(fixed, allowed);
      if (row) allowed = *row;
      ruled_out_[parameter][pick] = !row;
      check_steps(most_steps);
    }
    fixed[parameter] = unset;
  }
}

void Solver::check_steps(std::uint64_t most) const {
  if (steps_ <= most) return;
  throw std::runtime_error(
      "the constraints are too hard to solve within the limit of steps: make them fewer or simpler");
}

}  // namespace robust::covering
