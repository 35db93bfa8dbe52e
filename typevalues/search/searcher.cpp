#include "typevalues/search/searcher.h"

#include <algorithm>
#include <cmath>
#include <optional>

namespace robust {
namespace {

struct Scored {
  Point point{};
  double cost = HUGE_VAL;
};

// The ways from one point to another, which all the algorithms share.
class Moves {
 public:
  Moves(Space& space, std::uint64_t seed) : space_(space), random_(seed) {
    for (size_t i = 0; i < space.size(); ++i) {
      if (space[i].is_number()) numbers_.push_back(i);
    }
  }

  Random& random() { return random_; }

  // Without `reach`, a step of any size is as likely as one of any other.
  Point near(Point point, std::optional<double> reach = std::nullopt) {
    if (numbers_.size() > 1 && random_.below(4) == 0) return scaled(point);
    for (bool goes_on = true; goes_on; goes_on = space_.size() > 1 && random_.below(4) == 0) {
      const size_t i = random_.below(space_.size());
      point[i] = space_[i].near(point[i], reach ? *reach : fraction(random_), random_);
    }
    return point;
  }

  Point anywhere() {
    Point point{};
    for (size_t i = 0; i < space_.size(); ++i) point[i] = space_[i].any(random_);
    return point;
  }

  Point child(Point point, const Point& other) {
    for (size_t i = 0; i < space_.size(); ++i) point[i] = random_.below(2) == 0 ? point[i] : other[i];
    return point;
  }

 private:
  // Numbers that must keep their proportions cannot get far one at a time.
  Point scaled(Point point) {
    const long double factor = std::exp2(3 * fraction(random_) - 2);
    for (const size_t i : numbers_) {
      if (const auto position = space_[i].position(point[i]))
        point[i] = space_[i].moved_to(point[i], *position * factor);
    }
    return point;
  }

  Space& space_;
  Random random_;
  std::vector<size_t> numbers_;  // The parameters that are numbers.
};

// One run of simulated annealing.
class Chain {
 public:
  static constexpr size_t width = 4;

  Chain(const Point& start, bool adapts) : here_{start}, best_{start}, adapts_(adapts) {}

  const Scored& best() const { return best_; }
  size_t idle() const { return idle_; }  // Points since the best one.

  std::vector<Point> ask(Moves& moves) const {
    if (std::isinf(here_.cost)) return {here_.point};
    std::vector<Point> points(width);
    for (Point& point : points)
      point = moves.near(here_.point, adapts_ ? std::optional(reach_) : std::nullopt);
    return points;
  }

  void tell(std::span<const Point> asked, std::span<const double> costs, Random& random) {
    const auto least = static_cast<size_t>(std::ranges::min_element(costs) - costs.begin());
    const auto is_accepted = [&](double cost) {
      return cost <= here_.cost || fraction(random) < std::exp((here_.cost - cost) / temperature_);
    };
    if (adapts_) adapt(costs);
    if (is_accepted(costs[least])) here_ = {asked[least], costs[least]};
    temperature_ = std::max(temperature_ * cooling, coldest);
    idle_ = here_.cost < best_.cost ? 0 : idle_ + asked.size();
    if (here_.cost < best_.cost) best_ = here_;
  }

 private:
  static constexpr double hottest = 0.01;
  static constexpr double coldest = 1e-5;
  static constexpr double cooling = 0.95;

  // After Corana: steps grow while too many of them cost no more, and shrink while too few do.
  void adapt(std::span<const double> costs) {
    constexpr double wanted_share = 0.3;
    constexpr double pace = 0.2;
    const auto harmless = std::ranges::count_if(costs, [&](double cost) { return cost <= here_.cost; });
    const double share = static_cast<double>(harmless) / static_cast<double>(costs.size());
    reach_ = std::clamp(reach_ + pace * (share - wanted_share), 0.0, 1.0);
  }

  Scored here_;
  Scored best_;
  bool adapts_;
  double reach_ = 0.5;
  double temperature_ = hottest;
  size_t idle_ = 0;
};

constexpr size_t patience = 400;  // Points without progress, before starting somewhere else.

class Annealing final : public Searcher {
 public:
  Annealing(Moves moves, const Point& start, bool adapts)
      : moves_(std::move(moves)), chain_(start, adapts), adapts_(adapts) {}

  std::vector<Point> ask() override {
    if (chain_.idle() > patience) chain_ = Chain(moves_.anywhere(), adapts_);
    return chain_.ask(moves_);
  }

  void tell(std::span<const Point> asked, std::span<const double> costs) override {
    chain_.tell(asked, costs, moves_.random());
  }

 private:
  Moves moves_;
  Chain chain_;
  bool adapts_;
};

// The best points so far, each once.
class Population {
 public:
  static constexpr size_t size = 16;

  explicit Population(const Point& start) : start_(start) {}

  bool is_spent() const { return members_.empty() || idle_ > 2 * patience; }

  std::vector<Point> founders(Moves& moves) {
    std::vector<Point> points(size);
    for (Point& point : points) point = moves.anywhere();
    if (members_.empty()) points[0] = start_;
    members_.clear();
    idle_ = 0;
    return points;
  }

  // Of two parents, each the winner of a tournament.
  Point child(Moves& moves) const {
    const auto winner = [&]() -> const Point& {
      const std::uint64_t first = moves.random().below(members_.size());
      return members_[std::min(first, moves.random().below(members_.size()))].point;
    };
    const Point& first = winner();
    return moves.child(first, winner());
  }

  void admit(const Scored& comer, size_t effort) {
    idle_ = members_.empty() || comer.cost < members_[0].cost ? 0 : idle_ + effort;
    if (std::ranges::count(members_, comer.point, &Scored::point) > 0) return;
    members_.insert(std::ranges::lower_bound(members_, comer.cost, {}, &Scored::cost), comer);
    if (members_.size() > size) members_.pop_back();
  }

 private:
  Point start_;
  std::vector<Scored> members_;  // The best first.
  size_t idle_ = 0;
};

class Genetic final : public Searcher {
 public:
  Genetic(Moves moves, const Point& start) : moves_(std::move(moves)), population_(start) {}

  std::vector<Point> ask() override {
    if (population_.is_spent()) return population_.founders(moves_);
    std::vector<Point> points(Population::size / 2);
    for (Point& point : points) point = moves_.near(population_.child(moves_));
    return points;
  }

  void tell(std::span<const Point> asked, std::span<const double> costs) override {
    for (size_t i = 0; i < asked.size(); ++i) population_.admit({asked[i], costs[i]}, 1);
  }

 private:
  Moves moves_;
  Population population_;
};

// After Koakutsu: each child is annealed for a while, and its best point joins the population.
class Hybrid final : public Searcher {
 public:
  Hybrid(Moves moves, const Point& start) : moves_(std::move(moves)), population_(start) {}

  std::vector<Point> ask() override {
    if (!chain_ && population_.is_spent()) return population_.founders(moves_);
    if (!chain_) chain_.emplace(population_.child(moves_), false);
    return chain_->ask(moves_);
  }

  void tell(std::span<const Point> asked, std::span<const double> costs) override {
    constexpr size_t child_patience = 48;
    if (!chain_) {
      for (size_t i = 0; i < asked.size(); ++i) population_.admit({asked[i], costs[i]}, 1);
      return;
    }
    chain_->tell(asked, costs, moves_.random());
    if (chain_->idle() < child_patience) return;
    population_.admit(chain_->best(), child_patience);
    chain_.reset();
  }

 private:
  Moves moves_;
  Population population_;
  std::optional<Chain> chain_;
};

class RandomSearch final : public Searcher {
 public:
  explicit RandomSearch(Moves moves) : moves_(std::move(moves)) {}

  std::vector<Point> ask() override {
    std::vector<Point> points(Population::size);
    for (Point& point : points) point = moves_.anywhere();
    return points;
  }

  void tell(std::span<const Point> /*asked*/, std::span<const double> /*costs*/) override {}

 private:
  Moves moves_;
};

}  // namespace

std::unique_ptr<Searcher> make_searcher(Algorithm algorithm, Space& space, const Point& start,
                                        std::uint64_t seed) {
  Moves moves(space, seed);
  switch (algorithm) {
    case Algorithm::annealing: return std::make_unique<Annealing>(std::move(moves), start, false);
    case Algorithm::adaptive: return std::make_unique<Annealing>(std::move(moves), start, true);
    case Algorithm::genetic: return std::make_unique<Genetic>(std::move(moves), start);
    case Algorithm::hybrid: return std::make_unique<Hybrid>(std::move(moves), start);
    case Algorithm::random: break;
  }
  return std::make_unique<RandomSearch>(std::move(moves));
}

}  // namespace robust
