#include "classifiers/fault_service.h"

#include <algorithm>

#include "classifiers/fault_message.h"
#include "classifiers/program_verdict.h"

namespace robust {

bool was_served(const ServiceAttempt& attempt, const std::optional<FileContent>& answer) {
  return attempt.succeeded && (!answer || attempt.answer == *answer);
}

FaultVerdict classify_service(const std::optional<FileContent>& answer, const ServiceRun& run,
                              const Fault& fault) {
  if (run.server.end == ProgramEnd::lost) return lost_verdict();
  const auto served =
      std::ranges::find_if(run.attempts, [&](const auto& attempt) { return was_served(attempt, answer); });
  const bool failed = served == run.attempts.end();
  const size_t rank = failed ? 3 : served->restarts > 0 ? 2 : served != run.attempts.begin() ? 1 : 0;
  FaultVerdict verdict{Class::pass, std::string(service_outcomes.at(rank))};
  const bool still_ran = run.server.end != ProgramEnd::exited && run.server.end != ProgramEnd::signalled;

  if (run.server.crash) {
    const ProgramVerdict seen = classify_program(run.server);
    verdict = {Class::abort, verdict.outcome, "the server crashes: " + seen.detail, seen.excuse};
  } else if (failed) {
    verdict.graded = Class::catastrophic;
    verdict.detail = "the client is not served, even after a restart";
    if (!run.attempts.empty()) verdict.detail += ": " + quoted_line(run.attempts.back().says);
    const bool restarted = run.attempts.empty() || run.attempts.back().restarts > 0;
    if (!restarted) verdict = {Class::restart, verdict.outcome, "the client is not served"};
  } else if (served->restarts > 0 && still_ran) {
    verdict.graded = Class::restart;
    verdict.detail = "the server runs on, but serves nobody until it is restarted";
  }
  if (!is_failure(verdict.graded)) return verdict;
  if (is_corruption(fault.effect)) verdict.excuse = "the server is not at fault for corruption from outside";
  // The lack lasts until the restart, so the server may be right to turn clients away.
  const bool lasts = fills_disk(fault.effect) || fault.effect == Effect::exhaust_memory;
  if (lasts && verdict.graded == Class::restart) verdict.excuse = "the fault lasted until the restart";
  return verdict;
}

}  // namespace robust
