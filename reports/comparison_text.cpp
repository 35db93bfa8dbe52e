#include "reports/comparison_text.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "reports/terminal_text.h"
#include "reports/text.h"
#include "reports/wording.h"

namespace robust {
namespace {

using Table = std::vector<std::vector<std::string>>;

constexpr size_t most_names = 12;

std::string line(std::string_view text) { return terminal_text(text) + '\n'; }

std::string names_in(const std::set<std::string>& names) {
  return listed({names.begin(), names.end()}, most_names);
}

std::string systems(const Comparison& comparison) {
  Table table;
  for (size_t at = 0; at < comparison.runs.size(); ++at) {
    const Results& run = *comparison.runs[at];
    table.push_back({comparison.labels[at], run.path().string(), system_phrase(run.run().system)});
  }
  std::string text = "Compared:\n" + text_table(table);
  for (const std::string& caveat : comparison.caveats) text += line("Note: " + caveat);
  return text;
}

std::string tallies(const Comparison& comparison) {
  Table table{comparison.labels};
  table[0].insert(table[0].begin(), "");
  const auto add_row = [&](std::string_view name, const std::vector<Rates>& runs, const auto& cell) {
    table.push_back({std::string(name)});
    for (const Rates& rates : runs) table.back().push_back(cell(rates));
  };
  const auto failure_rate = [](const Rates& rates) { return percent(rates.of_failure()); };
  for (const Class graded : all_classes) {
    if (!was_tried(graded)) continue;
    add_row(name_of(graded), comparison.overall,
            [&](const Rates& rates) { return with_commas(rates.tally()[graded]); });
  }
  if (comparison.overall.front().targets() > 0) add_row("failure rate", comparison.overall, failure_rate);
  size_t alike = 0;
  for (const auto& [header, runs] : comparison.by_header) {
    const std::string first = failure_rate(runs.front());
    if (std::ranges::all_of(runs, [&](const Rates& rates) { return failure_rate(rates) == first; })) {
      ++alike;
    } else {
      add_row("  " + header, runs, failure_rate);
    }
  }
  const RunDescription& run = comparison.runs.front()->run();
  const Rates& shared = comparison.overall.front();
  const std::string targets = targets_phrase(shared, run);
  return fmt::format("\nOver the {} that they share:\n{}{}",
                     run.job == "fuzz" ? targets : counted(shared.tally().cases(), "case") + " of " + targets,
                     text_table(table),
                     alike == 0 ? "" : fmt::format("    ({} with equal rates)\n", counted(alike, "header")));
}

std::string change_lines(const std::vector<const Change*>& cause) {
  const Change& first = *cause.front();
  const Finding none;
  const Finding& finding = first.finding != nullptr ? *first.finding : none;
  std::string text =
      line(fmt::format("  {}  {} ({})", finding.id, headline(first), counted(first.cases, "case")));
  const std::string indent(finding.id.size() + 4, ' ');
  if (!finding.detail.empty())
    text += line(indent + (first.direction == Direction::fixed ? "was: " : "") + finding.detail);
  std::set<std::string> others;
  for (const Change* other : cause) others.insert(other->target);
  others.erase(first.target);
  return others.empty() ? text : text + line(indent + "also in " + names_in(others));
}

std::string changes(const Comparison& comparison) {
  std::string text =
      '\n' + line(fmt::format("From {} to {}:{}", comparison.labels.front(), comparison.labels.back(),
                              comparison.changes.empty() ? " no change." : ""));
  const auto causes = changes_by_cause(comparison);
  std::string tallied;
  for (const Direction direction : {Direction::regressed, Direction::changed, Direction::fixed}) {
    std::string lines;
    size_t defects = 0;
    std::uint64_t cases = 0;
    std::set<std::string> targets;
    for (const std::vector<const Change*>& cause : causes) {
      if (cause.front()->direction != direction) continue;
      if (cause.front()->defect) {
        lines += change_lines(cause);
        ++defects;
        continue;
      }
      for (const Change* change : cause) {
        cases += change->cases;
        targets.insert(change->target);
      }
    }
    if (defects > 0)
      text += fmt::format("\n{} {}:\n{}", counted(defects, "defect"), name_of(direction), lines);
    if (cases > 0)
      tallied +=
          line(fmt::format("  {} {}, in {}", counted(cases, "case"), name_of(direction), names_in(targets)));
  }
  if (!tallied.empty()) text += "\nTallied, but no defects:\n" + tallied;
  if (comparison.unrepeatable > 0) {
    text += fmt::format("The systems are the same, so {} with another class count as chance.\n",
                        counted(comparison.unrepeatable, "undefined case"));
  }
  return text;
}

std::string not_shared(const Comparison& comparison) {
  std::string text;
  if (!comparison.unshared.empty()) {
    text += '\n' + line(fmt::format("Defects that only {} has, with no case that changed:",
                                    comparison.labels.back()));
    for (const Finding* finding : comparison.unshared)
      text += line(fmt::format("  {}  {}", finding->id, headline(*finding)));
  }
  if (!comparison.dropped.empty()) {
    text += '\n' + line(fmt::format("Not run by {}, so neither fixed nor regressed: {}",
                                    comparison.labels.back(), dropped_phrase(comparison)));
  }
  return text;
}

std::string votes(const Comparison& comparison) {
  if (comparison.runs.size() < 3) return "";
  std::string text;
  std::vector<std::set<std::string>> undefined(comparison.runs.size());
  for (const Suspicion& one : comparison.suspicions) {
    if (!one.defined) {
      undefined[one.system].insert(one.target);
      continue;
    }
    text += line(fmt::format("  {} on {}{} ({}; for instance {})", one.target, comparison.labels[one.system],
                             when_phrase(one.when), counted(one.cases, "case"),
                             listed(one.outcomes, one.outcomes.size())));
  }
  for (size_t at = 0; at < undefined.size(); ++at) {
    if (undefined[at].empty()) continue;
    text +=
        line(fmt::format("  on {}, undefined calls of {}", comparison.labels[at], names_in(undefined[at])));
  }
  return "\nSuspected Silent failures, where one system succeeds, the others report an error and no contract "
         "decides:\n" +
         (text.empty() ? "  none\n" : text);
}

}  // namespace

std::string comparison_text(const Comparison& comparison) {
  return systems(comparison) + tallies(comparison) + changes(comparison) + not_shared(comparison) +
         votes(comparison);
}

}  // namespace robust
