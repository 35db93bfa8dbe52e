// Algorithms that look for the point of least cost. Each asks for a few points at a time and is then told
// their costs, so that many can share one request to a runner.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "typevalues/search/space.h"

namespace robust {

enum class Algorithm : std::uint8_t { annealing, adaptive, genetic, hybrid, random };

inline constexpr std::array<std::string_view, 5> algorithm_names{"annealing", "adaptive", "genetic", "hybrid",
                                                                 "random"};
inline constexpr Algorithm best_algorithm = Algorithm::adaptive;

class Searcher {
 public:
  Searcher() = default;
  Searcher(const Searcher&) = delete;
  Searcher& operator=(const Searcher&) = delete;
  virtual ~Searcher() = default;

  virtual std::vector<Point> ask() = 0;
  // A cost falls by about 1/64 for each halving of a distance.
  virtual void tell(std::span<const Point> asked, std::span<const double> costs) = 0;
};

// The space must have a parameter.
std::unique_ptr<Searcher> make_searcher(Algorithm algorithm, Space& space, const Point& start,
                                        std::uint64_t seed);

}  // namespace robust
