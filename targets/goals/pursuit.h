// The state that all ways of planning for a contract's goals share: the values, and the best case for each
// goal.
#pragma once

#include <cmath>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "targets/goals/goals.h"

namespace robust {

// Gives each point's readings in turn, by running it without its call. A point that cannot be built has none.
using Scale = std::function<void(const Space& space, std::span<const Point> points,
                                 const std::function<void(size_t point, std::span<const Reading>)>& take)>;

class Pursuit {
 public:
  struct Best {
    Point point{};
    double cost = HUGE_VAL;
    bool is_defined = false;

    bool is_reached() const { return cost < Goals::reached_below; }
  };
  using Visit =
      std::function<void(size_t point, std::span<const Reading> readings, std::span<const double> costs)>;

  Pursuit(const Goals& goals, Space space, Scale scale);

  const Goals& goals() const { return goals_; }
  Space& space() { return space_; }
  const Space& space() const { return space_; }
  const Best& best(size_t goal) const { return best_[goal]; }

  // Every point counts for every goal. Of two that meet one alike, that with plainer values is the better.
  void weigh(std::span<const Point> points, const Visit& visit);

  size_t weighed() const { return weighed_; }
  // The best points of the goals that are reached, each once.
  std::vector<Point> witnesses(bool only_defined) const;

  // A condition is a term of a clause, true or false, and it is reached once it has decided the clause.
  struct Account {
    size_t conditions = 0;
    std::vector<std::string> unreached;
  };
  Account account() const;

 private:
  const Goals& goals_;
  Space space_;
  Scale scale_;
  std::vector<Best> best_;
  size_t weighed_ = 0;
};

}  // namespace robust
