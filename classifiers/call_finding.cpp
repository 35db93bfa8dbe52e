#include "classifiers/call_finding.h"

#include <fmt/format.h>

#include "classifiers/program_verdict.h"

namespace robust {
namespace {

using Kind = Clause::Kind;
using Ending = Observation::Ending;

std::string what_happened(const CallJudge& judge, const Observation& seen) {
  if (seen.phase == Observation::Phase::checking) {
    if (is_property(judge.contract().function)) return "its steps returned";
    if (seen.failed)
      return seen.code == 0 ? "failed and gave no error" : "failed with " + judge.outcome(seen);
    // A large number may be an address or an id, and differ from run to run.
    return seen.result && *seen.result > -100000 && *seen.result < 100000
               ? fmt::format("returned {}", *seen.result)
               : "succeeded";
  }
  switch (seen.ending) {
    case Ending::signalled: return "died of " + signal_name(seen.code);
    case Ending::exited: return fmt::format("exited with status {}", seen.code);
    case Ending::blocked: return "waited for ever";
    case Ending::out_of_memory: return "used up its memory";
    case Ending::machine_down: return "brought the machine down";
    default: return "never returned";
  }
}

std::string with_errors(const std::vector<std::string>& errors) {
  return errors.empty() ? "" : fmt::format(" with {}", fmt::join(errors, " or "));
}

std::string what_was_due(const CallJudge& judge, const CallVerdict& verdict, const Observation& seen) {
  const Contract& contract = judge.contract();
  switch (verdict.breach) {
    case Breach::postcondition: return fmt::format("breaks \"{}\"", verdict.clause->name);
    case Breach::inaccurate: return "the result is not that of " + verdict.clause->reference.name;
    case Breach::zero_sign: return "the result is a zero of the wrong sign";
    case Breach::changed_errno: return "changed errno, which it shall leave alone";
    case Breach::overran:
      return "wrote outside what it may of " + contract.parameters.at(seen.parameter).name;
    case Breach::wrong_end: return fmt::format("shall exit with status {}", seen.due_end);
    case Breach::returned: return verdict.clause->kind == Kind::blocks ? "shall wait" : "shall not return";
    default: break;
  }
  if (verdict.expected == Expected::undefined)
    return verdict.suspected ? "the call may be undefined" : "the call is undefined";
  const ClauseSet shall = judge.holding(seen, Kind::shall_fail);
  const ClauseSet may = judge.holding(seen, Kind::may_fail);
  if (shall != 0) return "shall fail" + with_errors(judge.names_in(shall | may));
  const std::string usual = judge.holding(seen, Kind::blocks) != 0 ? "shall wait" : "shall succeed";
  return may != 0 ? usual + ", or fail" + with_errors(judge.names_in(may)) : usual;
}

}  // namespace

Finding call_finding(const CallJudge& judge, const CallVerdict& verdict, const Observation& seen,
                     const CrashSite& site) {
  const Contract& contract = judge.contract();
  const bool undefined = verdict.expected == Expected::undefined;
  Finding finding{.target = contract.function,
                  .graded = verdict.graded,
                  .defect = verdict.is_defect(),
                  .source = contract.source};
  finding.detail = fmt::format("{}; {}", what_happened(judge, seen), what_was_due(judge, verdict, seen));
  finding.site = site.function.empty() ? site.place : site.function;
  std::string broken = judge.breach_name(verdict, seen);
  if (verdict.clause != nullptr) {
    finding.clause = to_text(*verdict.clause);
    finding.source = verdict.clause->source;
    finding.cause = verdict.clause->cause;
    if (verdict.breach == Breach::zero_sign) broken += " sign of zero";
  } else if (verdict.breach == Breach::crashed) {
    broken = site.function.empty() || site.in_c_library ? judge.outcome(seen) : site.function;
    finding.cause = site.place;
  }
  // A function that gets one error wrong does so under every clause that names it.
  if (finding.cause.empty() &&
      (verdict.breach == Breach::succeeded || verdict.breach == Breach::wrong_error)) {
    const std::vector<std::string>& due = verdict.clause->names;
    if (!due.empty())
      finding.cause = fmt::format("{} gives {} for {}", contract.function, judge.outcome(seen), due.front());
  }
  if (undefined && verdict.clause != nullptr) {
    finding.excuse = undefined_excuse;
    finding.when = verdict.clause->when ? to_text(verdict.clause->when) : "true";
  }
  if (verdict.suspected) {
    finding.suspected = true;
    finding.excuse = "it rests on a guess: " + judge.guess_behind(verdict);
  }
  if (verdict.documented != nullptr) {
    finding.excuse = fmt::format("{} ({})", verdict.documented->covers.says, verdict.documented->source);
    finding.cause = "documented." + verdict.documented->name;
    broken += " " + finding.cause;
  }
  if (!finding.cause.empty()) finding.cause += fmt::format(" {}", name_of(verdict.graded));
  if (verdict.cause != nullptr && finding.defect) {
    const Clause& shared = *verdict.cause;
    finding.cause = shared.cause.empty() ? contract.function + "." + shared.name : shared.cause;
    broken += " " + finding.cause;
  }
  finding.id = finding_id(contract.function, verdict.graded, broken);
  return finding;
}

}  // namespace robust
