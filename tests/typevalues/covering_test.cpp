#include <algorithm>
#include <bit>
#include <set>

#include "tests/testing.h"
#include "typevalues/covering/constructions.h"
#include "typevalues/covering/covering_array.h"
#include "typevalues/covering/finite_field.h"
#include "typevalues/covering/solver.h"
#include "typevalues/covering/tuples.h"

namespace robust::covering {
namespace {

bool holds(const Formula& formula, const Row& row) {
  const auto part_holds = [&](const Formula& part) { return holds(part, row); };
  if (formula.form == Formula::Form::all) return std::ranges::all_of(formula.parts, part_holds);
  if (formula.form == Formula::Form::any) return std::ranges::any_of(formula.parts, part_holds);
  size_t at = 0;
  for (const auto [parameter, stride] : formula.axes) at += row[parameter] * stride;
  return formula.allowed[at];
}

Rows allowed_rows(const Space& space) {
  Rows rows;
  Row row(space.sizes.size());
  for (size_t carry = 0; carry < row.size();) {
    if (holds({Formula::Form::all, space.constraints}, row)) rows.push_back(row);
    for (carry = 0; carry < row.size() && ++row[carry] == space.sizes[carry]; ++carry) row[carry] = 0;
  }
  return rows;
}

// Each tuple is a number: its members, and then their values.
std::set<std::uint64_t> tuples_in(const Rows& rows, size_t strength) {
  std::set<std::uint64_t> tuples;
  for (const Row& row : rows) {
    for (unsigned members = 0; members < 1U << row.size(); ++members) {
      if (static_cast<size_t>(std::popcount(members)) != std::min(strength, row.size())) continue;
      std::uint64_t tuple = members;
      for (size_t at = 0; at < row.size(); ++at) tuple = tuple * 8 + ((members >> at & 1) != 0 ? row[at] : 0);
      tuples.insert(tuple);
    }
  }
  return tuples;
}

bool covers(const Rows& rows, Shape shape) {
  bool all = !rows.empty();
  for_each_subset(shape.columns, shape.strength, [&](const std::vector<size_t>& columns) {
    std::vector<char> seen(power(shape.values, shape.strength));
    for (const Row& row : rows) {
      size_t tuple = 0;
      for (const size_t column : columns) tuple = tuple * shape.values + row.at(column);
      seen.at(tuple) = 1;
    }
    all &= std::ranges::count(seen, 0) == 0;
  });
  return all;
}

Formula random_formula(const std::vector<size_t>& sizes, int depth, Random& random) {
  Formula formula;
  if (depth > 0) {
    formula.form = depth == 2 || random.below(2) == 0 ? Formula::Form::any : Formula::Form::all;
    for (size_t parts = 2 + random.below(2); parts > 0; --parts)
      formula.parts.push_back(random_formula(sizes, static_cast<int>(random.below(2)) * (depth - 1), random));
    return formula;
  }
  size_t size = 1;
  for (size_t axes = 1 + random.below(2); axes > 0; --axes)
    size *= sizes[formula.axes.emplace_back(Formula::Axis{random.below(sizes.size()), size}).parameter];
  while (formula.allowed.size() < size) formula.allowed.push_back(random.below(2) == 0);
  return formula;
}

Space random_space(size_t constraints, Random& random) {
  Space space{std::vector<size_t>(1 + random.below(6))};
  for (size_t& size : space.sizes) size = 1 + random.below(4);
  while (space.constraints.size() < constraints)
    space.constraints.push_back(random_formula(space.sizes, 2, random));
  return space;
}

Space uniform(size_t values, size_t columns) { return {std::vector(columns, values)}; }

TEST_CASE("an array holds only allowed rows, and every tuple that any allowed row has") {
  Random random(9);
  size_t unsatisfiable = 0;
  for (size_t trial = 0; trial < 150; ++trial) {
    const Space space = random_space(trial % 8, random);
    const Request request{1 + random.below(4), random.next(), trial % 3 == 0 ? 1U : 0U};
    const Rows allowed = allowed_rows(space);
    const Rows rows = covering_array(space, request);
    CAPTURE(trial, space.sizes, request.strength);
    const std::set<Row> known(allowed.begin(), allowed.end());
    CHECK(std::ranges::all_of(rows, [&](const Row& row) { return known.contains(row); }));
    CHECK((tuples_in(rows, request.strength) == tuples_in(allowed, request.strength)));
    CHECK(std::ranges::adjacent_find(rows) == rows.end());
    unsatisfiable += allowed.empty() ? 1U : 0U;
  }
  CHECK(unsatisfiable > 3);
  CHECK(unsatisfiable < 60);
}

TEST_CASE("the solver agrees with trying every row") {
  Random random(4);
  for (int trial = 0; trial < 100; ++trial) {
    const Space space = random_space(6, random);
    const Rows allowed = allowed_rows(space);
    Solver solver(space);
    for (int question = 0; question < 20; ++question) {
      Row fixed;
      Row preferred;
      for (const size_t size : space.sizes) {
        fixed.push_back(random.below(3) == 0 ? static_cast<Pick>(random.below(size)) : unset);
        preferred.push_back(static_cast<Pick>(random.below(size)));
      }
      const auto agrees = [&](const Row& row) {
        return std::ranges::equal(fixed, row,
                                  [](Pick wanted, Pick pick) { return wanted == unset || wanted == pick; });
      };
      const std::optional<Row> found = solver.complete(fixed, preferred);
      CAPTURE(trial, question);
      CHECK((found ? agrees(*found) && std::ranges::count(allowed, *found) == 1
                   : std::ranges::none_of(allowed, agrees)));
    }
  }
}

TEST_CASE("each construction covers by itself") {
  for (const size_t order : {2U, 3U, 4U, 5U, 8U, 9U}) {
    CAPTURE(order);
    const Shape product{2, order * order + 2 * order, order};
    CHECK(orthogonal_array(product, 1000).size() == 2 * order * order - order);
    CHECK(covers(orthogonal_array(product, 1000), product));
    const Shape triples{3, order + 2 - order % 2, order};
    CHECK(covers(orthogonal_array(triples, power(order, 3)), triples));
  }
  CHECK(covers(orthogonal_array({2, 54, 3}, 21), {2, 54, 3}));
  CHECK(covers(orthogonal_array({2, 4, 27}, 729), {2, 4, 27}));
  CHECK(covers(orthogonal_array({4, 6, 5}, 625), {4, 6, 5}));
  CHECK(covers(zero_sum_array(std::vector<size_t>(4, 6)), {3, 4, 6}));
  CHECK(binary_array(126).size() == 10);
  CHECK(covers(binary_array(126), {2, 126, 2}));
  CHECK(covers(doubled_array(orthogonal_array({3, 4, 3}, 27), orthogonal_array({2, 4, 3}, 9), 3), {3, 8, 3}));
  Random random(1);
  for (const Shape shape : {Shape{3, 14, 4}, Shape{4, 9, 3}})
    CHECK(covers(hash_family_array(shape, 400, 20'000'000, random), shape));
  Rows rotated = rotational_array({2, 10, 6}, 51, 20'000'000, random);
  rotated.emplace_back(10, 5);
  CHECK(covers(rotated, {2, 10, 6}));
}

TEST_CASE("arrays of common shapes are as small as can be, or as is known") {
  for (const auto& [shape, size] : std::vector<std::pair<Shape, size_t>>{{{2, 4, 3}, 9},
                                                                         {{2, 13, 3}, 15},
                                                                         {{2, 100, 2}, 10},
                                                                         {{2, 8, 7}, 49},
                                                                         {{3, 11, 2}, 12},
                                                                         {{5, 6, 3}, 243}}) {
    const Rows rows = covering_array(uniform(shape.values, shape.columns), {shape.strength});
    CHECK(rows.size() == size);
    CHECK(covers(rows, shape));
  }
  CHECK(covering_array({{2, 3, 12, 3, 11, 2, 4, 1}}, {}).size() == 132);
}

// The number stands for the rows. It changes with the algorithm, and must not with the machine or compiler.
TEST_CASE("an array depends on its seed alone") {
  const auto digest = [](std::uint64_t seed) {
    std::string text;
    for (const Row& row : covering_array({{6, 6, 6, 6, 5, 3, 2}}, {2, seed}))
      text.append(row.begin(), row.end());
    return hash_of(text);
  };
  CHECK(digest(1) == 0x811066aa67dbecd2);
  CHECK(digest(2) != digest(1));
}

TEST_CASE("what is too large or too hard is refused") {
  const auto refusal = [](const Space& space, size_t strength) {
    return testing::error_of([&] { covering_array(space, {strength}); });
  };
  CHECK(testing::contains(refusal(uniform(10, 2000), 50), "30000000 combinations"));
  CHECK(testing::contains(refusal(uniform(2, 21), 21), "1000000 rows"));
  // Thirty pigeons in twenty-nine holes.
  Space pigeons = uniform(29, 30);
  for_each_subset(30, 2, [&](const std::vector<size_t>& pair) {
    Formula& differ = pigeons.constraints.emplace_back(Formula{.axes = {{pair[0], 1}, {pair[1], 29}}});
    for (size_t at = 0; at < size_t{29} * 29; ++at) differ.allowed.push_back(at % 29 != at / 29);
  });
  CHECK(testing::contains(refusal(pigeons, 2), "too hard"));
}

}  // namespace
}  // namespace robust::covering
