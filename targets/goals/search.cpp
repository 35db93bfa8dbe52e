#include "targets/goals/search.h"

#include <algorithm>

namespace robust {
namespace {

constexpr double unbuildable = 1e3;  // The cost of a point that could not be weighed.
constexpr size_t stint = 1500;       // Points for one goal, before others have their turn.

class Search {
 public:
  Search(Pursuit& pursuit, const std::vector<size_t>& goals, const SearchOrder& order)
      : pursuit_(pursuit), goals_(goals), order_(order), random_(order.seed), slots_(order.searchers) {
    for (const size_t goal : goals) {
      if (pursuit.best(goal).is_reached()) continue;
      open_.push_back(goal);
      std::swap(open_.back(), open_[random_.below(open_.size())]);
    }
  }

  void run(const std::function<bool(const Sighting&)>& sight) {
    bool goes_on = !goals_.empty() && !pursuit_.space().empty();
    for (size_t spent = 0; spent < order_.points && goes_on;) {
      std::vector<Point> points;
      std::vector<Slot*> askers;
      for (Slot& slot : slots_) {
        if (!keep_busy(slot)) continue;
        for (const Point& point : slot.searcher->ask()) {
          points.push_back(point);
          askers.push_back(&slot);
        }
      }
      if (points.empty()) return;
      spent += points.size();
      std::vector<double> costs(points.size(), unbuildable);
      pursuit_.weigh(
          points, [&](size_t point, std::span<const Reading> readings, std::span<const double> all) {
            costs[point] = all[askers[point]->goal];
            const bool meets = costs[point] < Goals::reached_below;
            askers[point]->has_met |= meets;
            goes_on = goes_on && sight({points[point], readings, all[0] < Goals::reached_below, meets});
          });
      for (size_t first = 0, count = 0; first < points.size(); first += count) {
        count = static_cast<size_t>(std::ranges::count(askers, askers[first]));
        askers[first]->searcher->tell(std::span(points).subspan(first, count),
                                      std::span(costs).subspan(first, count));
        askers[first]->spent += count;
      }
    }
  }

 private:
  struct Slot {
    std::unique_ptr<Searcher> searcher;
    size_t goal = 0;
    bool is_repeat = false;  // Its goal had been reached when it started.
    bool has_met = false;
    size_t spent = 0;
  };

  // Gives the slot a new goal if it is done with its own. False if there is none to give.
  bool keep_busy(Slot& slot) {
    const bool is_done = slot.is_repeat ? slot.has_met : pursuit_.best(slot.goal).is_reached();
    if (slot.searcher && !is_done && slot.spent < stint) return true;
    std::erase_if(open_, [&](size_t goal) { return pursuit_.best(goal).is_reached(); });
    // Most goals that stay open cannot be reached, so they get only a share of a long search.
    const bool repeats = order_.again && (open_.empty() || (&slot - slots_.data()) % 2 == 1);
    if (!repeats && open_.empty()) return false;
    const size_t goal = repeats ? goals_[random_.below(goals_.size())] : open_.front();
    if (!repeats) std::ranges::rotate(open_, open_.begin() + 1);
    Space& space = pursuit_.space();
    Point start = pursuit_.best(goal).point;
    // Half of the fresh starts keep a goal's other values, and so stay near cases that are defined.
    const bool starts_afresh = repeats || random_.below(2) == 0;
    for (size_t i = 0; i < space.size() && starts_afresh; ++i) {
      if (space[i].can_make() || random_.below(2) == 0) start[i] = space[i].any(random_);
    }
    slot = {make_searcher(order_.algorithm, space, start, random_.next()), goal, repeats};
    return true;
  }

  Pursuit& pursuit_;
  const std::vector<size_t>& goals_;
  const SearchOrder& order_;
  Random random_;
  std::vector<Slot> slots_;
  std::vector<size_t> open_;
};

}  // namespace

void search(Pursuit& pursuit, const std::vector<size_t>& goals, const SearchOrder& order,
            const std::function<bool(const Sighting&)>& sight) {
  Search(pursuit, goals, order).run(sight);
}

}  // namespace robust
