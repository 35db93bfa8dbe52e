#include "targets/goals/pursuit.h"

#include <algorithm>
#include <map>
#include <unordered_set>

namespace robust {
namespace {

double oddness(const Space& space, const Point& point) {
  constexpr double unit = Goals::settled_below / 64;
  double sum = 0;
  for (size_t i = 0; i < space.size(); ++i) {
    if (!space[i].entries()[point[i]].ordinary) sum += point[i] < space[i].own() ? unit : 3 * unit;
  }
  return sum;
}

}  // namespace

Pursuit::Pursuit(const Goals& goals, Space space, Scale scale)
    : goals_(goals), space_(std::move(space)), scale_(std::move(scale)), best_(goals.all().size()) {}

void Pursuit::weigh(std::span<const Point> points, const Visit& visit) {
  Circuit::Distances distances;
  std::vector<double> costs(best_.size());
  weighed_ += points.size();
  scale_(space_, points, [&](size_t number, std::span<const Reading> readings) {
    goals_.circuit().measure(readings, distances);
    const double odd = oddness(space_, points[number]);
    for (size_t goal = 0; goal < best_.size(); ++goal) {
      costs[goal] = Goals::cost(goals_.all()[goal], readings, distances);
      if (costs[goal] + odd < best_[goal].cost)
        best_[goal] = {points[number], costs[goal] + odd, costs[0] < Goals::reached_below};
    }
    visit(number, readings, costs);
  });
}

std::vector<Point> Pursuit::witnesses(bool only_defined) const {
  std::vector<Point> points;
  std::unordered_set<Point, PointHash> seen;
  for (const Best& best : best_) {
    if (best.is_reached() && (best.is_defined || !only_defined) && seen.insert(best.point).second)
      points.push_back(best.point);
  }
  return points;
}

Pursuit::Account Pursuit::account() const {
  struct Standing {
    const Goal* missed = nullptr;
    bool has_held = false;
    bool has_decided = false;
    bool can_decide = false;
  };
  // A term that a clause has in several places, as through `let`, counts once.
  std::map<std::tuple<size_t, std::optional<Probe>, bool>, Standing> conditions;
  for (size_t i = 0; i < best_.size(); ++i) {
    const Goal& goal = goals_.all()[i];
    // No dictionary can help a term that asks about the system.
    if (goal.kind > Goal::Kind::impact ||
        (goal.own && !goals_.terms().measured()[goal.own->term].names_parameter))
      continue;
    Standing& condition = conditions[{goal.clause, goal.own, goal.wanted}];
    const bool is_impact = goal.kind == Goal::Kind::impact;
    condition.missed = &goal;
    condition.has_held |= best_[i].is_reached();
    condition.has_decided |= is_impact && best_[i].is_reached();
    condition.can_decide |= is_impact;
  }
  Account account{conditions.size()};
  for (const auto& [key, condition] : conditions) {
    if (!(condition.can_decide ? condition.has_decided : condition.has_held))
      account.unreached.push_back(goals_.unreached_text(*condition.missed, condition.has_held));
  }
  return account;
}

}  // namespace robust
