// Measures the planners of targets/goals. goals.py builds and runs it.
//   goals DATA mutants [GLOB...]
//   goals DATA search LIBRARY
#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <map>
#include <numeric>

#include "targets/goals/solver.h"
#include "tests/bench/condition_mutants.h"
#include "tests/injectors/on_runner.h"
#include "typevalues/plan.h"

namespace robust::testing {
namespace {

using Cases = std::vector<std::vector<Reading>>;

Cases readings_at(Pursuit& pursuit, const std::vector<Point>& points) {
  Cases cases;
  pursuit.weigh(points, [&](size_t, std::span<const Reading> readings, std::span<const double>) {
    cases.emplace_back(readings.begin(), readings.end());
  });
  return cases;
}

std::vector<Point> planned_points(const Space& space) {
  std::vector<std::vector<PlannedValue>> dimensions;
  for (const Domain& domain : space) {
    dimensions.emplace_back();
    for (const Domain::Entry& entry : std::span(domain.entries()).first(domain.own()))
      dimensions.back().push_back({entry.name, entry.ordinary});
  }
  const Plan plan(dimensions, {}, 1);
  std::vector<std::uint16_t> picks;
  std::vector<Point> points(plan.rows(0, plan.slots(), picks));
  for (size_t at = 0; at < picks.size(); ++at) points[at / space.size()][at % space.size()] = picks[at];
  return points;
}

// Those in which the clause is evaluated, and of those that its mutants cannot tell apart, one.
Cases telling(const Cases& cases, const std::vector<Formula>& earlier_undefined,
              const std::set<Probe>& probes) {
  Cases kept;
  std::set<std::string> seen;
  for (const std::vector<Reading>& readings : cases) {
    if (std::ranges::any_of(earlier_undefined,
                            [&](const Formula& one) { return truth_of(one, readings) != false; }))
      continue;
    std::string sides;
    for (const Probe& probe : probes) {
      const Reading reading = readings[probe.term];
      for (const int edge : {-1, 0, 1})
        sides += reading == unweighed ? '?'
                 : reading < edge     ? '<'
                 : reading > edge     ? '>'
                 : reading == edge    ? '='
                                      : 'n';
    }
    if (seen.insert(sides).second) kept.push_back(readings);
  }
  return kept;
}

struct Score {
  size_t mutants = 0;
  std::array<size_t, 3> killed{};  // By the derived cases, by the dictionaries' plan, and by any case.
};

struct Totals {
  std::map<std::string, Score> by_way;
  size_t derived = 0;
  size_t planned = 0;
  std::array<size_t, 2> unreached{};  // After the solver, and after all.
};

void score(const Goals& goals, const std::array<Cases, 3>& cases, Totals& totals) {
  std::vector<Formula> undefined;
  for (const Decision& decision : goals.terms().decisions()) {
    const Clause& clause = goals.contract().clauses[decision.clause];
    if (decision.after_call || decision.condition != clause.when) continue;
    const Formula original = formula_of(decision.condition, goals.terms(), decision);
    std::set<Probe> probes;
    gather_probes(original, probes);
    std::array<Cases, 3> own;
    for (size_t i = 0; i < own.size(); ++i) own[i] = telling(cases[i], undefined, probes);
    Formula mutant = original;
    mutate(mutant, probes, goals.terms(), [&](const char* way) {
      const auto kills = [&](const std::vector<Reading>& readings) {
        const std::optional<bool> was = truth_of(original, readings);
        return was && truth_of(mutant, readings) == !*was;
      };
      std::array<bool, 3> killed{};
      for (size_t i = 0; i < own.size(); ++i) killed[i] = std::ranges::any_of(own[i], kills);
      killed[2] = killed[0] || killed[1] || killed[2];
      for (Score* sum : {&totals.by_way[way], &totals.by_way["~all"]}) {
        ++sum->mutants;
        for (size_t i = 0; i < own.size(); ++i) sum->killed[i] += killed[i] ? 1 : 0;
      }
    });
    if (clause.kind == Clause::Kind::undefined) undefined.push_back(original);
  }
}

void score(OnRunner& on, const Contract& contract, Totals& totals) {
  const Goals goals(contract);
  Arguments arguments(contract, on.survey, on.runner);
  std::optional<Pursuit> pursuit = pursuit_on(arguments, goals);
  if (!pursuit || goals.terms().measured().empty()) return;
  solve(*pursuit, hash_of(contract.name(), 1));
  totals.unreached[0] += pursuit->account().unreached.size();
  std::array<Cases, 3> cases{readings_at(*pursuit, pursuit->witnesses(false))};
  cases[1] = readings_at(*pursuit, planned_points(pursuit->space()));
  totals.derived += cases[0].size();
  totals.planned += cases[1].size();
  std::vector<size_t> all(goals.all().size());
  std::iota(all.begin(), all.end(), 0);
  search(*pursuit, all, {.seed = 1, .points = 8 * all.size(), .searchers = 16, .again = true},
         [&](const Sighting& one) {
           cases[2].emplace_back(one.readings.begin(), one.readings.end());
           return true;
         });
  totals.unreached[1] += pursuit->account().unreached.size();
  score(goals, cases, totals);
}

void mutants(const std::filesystem::path& data, const std::vector<std::string>& only) {
  OnRunner on("posix", only, data);
  Totals totals;
  for (const Contract& contract : on.contracts) {
    if (!contract.parameters.empty() && on.built.why_missing(contract).empty() &&
        on.built.why_unusable(contract).empty())
      score(on, contract, totals);
  }
  fmt::print("{:22}{:>9}{:>10}  killed by: {} derived cases, {} planned cases\n", "mutants", "all",
             "killable", totals.derived, totals.planned);
  for (const auto& [way, sum] : totals.by_way) {
    const double percent = 100.0 / static_cast<double>(std::max<size_t>(sum.killed[2], 1));
    fmt::print("{:22}{:9}{:10}{:22.2f}%{:20.2f}%\n", way, sum.mutants, sum.killed[2],
               static_cast<double>(sum.killed[0]) * percent, static_cast<double>(sum.killed[1]) * percent);
  }
  fmt::print("conditions that the solver left unreached: {}, and that the plan and the search left too: {}\n",
             totals.unreached[0], totals.unreached[1]);
}

void compare_algorithms(const std::filesystem::path& data, const std::filesystem::path& library) {
  constexpr size_t seeds = 30;
  constexpr size_t most_points = 30000;
  OnRunner on(data / "tests/injectors/classics.toml", {}, data, library);
  for (const Contract& contract : on.contracts) {
    fmt::print("{}: seeds of {} fully covered within {} points, mean coverage, and median points\n",
               contract.function, seeds, most_points);
    for (size_t algorithm = 0; algorithm < algorithm_names.size(); ++algorithm) {
      std::vector<size_t> points;
      double shares = 0;
      for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
        const Covered covered =
            cover_classic(on, contract, library, {static_cast<Algorithm>(algorithm), seed, most_points, 16});
        points.push_back(covered.share < 1 ? SIZE_MAX : covered.points);
        shares += covered.share;
      }
      std::ranges::sort(points);
      fmt::print("  {:10}{:4}{:8.1f}%{:>8}\n", algorithm_names.at(algorithm),
                 seeds - static_cast<size_t>(std::ranges::count(points, SIZE_MAX)),
                 100 * shares / static_cast<double>(seeds),
                 points[seeds / 2] == SIZE_MAX ? "-" : std::to_string(points[seeds / 2]));
    }
  }
}

}  // namespace
}  // namespace robust::testing

int main(int count, char** words) try {
  const std::vector<std::string> arguments(words, words + count);
  if (arguments.at(2) == "search") {
    robust::testing::compare_algorithms(arguments.at(1), arguments.at(3));
  } else {
    robust::testing::mutants(arguments.at(1), {arguments.begin() + 3, arguments.end()});
  }
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 2;
}
