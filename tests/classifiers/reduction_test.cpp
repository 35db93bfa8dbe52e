#include "classifiers/reduction.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "classifiers/set_cover.h"
#include "tests/testing.h"
#include "typevalues/random.h"

namespace robust {
namespace {

std::set<std::uint32_t> met_by(const std::vector<Meets>& candidates, const std::vector<size_t>& chosen) {
  std::set<std::uint32_t> met;
  for (const size_t one : chosen) met.insert(candidates[one].begin(), candidates[one].end());
  return met;
}

TEST_CASE("each cover meets every requirement, and needs all its candidates") {
  Random random(3);
  std::map<int, int> wins;
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<Meets> candidates(random.below(25));
    std::vector<size_t> all;
    for (Meets& meets : candidates) {
      all.push_back(all.size());
      for (std::uint32_t requirement = 0; requirement < 30; ++requirement) {
        if (random.below(trial % 2 == 0 ? 4 : 2 + requirement / 3) == 0) meets.push_back(requirement);
      }
    }
    const std::vector<size_t> greedy = greedy_cover(candidates);
    const std::vector<size_t> rarest = harrold_gupta_soffa_cover(candidates);
    CAPTURE(trial);
    for (const std::vector<size_t>& cover : {greedy, rarest}) {
      CHECK(met_by(candidates, cover) == met_by(candidates, all));
      for (const size_t one : cover) {
        std::vector<size_t> fewer = cover;
        std::erase(fewer, one);
        CHECK(met_by(candidates, fewer) != met_by(candidates, all));
      }
    }
    CHECK(smaller_cover(candidates).size() == std::min(greedy.size(), rarest.size()));
    if (greedy.size() != rarest.size()) ++wins[greedy.size() < rarest.size() ? 0 : 1];
  }
  CHECK(wins.size() == 2);
}

SystemCases random_system(Random& random) {
  Batch batch{.target = "f",
              .parameters = {{"x"}, {"y"}},
              .outcomes = {"ok", "EBADF", "EINVAL", "SIGSEGV"},
              .findings = {{.id = "one"}, {.id = "two"}, {.id = "excused"}},
              .clause_sets = {{}, {"a"}, {"a", "b"}, {"c"}, {"b", "d"}}};
  for (std::uint16_t x = 0; x < 20; ++x) {
    for (NamedValues& named : batch.parameters) named.values.push_back(std::to_string(x));
    for (std::uint16_t y = 0; y < 20; ++y) {
      const auto rarely = [&](unsigned count) {
        return static_cast<std::uint16_t>(random.below(8) == 0 ? random.below(count) : 0);
      };
      GradedCase one{static_cast<Expected>(rarely(5)), random.below(40) == 0 ? Class::silent : Class::pass,
                     rarely(4)};
      if (random.below(10) == 0) one.graded = Class::not_run;
      if (one.graded == Class::silent) one.finding = static_cast<std::uint16_t>(random.below(3));
      one.clauses = rarely(5);
      batch.cases.push_back(one);
      batch.picks.insert(batch.picks.end(), {x, y});
    }
  }
  return {TargetCases({&batch, 1}), {"one", "two"}};
}

// Of all cases, if none are named.
std::set<std::string> shown_by(const TargetCases& cases, const std::set<std::string>& named) {
  std::set<std::string> shown;
  for (size_t at = 0; at < cases.forms[0].rows.size(); ++at) {
    const CaseRow& row = cases.forms[0].rows[at];
    if (!was_tried(row.graded) || (!named.empty() && !named.contains(cases.forms[0].case_name(at)))) continue;
    shown.insert(fmt::format("{} {} {}", name_of(row.expected), name_of(row.graded), row.outcome));
    shown.insert(cases.clause_sets[row.clauses].begin(), cases.clause_sets[row.clauses].end());
    if (row.finding != CaseRow::no_finding) shown.insert(cases.findings[row.finding]);
  }
  return shown;
}

TEST_CASE("a reduction keeps each system's findings, clauses and outcomes, with its defects first") {
  Random random(8);
  for (size_t trial = 0; trial < 30; ++trial) {
    std::vector<SystemCases> systems;
    while (systems.size() <= trial % 3) systems.push_back(random_system(random));
    std::vector<KeptCase> kept = reduced("f", systems, 1 + trial % 4);
    prioritise(kept);
    std::set<std::string> names;
    for (const KeptCase& one : kept) names.insert(one.values);
    CAPTURE(trial);
    CHECK(names.size() == kept.size());
    CHECK(kept.size() < 50 * systems.size());
    CHECK(!kept[0].defect.empty());
    CHECK(std::ranges::is_sorted(kept, std::greater(), &KeptCase::gain));
    for (const SystemCases& system : systems)
      CHECK(shown_by(system.cases, names) == shown_by(system.cases, {}));
  }
}

}  // namespace
}  // namespace robust
