#include "classifiers/changes.h"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "classifiers/explanation.h"

namespace robust {
namespace {

const Finding* finding_named(const Graded& run, const std::string& id) {
  const auto found = std::ranges::find(run.findings, id, &Finding::id);
  return found == run.findings.end() ? nullptr : *found;
}

const Finding* finding_of(const Graded& run, const CaseRow& row) {
  return row.finding == CaseRow::no_finding ? nullptr : finding_named(run, run.cases.findings[row.finding]);
}

// Findings are the causes, so cases change alike if they go from one finding to another.
auto kind_of(const CaseRow& was, const CaseRow& is) {
  return std::tuple(was.graded, is.graded, was.finding, is.finding);
}

using Kind = decltype(kind_of({}, {}));

struct Gathered {
  Change change;
  std::set<Kind> kinds;
  bool uniform = true;  // Every case has the example's outcomes.
};

// One wrong error breaks whichever clauses hold with it, so it can be several findings, but is one change.
bool is_same_fault(const Gathered& one, const Gathered& other) {
  const auto signature = [](const Change& change) {
    return std::tie(change.before, change.after, change.defect, change.outcome_before, change.outcome_after);
  };
  const auto returns = [](Class graded) { return graded == Class::pass || graded >= Class::silent; };
  const Change& change = one.change;
  return one.uniform && other.uniform && signature(change) == signature(other.change) &&
         change.outcome_before != change.outcome_after && returns(change.before) && returns(change.after);
}

std::vector<Gathered> by_fault(std::map<Kind, Gathered> by_kind) {
  std::vector<Gathered> largest_first;
  largest_first.reserve(by_kind.size());
  for (auto& [kind, one] : by_kind) largest_first.push_back(std::move(one));
  std::ranges::stable_sort(largest_first, std::greater(),
                           [](const Gathered& one) { return one.change.cases; });
  std::vector<Gathered> faults;
  for (Gathered& one : largest_first) {
    const auto same =
        std::ranges::find_if(faults, [&](const Gathered& other) { return is_same_fault(one, other); });
    if (same == faults.end()) {
      faults.push_back(std::move(one));
      continue;
    }
    same->kinds.merge(one.kinds);
    same->change.cases += one.change.cases;
    if (one.change.finding != nullptr) same->change.further_findings.push_back(one.change.finding);
  }
  return faults;
}

Change change_between(Class before, const Finding* was, Class after, const Finding* is) {
  const Direction direction = before == Class::pass  ? Direction::regressed
                              : after == Class::pass ? Direction::fixed
                                                     : Direction::changed;
  const Finding* finding = direction == Direction::fixed ? was : is;
  return {.direction = direction,
          .before = before,
          .after = after,
          .finding = finding,
          .defect = (was != nullptr && was->defect) || (is != nullptr && is->defect)};
}

Change change_of_finding(Class before, const Finding* was, Class after, const Finding* is) {
  Change change = change_between(before, was, after, is);
  const Finding& told = was != nullptr ? *was : *is;
  change.cases = was != nullptr ? 1 : told.cases;
  change.when = told.when;
  change.example = told.example;
  return change;
}

}  // namespace

std::string_view name_of(Direction direction) {
  return direction == Direction::fixed       ? "fixed"
         : direction == Direction::regressed ? "regressed"
                                             : "changed";
}

Changes changes_by_case(const Graded& earlier, const Graded& later, const Counterparts& in_later) {
  Changes found;
  std::map<Kind, Gathered> by_kind;
  for (size_t form = 0; form < in_later.size(); ++form) {
    for (size_t row = 0; row < in_later[form].size(); ++row) {
      const CaseRow& was = earlier.cases.forms[form].rows[row];
      const CaseRow* is = in_later[form][row];
      if (!was_tried(was.graded)) continue;
      if (is == nullptr) {
        const Finding* finding = finding_of(earlier, was);
        found.dropped += !was.found || (finding != nullptr && finding->defect) ? 1 : 0;
      }
      if (is == nullptr || is->graded == was.graded) continue;
      auto& [change, kinds, uniform] = by_kind[kind_of(was, *is)];
      if (change.cases == 0) {
        kinds = {kind_of(was, *is)};
        change = change_between(was.graded, finding_of(earlier, was), is->graded, finding_of(later, *is));
        change.example = earlier.cases.forms[form].case_name(row);
        change.outcome_before = earlier.cases.outcomes[was.outcome];
        change.outcome_after = later.cases.outcomes[is->outcome];
      }
      ++change.cases;
      uniform = uniform && change.outcome_before == earlier.cases.outcomes[was.outcome] &&
                change.outcome_after == later.cases.outcomes[is->outcome];
    }
  }
  for (Gathered& fault : by_fault(std::move(by_kind))) {
    Change& change = fault.change;
    change.when = explain(earlier.cases, [&](size_t form, size_t row) {
      const CaseRow& was = earlier.cases.forms[form].rows[row];
      const CaseRow* is = in_later[form][row];
      if (is == nullptr || !was_tried(was.graded)) return Side::ignored;
      if (is->graded != was.graded && fault.kinds.contains(kind_of(was, *is))) return Side::inside;
      return change.defect && was.expected == Expected::undefined ? Side::ignored : Side::outside;
    });
    found.changes.push_back(std::move(change));
  }
  return found;
}

Changes changes_by_replay(const Graded& earlier, const Graded& later) {
  std::map<std::string, const CaseRow*> replays;
  for (const FormCases& form : later.cases.forms) {
    if (form.name != replay_form || form.parameters.size() != 1) continue;
    for (size_t row = 0; row < form.rows.size(); ++row) {
      if (was_tried(form.rows[row].graded))
        replays[form.parameters[0].values[form.picks[row]]] = &form.rows[row];
    }
  }
  Changes found;
  std::set<const Finding*> known;
  for (const Finding* was : earlier.findings) {
    const Finding* found_again = finding_named(later, was->id);
    known.insert(found_again);
    const auto replay = replays.find(was->id);
    if (replay == replays.end()) {
      found.dropped += found_again == nullptr ? 1 : 0;
      continue;
    }
    const CaseRow& is = *replay->second;
    known.insert(finding_of(later, is));
    if (is.graded == was->graded || found_again != nullptr) continue;
    found.changes.push_back(change_of_finding(was->graded, was, is.graded, finding_of(later, is)));
  }
  for (const Finding* is : later.findings) {
    if (!known.contains(is)) found.changes.push_back(change_of_finding(Class::pass, nullptr, is->graded, is));
  }
  return found;
}

std::vector<Tally> shared_tallies(std::span<const Counterparts> systems) {
  std::vector<Tally> tallies(systems.size());
  for (size_t form = 0; form < systems.front().size(); ++form) {
    for (size_t row = 0; row < systems.front()[form].size(); ++row) {
      if (std::ranges::any_of(systems, [&](const Counterparts& one) { return one[form][row] == nullptr; }))
        continue;
      for (size_t system = 0; system < systems.size(); ++system)
        ++tallies[system][systems[system][form][row]->graded];
    }
  }
  return tallies;
}

}  // namespace robust
