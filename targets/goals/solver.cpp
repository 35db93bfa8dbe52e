#include "targets/goals/solver.h"

#include <algorithm>
#include <bit>
#include <set>
#include <unordered_map>
#include <unordered_set>
#include <utility>

namespace robust {
namespace {

using Need = Circuit::Need;
using Relation = Probe::Relation;

constexpr size_t most_rounds = 8;
constexpr size_t most_detours = 2;
constexpr size_t most_points = 4000;
constexpr size_t most_donors = 3;
constexpr size_t most_combinations = 400;  // Of the values of one term's parameters.

bool has(ParameterSet set, size_t parameter) { return (set >> parameter & 1) != 0; }

Point with_values_of(Point point, const Point& donor, ParameterSet taken) {
  for (size_t i = 0; i < point.size(); ++i) point[i] = has(taken, i) ? donor[i] : point[i];
  return point;
}

// The reading nearest to the boundary that meets the need.
double aim_of(const Need& need) {
  const int offset = need.probe.offset;
  switch (need.probe.relation) {
    case Relation::less: return need.wanted ? offset - 1 : offset;
    case Relation::at_least: return need.wanted ? offset : offset - 1;
    case Relation::greater:
    case Relation::unequal: return need.wanted ? offset + 1 : offset;
    default: return need.wanted ? offset : offset + 1;
  }
}

class Solver {
 public:
  Solver(Pursuit& pursuit, std::uint64_t seed)
      : pursuit_(pursuit), space_(pursuit.space()), goals_(pursuit.goals()), random_(seed) {}

  void run() {
    propose_each_value();
    std::vector<Trail> trails(goals_.all().size());
    for (size_t round = 1; !proposed_.empty(); ++round) {
      weigh_proposed();
      for (size_t goal = 0; goal < trails.size() && round < most_rounds; ++goal) follow(goal, trails[goal]);
    }
  }

 private:
  struct Trial {
    Point point;
    std::vector<Reading> readings;
    std::vector<float> costs;
  };

  struct Trail {
    double cost = HUGE_VAL;     // Of the best case when it was last expanded.
    std::vector<Point> onward;  // What that gave: cases that meet a need, though they may have new ones.
    size_t detours = 0;
  };

  // Where the best case has led to none better, two terms may pull against each other: go on from a worse.
  void follow(size_t goal, Trail& trail) {
    const Pursuit::Best& best = pursuit_.best(goal);
    if (best.cost < Goals::settled_below) return;
    if (best.cost < trail.cost) {
      trail = {best.cost, expand(goal, trials_[places_.at(best.point)])};
      return;
    }
    if (best.is_reached() || goals_.all()[goal].kind > Goal::Kind::boundary || ++trail.detours > most_detours)
      return;
    const Trial* next = nullptr;
    for (const Point& point : trail.onward) {
      const auto place = places_.find(point);
      if (place != places_.end() &&
          (next == nullptr || trials_[place->second].costs[goal] < next->costs[goal]))
        next = &trials_[place->second];
    }
    if (next != nullptr) trail.onward = expand(goal, *next);
  }

  void propose(const Point& point) {
    if (seen_.size() < most_points && seen_.insert(point).second) proposed_.push_back(point);
  }

  void propose_each_value() {
    ParameterSet used = 0;
    for (const MeasuredTerm& term : goals_.terms().measured()) used |= term.parameters;
    const auto ordinary = [&] {
      Point point{};
      for (size_t i = 0; i < space_.size(); ++i) point[i] = space_[i].any_ordinary(random_);
      return point;
    };
    propose(ordinary());
    for (size_t i = 0; i < space_.size(); ++i) {
      for (size_t value = 0; value < space_[i].own() && has(used, i); ++value) {
        Point point = ordinary();
        point[i] = static_cast<std::uint16_t>(value);
        propose(point);
      }
    }
  }

  void weigh_proposed() {
    const std::vector<Point> points = std::exchange(proposed_, {});
    pursuit_.weigh(points, [&](size_t point, std::span<const Reading> readings,
                               std::span<const double> costs) {
      places_[points[point]] = trials_.size();
      trials_.push_back({points[point], {readings.begin(), readings.end()}, {costs.begin(), costs.end()}});
    });
  }

  std::vector<Point> expand(size_t goal, const Trial& base) {
    goals_.circuit().measure(base.readings, distances_);
    Point all_at_once = base.point;
    std::vector<Point> onward;
    for (const Need& need : goals_.needs(goals_.all()[goal], base.readings, distances_)) {
      const MeasuredTerm& term = goals_.terms().measured()[need.probe.term];
      const std::vector<Point> given = donations(goal, base, need, term.parameters);
      onward.insert(onward.end(), given.begin(), given.end());
      if (!given.empty()) all_at_once = with_values_of(all_at_once, given[0], term.parameters);
      for (size_t i = 0; i < space_.size(); ++i) {
        if (!has(term.parameters, i)) continue;
        for (const long double position : steps(base, need, i, term)) {
          Point point = base.point;
          point[i] = space_[i].moved_to(point[i], position);
          propose(point);
          if (!is_exact(base.point, i)) onward.push_back(point);
        }
        if (!given.empty()) propose(with_values_of(base.point, given[0], 1U << i));
      }
      const bool is_required = !pursuit_.best(goal).is_reached();
      if (is_required && goals_.all()[goal].kind <= Goal::Kind::impact &&
          !std::has_single_bit(term.parameters))
        propose_combinations(base.point, term.parameters, given.empty());
    }
    for (const Point& point : onward) propose(point);
    propose(all_at_once);
    return onward;
  }

  // The base with the term's values of those cases that meet the need, and are otherwise nearest to the goal.
  std::vector<Point> donations(size_t goal, const Trial& base, const Need& need, ParameterSet taken) const {
    std::vector<std::pair<float, size_t>> donors;
    for (size_t i = 0; i < trials_.size(); ++i) {
      if (need.is_met(trials_[i].readings)) donors.emplace_back(trials_[i].costs[goal], i);
    }
    const auto considered = std::min<std::ptrdiff_t>(std::ssize(donors), 8 * most_donors);
    std::ranges::partial_sort(donors, donors.begin() + considered);
    std::vector<Point> points;
    for (const auto& [cost, donor] : std::span(donors).first(static_cast<size_t>(considered))) {
      const Point point = with_values_of(base.point, trials_[donor].point, taken);
      if (std::ranges::count(points, point) == 0) points.push_back(point);
      if (points.size() == most_donors) break;
    }
    return points;
  }

  // A dictionary's text is known only by a literal in the C that makes it.
  bool is_exact(const Point& point, size_t parameter) const {
    return space_[parameter].is_number() || point[parameter] >= space_[parameter].own();
  }

  // By the secant through the nearest case that differs in this parameter alone, or else by a slope of one.
  std::vector<long double> steps(const Trial& base, const Need& need, size_t parameter,
                                 const MeasuredTerm& term) const {
    const Domain& domain = space_[parameter];
    const std::optional<long double> here = domain.position(base.point[parameter]);
    const Reading reading = base.readings[need.probe.term];
    if (!term.right || !here || reading == unweighed || std::isnan(reading)) return {};
    const long double miss = aim_of(need) - reading;
    std::optional<long double> slope;
    long double nearest = HUGE_VALL;
    for (const Trial& other : trials_) {
      const long double rise = other.readings[need.probe.term] - reading;
      if (!(std::fabs(rise) > 0 && std::fabs(rise - miss) < nearest) || std::fabs(rise) > unweighed / 2)
        continue;
      if (with_values_of(base.point, other.point, term.parameters & ~(1U << parameter)) != base.point)
        continue;
      const std::optional<long double> there = domain.position(other.point[parameter]);
      if (!there || *there == *here || !is_exact(base.point, parameter) || !is_exact(other.point, parameter))
        continue;
      slope = rise / (*there - *here);
      nearest = std::fabs(rise - miss);
    }
    if (!slope) return {*here - miss, *here + miss};
    const long double aim = *here + miss / *slope;
    return domain.is_integer() ? std::vector{std::floor(aim), std::ceil(aim)} : std::vector{aim};
  }

  // Each other value of each of a term's parameters; and once, if no case has met it, combinations of them.
  void propose_combinations(const Point& base, ParameterSet used, bool is_unmet) {
    size_t product = 1;
    for (size_t i = 0; i < space_.size(); ++i) {
      if (!has(used, i)) continue;
      product = std::min(product * space_[i].own(), 64 * most_combinations);
      Point point = base;
      for (point[i] = 0; point[i] < space_[i].own(); ++point[i]) propose(point);
    }
    if (!is_unmet || !combined_.insert(used).second) return;
    for (size_t number = 0; number < std::min(product, most_combinations); ++number) {
      Point point = base;
      std::uint64_t rest = product <= most_combinations ? number : random_.next();
      for (size_t i = 0; i < space_.size(); ++i) {
        if (!has(used, i)) continue;
        point[i] = static_cast<std::uint16_t>(rest % space_[i].own());
        rest /= space_[i].own();
      }
      propose(point);
    }
  }

  Pursuit& pursuit_;
  Space& space_;
  const Goals& goals_;
  Random random_;
  Circuit::Distances distances_;
  std::vector<Trial> trials_;
  std::unordered_map<Point, size_t, PointHash> places_;
  std::unordered_set<Point, PointHash> seen_;
  std::vector<Point> proposed_;
  std::set<ParameterSet> combined_;
};

}  // namespace

void solve(Pursuit& pursuit, std::uint64_t seed) { Solver(pursuit, seed).run(); }

}  // namespace robust
