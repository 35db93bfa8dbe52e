#include "harness/fuzz_summary.h"

#include <fmt/core.h>

#include <array>

#include "reports/wording.h"

namespace robust {

std::string status_of(const FuzzSubject& subject, const FuzzSettings& settings) {
  return fmt::format("{}{}, corpus {}", settings.is_one_command ? "" : subject.name() + ": ",
                     counted(subject.reached(), subject.libfuzzer ? "edge" : "block"),
                     with_commas(subject.corpus.size()));
}

Note search_note(const FuzzSubject& subject, Seconds elapsed) {
  constexpr std::array starts{"a fresh process", "a fork, early in its start-up",
                              "a fork, at its first look at the input"};
  const auto per_second = static_cast<std::uint64_t>(static_cast<double>(subject.runs) / elapsed.count());
  if (subject.libfuzzer) {
    return {
        .title = "Search by libFuzzer",
        .columns = {"runs", "seconds", "runs/s", "edges", "corpus"},
        .rows = {{with_commas(subject.runs), fmt::format("{:.1f}", elapsed.count()), with_commas(per_second),
                  with_commas(subject.reached()), with_commas(subject.corpus.size())}}};
  }
  const bool is_read = !is_in_command(subject.stage.utility);
  return {
      .title = "Search",
      .columns = {"runs", "read their input", "seconds", "runs/s", "blocks", "of", "corpus", "each run is"},
      .rows = {{with_commas(subject.runs), is_read ? with_commas(subject.runs_that_read) : "-",
                fmt::format("{:.1f}", elapsed.count()), with_commas(per_second),
                with_commas(subject.coverage.reached()), with_commas(subject.coverage.total()),
                with_commas(subject.corpus.size()), starts.at(subject.start)}}};
}

Note fuzz_table(const std::deque<FuzzSubject>& subjects, const Results& results) {
  struct Row {
    std::uint64_t runs = 0;
    std::uint64_t crashes = 0;
    std::uint64_t hangs = 0;
  };
  // A program that has several entries in the catalogue counts once.
  std::map<std::string, Row> rows;
  for (const FuzzSubject& subject : subjects) {
    Row& row = rows[subject.stage.program.path.filename()];
    for (const TargetResult& target : results.targets()) {
      if (target.planned.name == subject.name()) row.runs += target.tally.cases();
    }
    for (const Finding& finding : results.findings()) {
      if (finding.target == subject.name() && finding.defect)
        ++(finding.graded == Class::abort ? row.crashes : row.hangs);
    }
  }
  std::erase_if(rows, [](const auto& row) { return row.second.runs == 0; });
  Note note{.title = "Utilities that crashed or hung"};
  for (const auto& [name, row] : rows) {
    if (row.crashes + row.hangs == 0) continue;
    note.columns = {"utility", "runs", "crashes", "hangs"};
    note.rows.push_back({name, with_commas(row.runs), with_commas(row.crashes), with_commas(row.hangs)});
  }
  const double share =
      static_cast<double>(note.rows.size()) / static_cast<double>(std::max<size_t>(rows.size(), 1));
  note.text = fmt::format("{} of {} tested ({})", note.rows.size(), rows.size(), percent(share));
  return note;
}

}  // namespace robust
