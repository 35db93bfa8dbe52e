#include "classifiers/entry_finding.h"

#include <fmt/core.h>

#include "classifiers/program_verdict.h"

namespace robust {

using Ending = Observation::Ending;

CallVerdict entry_verdict(CallJudge& judge, const Observation& seen) {
  const bool is_stuck = seen.ending == Ending::out_of_time || seen.ending == Ending::blocked;
  if (is_stuck && seen.phase == Observation::Phase::checking) return {.graded = Class::not_run};
  return judge.verdict(seen);
}

bool is_worth_tracing(const CallVerdict& verdict) {
  return verdict.breach == Breach::crashed || verdict.breach == Breach::hung;
}

Finding entry_finding(const CallJudge& judge, const CallVerdict& verdict, const Observation& seen,
                      CrashSite site, const ProgramRun& traced, std::span<const EntryValue> values) {
  const ProgramVerdict as_program = classify_program(traced);
  const bool has_crashed = verdict.breach == Breach::crashed && traced.crash;
  const bool is_reported = has_crashed && sanitizer_report(traced.errors);
  if (has_crashed) {
    // A plain crash in a function that has a name keeps the id that `run` gives it.
    const bool is_plain = !is_reported && !traced.crash->stack_overflow && !is_in_allocator(*traced.crash);
    site = {is_plain ? crash_site(*traced.crash).key : as_program.broken, as_program.site};
  }
  Finding finding = call_finding(judge, verdict, seen, site);
  if (has_crashed) {
    finding.site = as_program.site;
    finding.stack = stack_text(traced.crash->stack);
    if (is_reported || traced.crash->stack_overflow) finding.detail = as_program.detail;
  } else if (verdict.breach == Breach::hung && !traced.samples.empty()) {
    finding.site = common_site(traced.samples).shown;
    finding.stack = stack_text(traced.samples.back());
  }
  if (!judge.contract().form.empty()) finding.example = "form=" + judge.contract().form;
  std::string unusual;
  for (const EntryValue& value : values) {
    finding.example +=
        fmt::format("{}{}={}", finding.example.empty() ? "" : " ", value.parameter, value.name);
    if (!value.is_usual) unusual += fmt::format("{} is {}, ", value.parameter, value.name);
  }
  // Only the example is listed, so the cases cannot tell when it fails.
  finding.when = !finding.site.empty() ? "it reaches " + finding.site
                 : unusual.empty()     ? "its arguments are ordinary"
                                       : unusual + "for one";
  return finding;
}

}  // namespace robust
