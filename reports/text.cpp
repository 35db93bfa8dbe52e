#include "reports/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>

#include "classifiers/call_finding.h"
#include "classifiers/call_verdict.h"
#include "reports/grouping.h"
#include "reports/terminal_text.h"
#include "reports/wording.h"

namespace robust {
namespace {

using Table = std::vector<std::vector<std::string>>;

// How much of each list is shown.
struct Room {
  size_t items;
  size_t names;
  size_t width;
};
constexpr size_t unlimited = std::numeric_limits<size_t>::max();
constexpr Room one_screen{8, 3, 110};
constexpr Room whole{unlimited, unlimited, unlimited};

std::string line(std::string_view text, const Room& room = whole) {
  return shortened(terminal_text(text), room.width) + '\n';
}

std::string heading(const Results& results, const Room& room) {
  const RunDescription& run = results.run();
  const std::string targets = targets_phrase(overall_rates(results), run);
  std::string text = line(
      fmt::format("{} {}: {}, {}{}{}", run.job, shortened(run.subject, room.width), targets,
                  counted(results.totals().cases(), "case"),
                  run.shard.count > 1 ? fmt::format(", shard {}/{}", run.shard.index, run.shard.count) : "",
                  results.finished() ? "" : " (unfinished)"));
  text += line(system_phrase(run.system));
  const std::vector<LoadedObject>& loaded = run.system.loaded;
  for (size_t at = 0; at < std::min(loaded.size(), room.names); ++at) {
    text +=
        line(fmt::format("  {}  {}", loaded[at].path,
                         loaded[at].build_id.empty() ? "no build id" : "build id " + loaded[at].build_id));
  }
  if (loaded.size() > room.names) text += fmt::format("  and {} more\n", loaded.size() - room.names);
  return text;
}

std::string tally_table(const Tally& tally) {
  Table table(2);
  for (const Class graded : all_classes) {
    table[0].emplace_back(name_of(graded));
    table[1].push_back(with_commas(tally[graded]));
  }
  return '\n' + text_table(table);
}

std::vector<std::string> other_targets(const Findings& cause, const Finding& shown) {
  std::vector<std::string> names;
  for (const Finding* other : cause) {
    if (other->target != shown.target && std::ranges::count(names, other->target) == 0)
      names.push_back(other->target);
  }
  return names;
}

std::vector<std::string> other_ids(const Findings& cause, const Finding& shown) {
  std::vector<std::string> ids;
  for (const Finding* other : cause) {
    if (other->target == shown.target && other != &shown) ids.push_back(other->id);
  }
  return ids;
}

std::string cause_lines(const Findings& cause, const Room& room) {
  const Finding& first = *cause.front();
  const std::vector<std::string> others = other_targets(cause, first);
  const std::string title = fmt::format("  {}  {}", first.id, headline(first));
  if (room.items != unlimited) {
    const std::string also = others.empty() ? "" : terminal_text(" (also " + listed(others, 1) + ")");
    return shortened(terminal_text(title), room.width - std::min(also.size(), room.width / 2)) + also + '\n';
  }
  const std::string indent(first.id.size() + 4, ' ');
  std::string text =
      line(title) + line(fmt::format("{}{} ({})", indent, first.detail, counted(first.cases, "case")));
  if (!first.excuse.empty()) text += line(indent + first.excuse);
  if (const std::vector<std::string> ids = other_ids(cause, first); !ids.empty())
    text += line(indent + "also as " + listed(ids, one_screen.items));
  if (!others.empty()) text += line(indent + "also in " + listed(others, room.names));
  return text;
}

std::string findings_list(const Results& results, const Room& room) {
  std::vector<Findings> defects;
  std::vector<Findings> suspected;
  std::vector<Findings> excused;
  std::uint64_t undefined = 0;
  for (Findings& cause : findings_by_cause(results)) {
    if (!cause.front()->defect && cause.front()->excuse == undefined_excuse) {
      undefined += cause.size();
    } else {
      (cause.front()->defect      ? defects
       : cause.front()->suspected ? suspected
                                  : excused)
          .push_back(std::move(cause));
    }
  }
  std::string text =
      defects.empty() ? "\nNo defects.\n" : fmt::format("\n{}:\n", counted(defects.size(), "defect"));
  for (size_t at = 0; at < std::min(defects.size(), room.items); ++at) {
    text += cause_lines(defects[at], room);
    // A fault is only half of such a finding: the other half is what came of it.
    const Finding& first = *defects[at].front();
    if (room.items != unlimited && results.run().job == "inject")
      text += line(std::string(first.id.size() + 4, ' ') + first.detail, room);
  }
  if (defects.size() > room.items)
    text += fmt::format("  and {} more\n", with_commas(defects.size() - room.items));

  if (!suspected.empty())
    text += fmt::format("\n{} suspected, resting on a guess:\n", with_commas(suspected.size()));
  const size_t shown = std::min(suspected.size(), room.names);
  for (size_t at = 0; at < shown; ++at) text += cause_lines(suspected[at], room);
  if (suspected.size() > shown) text += fmt::format("  and {} more\n", with_commas(suspected.size() - shown));

  std::vector<std::string> tallied;
  if (undefined > 0) tallied.push_back(counted(undefined, "finding") + " in undefined calls");
  if (!excused.empty()) tallied.push_back(counted(excused.size(), "finding") + " with an excuse");
  if (!tallied.empty())
    text += fmt::format("Tallied, but no defects: {}.\n", listed(tallied, tallied.size()));
  if (room.items != unlimited || excused.empty()) return text;
  text += "\nWith an excuse:\n";
  for (const Findings& cause : excused) text += cause_lines(cause, room);
  return text;
}

std::string rates_list(const Results& results, const Room& room) {
  const std::map<std::string, Rates> by_header = rates_by_header(results);
  if (by_header.empty()) return "";
  std::vector<std::pair<std::string, Rates>> ranked(by_header.begin(), by_header.end());
  std::ranges::stable_sort(ranked, std::greater(),
                           [](const auto& entry) { return entry.second.of_failure(); });
  const std::string_view noun = target_noun(results.run());
  const std::string overall = fmt::format("\nFailure rate {} (the mean over {}s)",
                                          percent(overall_rates(results).of_failure()), noun);
  Table table;
  if (room.items == unlimited) {
    table.push_back({"", std::string(noun) + "s", "cases", "failure"});
    for (const Class graded : failure_classes) table.back().emplace_back(name_of(graded));
    for (const auto& [header, rates] : ranked) {
      table.push_back({header, with_commas(rates.targets()), with_commas(rates.tally().cases()),
                       percent(rates.of_failure())});
      for (const Class graded : failure_classes) {
        table.back().push_back(rates.tally()[graded] == 0 ? "-" : percent(rates.of(graded)));
      }
    }
    return overall + ":\n" + text_table(table);
  }
  constexpr size_t columns = 4;
  const size_t shown = std::min(ranked.size(), 3 * columns);
  for (size_t at = 0; at < shown; ++at) {
    if (at % columns == 0) table.emplace_back();
    table.back().push_back(ranked[at].first);
    table.back().push_back(percent(ranked[at].second.of_failure()));
  }
  const std::string which =
      shown < ranked.size() ? fmt::format("; the highest of {} headers", ranked.size()) : "";
  return overall + which + ":\n" + text_table(table);
}

std::string landlock_losses(const Results& results, const Room& room) {
  if (results.run().system.sandbox != "landlock") return "";
  std::vector<std::string> lost;
  for (const TargetResult& target : results.targets()) {
    if (target.tally.cases() == 0 && !target.untried.empty()) lost.push_back(target.planned.name);
  }
  return line("The Landlock sandbox allows less than namespaces would: `robust doctor` says how to get them.",
              room) +
         (lost.empty()
              ? ""
              : line(fmt::format("No case could run of {}: {}",
                                 counted(lost.size(), target_noun(results.run())), listed(lost, room.items)),
                     room));
}

std::string untested_list(const Results& results, const Room& room) {
  std::map<std::string, std::vector<std::string>> missing;
  std::map<std::pair<Class, std::string>, std::pair<std::uint64_t, std::vector<std::string>>> untried;
  std::vector<std::string> all_missing;
  for (const TargetResult& target : results.targets()) {
    if (!target.planned.missing.empty()) {
      missing[target.planned.missing].push_back(target.planned.name);
      all_missing.push_back(target.planned.name);
    }
    for (const auto& [kind, cases] : target.untried) {
      untried[kind].first += cases;
      untried[kind].second.push_back(target.planned.name);
    }
  }
  if (room.items != unlimited) {
    if (all_missing.empty()) return "";
    return line(
        fmt::format("Not tested{}: {}", missing.size() == 1 ? " (" + missing.begin()->first + ")" : "",
                    listed(all_missing, room.items)),
        room);
  }
  std::string text;
  for (const auto& [reason, names] : missing)
    text += line(fmt::format("  {}: {}", reason, listed(names, room.names)));
  for (const auto& [kind, where] : untried) {
    text += line(fmt::format("  {}, {}: {} of {}", name_of(kind.first), kind.second,
                             counted(where.first, "case"), listed(where.second, one_screen.names)));
  }
  return text.empty() ? "" : "\nNot tested:\n" + text;
}

// Such a property has shown nothing, though it has no failure.
std::string unmet_list(const Results& results, const Room& room) {
  std::vector<std::string> unmet;
  for (const TargetResult& target : results.targets()) {
    if (target.tally.cases() == 0 && target.untried.contains({Class::not_run, std::string(unmet_assumption)}))
      unmet.push_back(target.planned.name);
  }
  return unmet.empty() ? "" : line("No case met the assumptions of " + listed(unmet, room.items), room);
}

std::string notes_list(const Results& results, const Room& room) {
  std::string text;
  const size_t most_rows = std::max(room.items, 2 * one_screen.items);
  for (const Note& note : results.notes()) {
    text += '\n' + terminal_lines(note.title + (note.text.empty() ? ":" : ": " + note.text)) + '\n';
    Table table;
    if (!note.columns.empty()) table.push_back(note.columns);
    for (size_t at = 0; at < std::min(note.rows.size(), most_rows); ++at) table.push_back(note.rows[at]);
    text += text_table(table);
    if (note.rows.size() > most_rows) text += fmt::format("  and {} more\n", note.rows.size() - most_rows);
  }
  return text;
}

std::string body(const Results& results, const std::string& file, const Room& room) {
  std::string text = heading(results, room) + tally_table(results.totals()) + findings_list(results, room) +
                     rates_list(results, room) + untested_list(results, room) +
                     landlock_losses(results, room) + unmet_list(results, room) + notes_list(results, room);
  text += "\nTo look further:\n";
  if (!results.findings().empty())
    text += line(fmt::format("  robust show {} {}", file, results.findings().front().id));
  if (room.items != unlimited) text += line(fmt::format("  robust report {}", file));
  return text + line(fmt::format("  robust report {} --format html -o report.html", file));
}

}  // namespace

std::string targets_phrase(const Rates& rates, const RunDescription& run) {
  std::vector<std::string> parts;
  if (rates.targets() > 0 || rates.properties() + rates.machines() == 0)
    parts.push_back(counted(rates.targets(), target_noun(run)));
  if (rates.properties() > 0) parts.push_back(counted(rates.properties(), "property"));
  if (rates.machines() > 0) parts.push_back(counted(rates.machines(), "machine"));
  return listed(parts, parts.size());
}

std::string summary_text(const Results& results, const std::string& file) {
  return body(results, file, one_screen);
}

std::string report_text(const Results& results, const std::string& file) {
  return body(results, file, whole);
}

std::string finding_text(const Results& results, const Finding& finding, const std::string& file) {
  std::string text = line(headline(finding)) + '\n';
  const auto field = [&](std::string_view name, const std::string& value) {
    if (value.empty()) return;
    text += fmt::format("  {:<9}", name);
    for (const char byte : terminal_lines(value.substr(0, value.find_last_not_of('\n') + 1))) {
      text += byte == '\n' ? "\n           " : std::string(1, byte);
    }
    text += '\n';
  };
  field("id", finding.id);
  field("verdict", fmt::format("{}, {}", name_of(finding.graded),
                               finding.defect      ? "a defect"
                               : finding.suspected ? "suspected"
                                                   : "no defect"));
  field("excuse", finding.excuse);
  field("seen", finding.detail);
  field("cause", finding.cause);
  field("site", finding.site);
  field("stack", finding.stack);
  field("clause", finding.clause);
  field("source", finding.source);
  field("example", finding.example);
  field("cases", with_commas(finding.cases));
  for (const Findings& cause : findings_by_cause(results)) {
    if (std::ranges::count(cause, &finding) == 0) continue;
    field("also as", listed(other_ids(cause, finding), unlimited));
    field("also in", listed(other_targets(cause, finding), unlimited));
  }
  field("system", system_phrase(results.run().system));
  if (results.reproducer(finding.id).empty()) return text;
  return text + "\nTo reproduce it:\n" +
         line(fmt::format("  robust repro {0} {1} -o repro-{1} && repro-{1}/run.sh", file, finding.id));
}

}  // namespace robust
