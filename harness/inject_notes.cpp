#include "harness/inject_notes.h"

#include <fmt/core.h>

#include "reports/wording.h"

namespace robust::inject {

Note sampling_note(const Plan& plan, const Trace& trace) {
  Note note{"Sampled",
            "of a site with many calls, the first, the last and a few more were tried (see --sample)",
            {"program", "call", "path", "calls", "tried"}};
  for (const SampledSite& site : plan.sampled)
    note.rows.push_back(
        {site.program, site.call, site.path, with_commas(site.points), with_commas(site.tried)});
  if (trace.unrecorded > 0)
    note.text +=
        fmt::format("; the run's last {} were too many to record", counted(trace.unrecorded, "call"));
  return note;
}

std::string spared_text(const Plan& plan) {
  std::vector<std::string> all;
  std::vector<std::string> guessed;
  for (const auto& [function, has_guess] : plan.spared) {
    all.push_back(function);
    if (has_guess) guessed.push_back(function);
  }
  std::string text = fmt::format("no failure is known to be possible at the calls of {}", listed(all, 8));
  if (!guessed.empty()) text += fmt::format("; --guesses makes {} fail all the same", listed(guessed, 8));
  return text;
}

std::string why_no_cases(const Plan& plan, const Trace& trace, const FaultModel& model) {
  if (!plan.spared.empty()) return spared_text(plan);
  if (!trace.visits.empty()) return "no fault is possible at the calls that are selected";
  return model.of_suite
             ? "the command calls none of the suite's functions in a shared library"
             : "the command makes no call that these faults apply to (I/O counts only in its folder, the "
               "temporary folder, stdin and stdout)";
}

// From the results, since some cases may be of before a --resume.
Note outcome_note(const Results& results, const std::string& target, const std::vector<std::string>& outcomes,
                  const Plan& plan) {
  std::map<std::uint64_t, std::string> rows;
  for (const FaultCase& one : plan.cases) {
    const Fault& fault = one.injection.fault;
    rows[one.number] = flips_bit(fault.effect) ? fault.name : fault.family;
  }
  std::map<std::string, std::map<std::string, std::uint64_t>> counts;
  for (const Batch& batch : results.batches(target)) {
    if (was_tried(batch.cases.front().graded) && rows.contains(batch.number))
      ++counts[rows[batch.number]][batch.outcomes.front()];
  }
  const Shard& shard = results.run().shard;
  Note note{shard.count == 1 ? "Outcomes" : fmt::format("Outcomes of shard {}/{}", shard.index, shard.count),
            "",
            {"faults", "runs"}};
  note.columns.insert(note.columns.end(), outcomes.begin(), outcomes.end());
  for (auto& [row, by_outcome] : counts) {
    std::uint64_t runs = 0;
    for (const auto& [outcome, count] : by_outcome) runs += count;
    note.rows.push_back({row, with_commas(runs)});
    for (const std::string& outcome : outcomes) {
      note.rows.back().push_back(
          fmt::format("{} ({})", with_commas(by_outcome[outcome]),
                      percent(static_cast<double>(by_outcome[outcome]) / static_cast<double>(runs))));
    }
  }
  return note;
}

}  // namespace robust::inject
