// A greedy array and the best constructed one each shrink for a while, and the smaller goes on.
#include "typevalues/covering/covering_array.h"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

#include "typevalues/covering/constructions.h"
#include "typevalues/covering/finite_field.h"
#include "typevalues/covering/shrinking.h"

namespace robust::covering {
namespace {

// A step takes about a nanosecond. Small models get few, so that they answer at once.
constexpr std::uint64_t most_steps = 3'000'000'000;
constexpr std::uint64_t steps_for_a_tuple = 200'000;

Rows generate(const Space& space, size_t strength, std::uint64_t steps, Random& random);

// Without constraints, nothing smaller exists. Its columns are in the order of `sizes`, the largest first.
Rows optimal_array(const std::vector<size_t>& sizes, size_t strength) {
  if (strength == 1) return diagonal_array(sizes.size(), sizes[0]);
  if (sizes.size() == strength + 1) return zero_sum_array(sizes);
  if (strength == 2 && sizes[0] == 2) return binary_array(sizes.size());
  return orthogonal_array({strength, sizes.size(), prime_power_from(sizes[0])}, Demand(sizes, strength).rows);
}

Rows constructed_array(Shape shape, size_t most_rows, std::uint64_t steps, Random& random) {
  Rows best;
  const auto consider = [&](Rows rows) {
    if (rows.empty() || rows.size() > most_rows) return;
    most_rows = rows.size() - 1;
    best = std::move(rows);
  };
  const size_t order = prime_power_from(shape.values);
  for (size_t larger = order; power(larger, shape.strength) <= most_rows;
       larger = prime_power_from(larger + 1))
    consider(orthogonal_array({shape.strength, shape.columns, larger}, most_rows));
  if (steps == 0) return best;
  if (shape.strength == 2) consider(rotational_array(shape, most_rows, steps / 12, random));
  if (shape.strength > 2 && order > 2)
    consider(hash_family_array({shape.strength, shape.columns, order}, most_rows, steps / 4, random));
  // With more values, the copies of the array for pairs cost more than a hash family's blocks.
  if (shape.strength == 3 && shape.values <= 3 && shape.columns >= 8) {
    const Space half{std::vector((shape.columns + 1) / 2, shape.values)};
    const Rows triples = generate(half, 3, steps / 3, random);
    consider(doubled_array(triples, generate(half, 2, steps / 30, random), shape.values));
  }
  return best;
}

Rows generate(const Space& space, size_t strength, std::uint64_t steps, Random& random) {
  const std::vector<size_t> order = varying_parameters(space.sizes);
  const size_t width = space.sizes.size();
  Solver solver(space);
  const std::optional<Row> any = solver.complete(Row(width, unset), Row(width, 0));
  if (!any) return {};
  if (order.empty()) return {*any};
  solver.rule_out_impossible(*any);
  strength = std::min(strength, order.size());
  std::vector<size_t> sizes(order.size());
  std::ranges::transform(order, sizes.begin(), [&](size_t parameter) { return space.sizes[parameter]; });

  const Tuples tuples(space.sizes, strength);
  const Problem problem{space, tuples, solver, random};
  const Budget trial{steps / 6, steps / 24};
  const auto start_from = [&](Rows drafts) {
    for (Row& draft : drafts) {
      Row placed(width, 0);
      for (size_t at = 0; at < order.size(); ++at) placed[order[at]] = draft[at];
      draft = std::move(placed);
    }
    return cover_greedily(problem, drafts);
  };
  const bool can_construct = strength < sizes.size();
  Rows drafts = can_construct ? optimal_array(sizes, strength) : Rows{};
  if (!drafts.empty() && space.constraints.empty()) return start_from(std::move(drafts));

  Rows greedy = start_from({});
  const size_t greedy_rows = greedy.size();
  Shrunk best = shrink(problem, std::move(greedy), trial);
  if (best.is_optimal) return best.rows;
  // One with values to spare can be larger than the greedy array, and still shrink further.
  if (can_construct && drafts.empty())
    drafts =
        constructed_array({strength, sizes.size(), sizes[0]}, greedy_rows + greedy_rows / 8, steps, random);
  if (!drafts.empty()) {
    Shrunk other = shrink(problem, start_from(std::move(drafts)), trial);
    if (other.rows.size() <= best.rows.size()) best = std::move(other);
  }
  if (best.is_optimal || steps == 0) return best.rows;
  return shrink(problem, std::move(best.rows), {steps * 2 / 3, steps / 3}).rows;
}

}  // namespace

Rows covering_array(const Space& space, Request request) {
  const Demand demand(space.sizes, request.strength);
  if (const std::string excess = demand.excess(); !excess.empty())
    throw std::runtime_error(
        fmt::format("this strength needs more than the limit of {}: choose a lower one", excess));
  Random random(request.seed);
  const std::uint64_t steps = std::min(most_steps, demand.tuples * steps_for_a_tuple) * request.effort;
  Rows rows = generate(space, request.strength, steps, random);
  std::ranges::sort(rows);
  return rows;
}

}  // namespace robust::covering
