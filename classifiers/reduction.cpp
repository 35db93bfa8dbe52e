#include "classifiers/reduction.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <tuple>

#include "classifiers/counterparts.h"
#include "classifiers/set_cover.h"
#include "typevalues/random.h"

namespace robust {
namespace {

// What it is worth to meet a requirement early. Most faults of a function show in any success or any failure,
// and none shows in an undefined call.
constexpr std::uint64_t of_defect = 1'000'000'000;
constexpr std::uint64_t of_first_success = 2'000'000;
constexpr std::uint64_t of_first_failure = 1'000'000;
constexpr std::uint64_t of_defined = 100;
constexpr std::uint64_t of_undefined = 1;

struct Sighting {
  std::uint64_t identity;
  size_t system;
  const FormCases* form;
  size_t row;
};

// By identity, which also shuffles them: the first cases of a plan all have the first values.
std::vector<Sighting> sightings_in(std::span<const SystemCases> systems) {
  std::vector<Sighting> all;
  for (size_t system = 0; system < systems.size(); ++system) {
    for (const FormCases& form : systems[system].cases.forms) {
      const std::vector<std::uint64_t> identities = identities_of(form);
      for (size_t row = 0; row < form.rows.size(); ++row) {
        if (was_tried(form.rows[row].graded))
          all.push_back({Random(identities[row]).next(), system, &form, row});
      }
    }
  }
  std::ranges::stable_sort(all, {}, &Sighting::identity);
  return all;
}

class Requirements {
 public:
  Requirements(std::span<const SystemCases> systems, size_t successes)
      : systems_(systems), successes_(successes) {}

  const std::vector<std::uint64_t>& worth() const { return worth_; }

  // Cases that are alike in all that is required stand for each other, so only the first few meet anything
  // new. `again` asks for the requirements of a later one all the same.
  void add_met_by(const Sighting& seen, Meets& meets, bool again) {
    const TargetCases& cases = systems_[seen.system].cases;
    const CaseRow& row = seen.form->rows[seen.row];
    const std::string& outcome = cases.outcomes[row.outcome];
    const bool is_right = row.expected != Expected::undefined && row.graded == Class::pass;
    const bool succeeds = is_right && outcome == "ok";
    const size_t earlier =
        alike_[{seen.form, row.expected, row.graded, row.outcome, row.finding, row.clauses}]++;
    const size_t wanted = succeeds ? successes_ : 1;
    const bool founds = is_founder(seen);
    if (earlier >= wanted && !again && !founds) return;

    const auto require = [&](std::uint64_t worth, const std::string& what) {
      const auto [entry, is_new] = numbers_.try_emplace({seen.system, what}, worth_.size());
      if (is_new) worth_.push_back(worth);
      meets.push_back(entry->second);
    };
    const std::uint64_t worth = row.expected == Expected::undefined ? of_undefined : of_defined;
    const std::string ending = fmt::format("{} {}", outcome, earlier % wanted);
    require(worth, fmt::format("outcome {} {} {} {}", seen.form->name, name_of(row.expected),
                               name_of(row.graded), ending));
    if (row.finding != CaseRow::no_finding)
      require(defect_of(seen).empty() ? worth : of_defect, "finding " + cases.findings[row.finding]);
    if (founds) require(worth, "founder " + cases.findings[row.finding]);
    if (succeeds) require(of_first_success, "success " + seen.form->name);
    if (is_right && row.expected == Expected::fail) require(of_first_failure, "failure");
    for (const std::string& clause : cases.clause_sets[row.clauses]) {
      require(of_undefined, "clause " + clause);
      if (is_right) require(of_defined, fmt::format("under {} {}", clause, ending));
    }
  }

  std::string defect_of(const Sighting& seen) const {
    const SystemCases& system = systems_[seen.system];
    const std::uint32_t finding = seen.form->rows[seen.row].finding;
    if (finding == CaseRow::no_finding || !system.defects.contains(system.cases.findings[finding])) return "";
    return system.cases.findings[finding];
  }

 private:
  using Likeness = std::tuple<const FormCases*, Expected, Class, std::uint32_t, std::uint32_t, std::uint32_t>;

  bool is_founder(const Sighting& seen) const {
    const SystemCases& system = systems_[seen.system];
    const std::uint32_t finding = seen.form->rows[seen.row].finding;
    if (finding == CaseRow::no_finding) return false;
    const auto founder = system.founders.find(system.cases.findings[finding]);
    return founder != system.founders.end() && founder->second == seen.form->case_name(seen.row);
  }

  std::span<const SystemCases> systems_;
  size_t successes_;
  std::map<Likeness, size_t> alike_;
  std::map<std::pair<size_t, std::string>, std::uint32_t> numbers_;
  std::vector<std::uint64_t> worth_;
};

std::string values_of(const Sighting& seen) {
  std::string name = seen.form->case_name(seen.row);
  if (seen.form->name.empty()) return name;
  return name.substr(std::min(name.size(), ("form=" + seen.form->name + ' ').size()));
}

}  // namespace

std::vector<KeptCase> reduced(const std::string& target, std::span<const SystemCases> systems,
                              size_t successes) {
  const std::vector<Sighting> sightings = sightings_in(systems);
  Requirements requirements(systems, successes);
  std::vector<Meets> candidates;
  std::vector<std::span<const Sighting>> cases;
  for (auto first = sightings.begin(); first != sightings.end();) {
    const auto last = std::find_if(first, sightings.end(),
                                   [&](const Sighting& seen) { return seen.identity != first->identity; });
    Meets meets;
    for (auto seen = first; seen != last; ++seen) requirements.add_met_by(*seen, meets, !meets.empty());
    if (!meets.empty()) {
      std::ranges::sort(meets);
      candidates.emplace_back(meets.begin(), std::unique(meets.begin(), meets.end()));
      cases.emplace_back(first, last);
    }
    first = last;
  }
  const std::vector<size_t> cover = smaller_cover(candidates);
  std::vector<Meets> chosen(cover.size());
  std::ranges::transform(cover, chosen.begin(), [&](size_t candidate) { return candidates[candidate]; });
  std::vector<KeptCase> kept;
  for (const auto [place, gain] : best_first(chosen, requirements.worth())) {
    const std::span<const Sighting> all = cases[cover[place]];
    const std::string& form = all[0].form->name;
    kept.push_back({form.empty() ? target : target + '/' + form, values_of(all[0]), "", gain});
    for (const Sighting& seen : all)
      kept.back().defect = std::max(kept.back().defect, requirements.defect_of(seen));
  }
  return kept;
}

// There are two rounds: what shows a defect or is a first success or failure, and then the rest. In
// each, the contracts whose cases gain most on average go first.
void prioritise(std::vector<KeptCase>& cases) {
  using Run = std::pair<bool, std::string_view>;
  const auto run_of = [](const KeptCase& one) { return Run(one.gain < of_first_failure, one.contract); };
  std::map<Run, std::vector<KeptCase>> runs;
  for (const KeptCase& one : cases) runs[run_of(one)].push_back(one);
  std::vector<std::pair<std::uint64_t, std::vector<KeptCase>>> by_gain;
  for (auto& [run, own] : runs) {
    std::uint64_t sum = 0;
    for (const KeptCase& one : own) sum += one.gain;
    by_gain.emplace_back(sum / own.size(), std::move(own));
  }
  std::ranges::stable_sort(by_gain, std::greater(), [](const auto& run) { return run.first; });
  cases.clear();
  for (auto& [gain, own] : by_gain) std::ranges::move(own, std::back_inserter(cases));
}

}  // namespace robust
