#include "classifiers/explanation.h"

#include <algorithm>
#include <random>
#include <set>

#include "classifiers/counterparts.h"
#include "classifiers/rates.h"
#include "tests/testing.h"

using namespace robust;

namespace {

using Picks = std::span<const std::uint32_t>;

// Every combination of parameters a, b, c..., whose values are a0, a1...
Batch product(const std::vector<std::uint16_t>& sizes, const std::string& form = "") {
  Batch batch{.form = form, .outcomes = {"ok"}};
  size_t cases = 1;
  for (const std::uint16_t size : sizes) {
    NamedValues named{std::string(1, static_cast<char>('a' + batch.parameters.size()))};
    for (int value = 0; value < size; ++value)
      named.values.push_back(named.parameter + std::to_string(value));
    batch.parameters.push_back(named);
    cases *= size;
  }
  batch.cases.resize(cases);
  for (size_t number = 0; number < cases; ++number) {
    size_t rest = number;
    for (const std::uint16_t size : sizes) {
      batch.picks.push_back(static_cast<std::uint16_t>(rest % size));
      rest /= size;
    }
  }
  return batch;
}

std::string condition_of(const Batch& batch, const std::function<bool(Picks)>& fails) {
  const TargetCases cases({&batch, 1});
  return explain(cases, [&](size_t form, size_t row) {
    return fails(cases.forms[form].picks_of(row)) ? Side::inside : Side::outside;
  });
}

std::vector<std::string> split(std::string text, const std::string& separator) {
  std::vector<std::string> parts;
  for (size_t end = 0; (end = text.find(separator)) != std::string::npos;
       text.erase(0, end + separator.size())) {
    parts.push_back(text.substr(0, end));
  }
  parts.push_back(text);
  return parts;
}

// Reads a condition as a person would.
bool holds(const std::string& condition, Picks picks) {
  const auto term_holds = [&](const std::string& term) {
    const bool named =
        testing::contains(term, ' ' + (term[0] + std::to_string(picks[static_cast<size_t>(term[0] - 'a')])));
    return named != (testing::contains(term, " is not ") || testing::contains(term, " is none of "));
  };
  return condition == always ||
         std::ranges::any_of(split(condition, ", or "), [&](const std::string& alternative) {
           return std::ranges::all_of(split(alternative, " and "), term_holds);
         });
}

}  // namespace

TEST_CASE("a condition names only what matters, in the shorter way") {
  const Batch batch = product({5, 4, 3});
  CHECK(condition_of(batch, [](Picks p) { return p[1] == 2; }) == "b is b2");
  CHECK(condition_of(batch, [](Picks p) { return p[0] < 2 && p[1] != 0; }) ==
        "a is one of a0, a1 and b is not b0");
  CHECK(condition_of(batch, [](Picks p) { return p[0] > 0 && p[1] == 0; }) == "b is b0 and a is not a0");
  CHECK(condition_of(batch, [](Picks p) { return p[0] > 1; }) == "a is none of a0, a1");
  CHECK(condition_of(batch, [](Picks p) { return p[0] == 4 || p[2] == 0; }) == "c is c0, or a is a4");
  CHECK(condition_of(batch, [](Picks) { return true; }) == always);
  CHECK(condition_of(batch, [](Picks) { return false; }).empty());
}

TEST_CASE("a condition that is not exact says so") {
  const Batch batch = product({6, 6, 3});
  CHECK(condition_of(batch, [](Picks p) { return p[2] == 1 && p[0] == p[1]; }) ==
        "c is c1 (6 of 36 such cases)");
  CHECK(condition_of(batch, [](Picks p) { return p[0] == p[1]; }) ==
        "no simple condition holds (18 of 108 cases)");
  CHECK(condition_of(product({30}), [](Picks p) { return p[0] < 9; }) ==
        "a is one of a0, a1, a2, a3, a4 (+4 more)");
}

TEST_CASE("a defect is set against defined cases only, and forms are named where they matter") {
  std::vector<Batch> batches{product({3, 2}, "get")};
  Batch& batch = batches[0];
  batch.findings = {{.id = "x", .defect = true}};
  for (size_t row = 3; row < 6; ++row) batch.cases[row] = {Expected::undefined, Class::abort};
  batch.cases[1] = {Expected::fail, Class::silent, 0, 0};
  CHECK(explain(TargetCases(batches), batch.findings[0]) == "a is a1");
  CHECK(explain(TargetCases(batches), Finding{.id = "x"}) == "a is a1 and b is b0");
  batches.push_back(product({2}, "set"));
  CHECK(explain(TargetCases(batches), batches[0].findings[0]) == "form is get and a is a1");
  batches[0].form = "";
  CHECK(explain(TargetCases(batches), batches[0].findings[0]) == "a is a1");
}

TEST_CASE("in any plan, a condition holds for all failures, and for no pass unless it admits to that") {
  std::mt19937 random(1);
  int exact = 0;
  for (int round = 0; round < 300; ++round) {
    const Batch batch = product({5, 4, 5, 3});
    const TargetCases cases({&batch, 1});
    std::vector<std::array<unsigned, 4>> causes(1 + random() % 3);
    for (auto& masks : causes)
      std::ranges::generate(masks, [&] { return random() % 2 == 0 ? ~0U : static_cast<unsigned>(random()); });
    std::vector<Side> sides;
    const auto density = 1 + random() % 8;
    for (size_t row = 0; row < batch.cases.size(); ++row) {
      const Picks p = cases.forms[0].picks_of(row);
      const bool fails = std::ranges::any_of(causes, [&](const auto& m) {
        return (m[0] >> p[0] & m[1] >> p[1] & m[2] >> p[2] & m[3] >> p[3] & 1) != 0;
      });
      sides.push_back(random() % density != 0 ? Side::ignored : fails ? Side::inside : Side::outside);
    }
    const std::string condition = explain(cases, [&](size_t, size_t row) { return sides[row]; });
    if (condition.empty() || condition.starts_with("no simple")) continue;
    const bool is_exact = !testing::contains(condition, "such cases");
    exact += is_exact ? 1 : 0;
    size_t wrong = 0;
    for (size_t row = 0; row < sides.size(); ++row) {
      const bool met = holds(condition.substr(0, condition.find(" (")), cases.forms[0].picks_of(row));
      wrong +=
          (sides[row] == Side::inside && !met) || (sides[row] == Side::outside && met && is_exact) ? 1 : 0;
    }
    INFO(condition);
    CHECK(wrong == 0);
  }
  CHECK(exact > 220);
}

TEST_CASE("cases are matched by name, whatever values were added and in whatever order") {
  const Batch older = product({2, 2});
  Batch newer = product({3, 2});
  std::ranges::reverse(newer.parameters[0].values);
  newer.cases[2].graded = Class::abort;    // a0 b0
  newer.cases[4].graded = Class::not_run;  // a1 b1
  const TargetCases in({&newer, 1});
  const std::vector<const CaseRow*> found = counterparts(TargetCases({&older, 1}), in).at(0);
  const std::vector<CaseRow>& rows = in.forms[0].rows;
  CHECK(found == std::vector<const CaseRow*>{&rows[2], &rows[1], &rows[5], nullptr});
}

TEST_CASE("a failure rate is the unweighted mean over the targets that have cases") {
  Rates rates;
  rates.add("f", {{1, 0, 0, 1}});
  rates.add("f", {{1000}});
  rates.add("f", {{0, 0, 0, 0, 0, 0, 7}});
  CHECK(rates.targets() == 2);
  CHECK(rates.of_failure() == 0.25);
}
