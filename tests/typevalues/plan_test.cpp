#include "typevalues/plan.h"

#include <algorithm>
#include <bit>
#include <set>

#include "tests/testing.h"
#include "typevalues/random.h"

namespace robust {
namespace {

using Model = std::vector<std::vector<PlannedValue>>;
using Row = std::vector<std::uint16_t>;

// The first two values of each parameter are ordinary.
Model model_of(const std::vector<size_t>& sizes) {
  Model model;
  for (const size_t size : sizes) {
    model.emplace_back();
    for (size_t i = 0; i < size; ++i) model.back().push_back({"v" + std::to_string(i), i < 2});
  }
  return model;
}

std::vector<Row> rows_of(const Plan& plan, size_t width, std::uint64_t step = 1 << 20) {
  std::vector<std::uint16_t> picks;
  size_t count = 0;
  for (std::uint64_t first = 0; first < plan.slots(); first += step)
    count += plan.rows(first, first + step, picks);
  std::vector<Row> rows;
  rows.reserve(count);
  for (size_t i = 0; i < count; ++i)
    rows.emplace_back(picks.data() + i * width, picks.data() + (i + 1) * width);
  return rows;
}

// Whether every combination of `ways` parameters has a row in which all the others are ordinary.
bool covers_unmasked(const std::vector<Row>& rows, const std::vector<size_t>& sizes, int ways) {
  for (unsigned members = 0; members < 1U << sizes.size(); ++members) {
    if (std::popcount(members) != ways) continue;
    size_t wanted = 1;
    for (size_t i = 0; i < sizes.size(); ++i) wanted *= (members >> i & 1) != 0 ? sizes[i] : 1;
    std::set<Row> seen;
    for (Row row : rows) {
      for (size_t i = 0; i < row.size(); ++i) {
        if ((members >> i & 1) == 0) row[i] = row[i] < 2 ? 0 : 1000;
      }
      if (std::ranges::count(row, 1000) == 0) seen.insert(row);
    }
    if (seen.size() != wanted) return false;
  }
  return true;
}

TEST_CASE("a small plan holds every combination once") {
  const std::vector<Row> rows = rows_of(Plan(model_of({7, 5, 11}), {}, 1), 3);
  CHECK(rows.size() == 385);
  CHECK(std::set(rows.begin(), rows.end()).size() == 385);
  CHECK(rows_of(Plan({}, {}, 1), 0).size() == 1);
}

TEST_CASE("any plan covers its combinations unmasked, with no repeat, however it is cut") {
  Random random(20);
  for (int trial = 0; trial < 12; ++trial) {
    std::vector<size_t> sizes(3 + random.below(3));
    for (size_t& size : sizes) size = 1 + random.below(trial % 4 == 0 ? 25 : 9);
    const Strength strength = trial % 4 == 0 ? Strength{} : Strength{static_cast<unsigned>(trial % 4)};
    const Plan plan(model_of(sizes), strength, random.next());
    const std::vector<Row> rows = rows_of(plan, sizes.size());
    CAPTURE(sizes, trial);
    CHECK(covers_unmasked(rows, sizes, static_cast<int>(strength.ways.value_or(2))));
    CHECK(std::set(rows.begin(), rows.end()).size() == rows.size());
    CHECK((rows_of(plan, sizes.size(), 1009) == rows));
  }
}

TEST_CASE("a plan depends on its seed, and a new value leaves the other pairs' cases as they were") {
  const std::vector<Row> before = rows_of(Plan(model_of({20, 20, 20}), {2}, 1), 3);
  CHECK((before != rows_of(Plan(model_of({20, 20, 20}), {2}, 2), 3)));
  const std::vector<Row> after = rows_of(Plan(model_of({21, 20, 20}), {2}, 1), 3);
  const std::set<Row> kept(after.begin(), after.end());
  CHECK(std::ranges::all_of(before, [&](const Row& row) { return kept.contains(row); }));
}

TEST_CASE("with a stated strength, combinations of ordinary values share rows") {
  const std::vector<size_t> sizes(8, 3);
  for (const auto& [ways, apart] : {std::pair(2, 28U * 9), std::pair(3, 56U * 27)}) {
    const std::vector<Row> rows = rows_of(Plan(model_of(sizes), {ways}, 1), sizes.size());
    CHECK(covers_unmasked(rows, sizes, ways));
    CHECK(rows.size() < apart / 4);
  }
}

TEST_CASE("every combination can be asked for, up to a limit") {
  CHECK(Plan(model_of({30, 30, 30, 30}), {Strength::all}, 1).slots() == 810000);
  const Model huge = model_of(std::vector<size_t>(16, 300));
  CHECK(testing::contains(testing::error_of([&] { const Plan plan(huge, {Strength::all}, 1); }),
                          "lower --strength"));
}

}  // namespace
}  // namespace robust
