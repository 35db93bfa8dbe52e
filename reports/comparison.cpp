#include "reports/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "classifiers/call_finding.h"
#include "reports/grouping.h"
#include "reports/wording.h"

namespace robust {
namespace {

using Runs = std::vector<const Results*>;

std::vector<std::string> labels_of(const Runs& runs) {
  using LabelOf = std::string (*)(const Results&);
  const std::initializer_list<LabelOf> choices{[](const Results& one) { return one.run().system.libc; },
                                               [](const Results& one) { return one.path().stem().string(); },
                                               [](const Results& one) { return one.path().string(); }};
  std::vector<std::string> labels;
  for (const LabelOf label_of : choices) {
    labels.clear();
    for (const Results* one : runs) labels.push_back(label_of(*one));
    const std::set<std::string> distinct(labels.begin(), labels.end());
    if (distinct.size() == runs.size() && !distinct.contains("")) break;
  }
  return labels;
}

std::vector<std::string> caveats_of(const Runs& runs, const std::vector<std::string>& labels) {
  std::vector<std::string> caveats;
  const RunDescription& first = runs.front()->run();
  for (size_t at = 0; at < runs.size(); ++at) {
    const RunDescription& run = runs[at]->run();
    if (!runs[at]->finished()) caveats.push_back(labels[at] + " is unfinished");
    if (run.shard.count > 1) {
      caveats.push_back(fmt::format("{} is only shard {}/{}", labels[at], run.shard.index, run.shard.count));
    }
    std::vector<Difference> found = differences(first, run);
    if (first.system.kernel != run.system.kernel)
      found.push_back({"the kernel", first.system.kernel, run.system.kernel});
    for (const Difference& one : found) {
      caveats.push_back(fmt::format("{} differs: {} in {}, {} in {}", one.what,
                                    one.was.empty() ? "not set" : one.was, labels.front(),
                                    one.is.empty() ? "not set" : one.is, labels[at]));
    }
  }
  return caveats;
}

bool is_repeat(const RunDescription& first, const RunDescription& last) {
  const auto known = [](const LoadedObject& object) { return !object.build_id.empty(); };
  return differences(first, last).empty() && first.system.kernel == last.system.kernel &&
         first.system.loaded == last.system.loaded && !first.system.loaded.empty() &&
         std::ranges::all_of(first.system.loaded, known);
}

class TargetComparer {
 public:
  explicit TargetComparer(Comparison& into)
      : into_(into),
        first_findings_(findings_by_target(*into.runs.front())),
        last_findings_(findings_by_target(*into.runs.back())) {}

  void compare(const std::string& name, const std::string& header) {
    std::vector<TargetCases> cases;
    cases.reserve(into_.runs.size());
    for (const Results* run : into_.runs) cases.push_back(run->cases(name));
    const Graded first{cases.front(), first_findings_[name]};
    const Graded last{cases.back(), last_findings_[name]};
    SharedTarget shared{name, header};
    Changes found;
    if (into_.runs.front()->run().job == "fuzz") {
      for (const Results* run : into_.runs) {
        shared.tallies.push_back(run->target(name) == nullptr ? Tally() : run->target(name)->tally);
      }
      found = changes_by_replay(first, last);
      if (shared.tallies.back().cases() == 0) found.dropped = shared.tallies.front().cases();
    } else {
      std::vector<Counterparts> paired;
      paired.reserve(cases.size());
      for (const TargetCases& other : cases) paired.push_back(counterparts(cases.front(), other));
      shared.tallies = shared_tallies(paired);
      found = changes_by_case(first, last, paired.back());
      note_unshared(first, last, found);
      for (Suspicion& suspicion : vote(cases, paired))
        into_.suspicions.emplace_back(std::move(suspicion)).target = name;
    }
    for (Change& change : found.changes) into_.changes.emplace_back(std::move(change)).target = name;
    if (found.dropped > 0) into_.dropped[name] = found.dropped;
    if (std::ranges::all_of(shared.tallies, &Tally::cases)) into_.targets.push_back(std::move(shared));
  }

 private:
  void note_unshared(const Graded& first, const Graded& last, const Changes& found) {
    for (const Finding* is : last.findings) {
      const auto is_known = [&](const Finding* was) { return was->defect && was->id == is->id; };
      const auto has_it = [&](const Change& one) {
        return one.finding == is || std::ranges::count(one.further_findings, is) > 0;
      };
      if (is->defect && std::ranges::none_of(first.findings, is_known) &&
          std::ranges::none_of(found.changes, has_it)) {
        into_.unshared.push_back(is);
      }
    }
  }

  Comparison& into_;
  std::map<std::string, Findings> first_findings_;
  std::map<std::string, Findings> last_findings_;
};

}  // namespace

Comparison::Comparison(std::vector<const Results*> compared)
    : runs(std::move(compared)),
      labels(labels_of(runs)),
      caveats(caveats_of(runs, labels)),
      overall(runs.size()) {
  std::map<std::string, std::string> headers;
  for (const Results* run : runs) {
    if (run->run().job != runs.front()->run().job) {
      throw std::runtime_error(fmt::format("cannot compare {}, from `{}`, with {}, from `{}`",
                                           runs.front()->path().string(), runs.front()->run().job,
                                           run->path().string(), run->run().job));
    }
    for (const TargetResult& target : run->targets())
      headers.try_emplace(target.planned.name, target.planned.group);
  }
  TargetComparer comparer(*this);
  for (const auto& [name, header] : headers) comparer.compare(name, header);

  for (const SharedTarget& target : targets) {
    for (size_t at = 0; at < runs.size(); ++at) {
      overall[at].add(target.name, target.tallies[at]);
      if (is_rated_by_header(target.name, target.header))
        by_header.try_emplace(target.header, runs.size())
            .first->second[at]
            .add(target.name, target.tallies[at]);
    }
  }
  if (is_repeat(runs.front()->run(), runs.back()->run())) {
    std::erase_if(changes, [&](const Change& change) {
      const bool undefined =
          !change.defect && change.finding != nullptr && change.finding->excuse == undefined_excuse;
      unrepeatable += undefined ? change.cases : 0;
      return undefined;
    });
  }
  std::ranges::stable_sort(changes, {},
                           [](const Change& one) { return std::pair(!one.defect, one.direction); });
  std::ranges::stable_sort(suspicions, {}, [](const Suspicion& one) { return !one.defined; });
}

std::vector<std::vector<const Change*>> changes_by_cause(const Comparison& comparison) {
  return gathered(comparison.changes, [](const Change& change) {
    if (change.finding == nullptr || change.finding->cause.empty()) return std::string();
    return fmt::format("{} {} {}", name_of(change.direction), change.defect, change.finding->cause);
  });
}

std::string dropped_phrase(const Comparison& comparison) {
  std::vector<std::string> targets;
  std::uint64_t cases = 0;
  for (const auto& [target, dropped] : comparison.dropped) {
    targets.push_back(target);
    cases += dropped;
  }
  return fmt::format("{} of {}", counted(cases, "case"), listed(targets, 8));
}

std::string headline(const Change& change) {
  return fmt::format("{}: {} to {}{}", change.target, name_of(change.before), name_of(change.after),
                     when_phrase(change.when));
}

}  // namespace robust
