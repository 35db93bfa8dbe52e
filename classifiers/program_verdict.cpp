#include "classifiers/program_verdict.h"

#include <fmt/core.h>

#include <csignal>
#include <cstring>

namespace robust {
namespace {

ProgramVerdict passed(std::string outcome) { return {Class::pass, std::move(outcome)}; }

ProgramVerdict reported(const SanitizerReport& report, const ProgramCrash& crash) {
  ProgramCrash seen = crash;
  seen.stack_overflow = report.kind == "stack-overflow";
  ProgramSite site = crash_site(seen);
  if (!report.source.empty() && site.shown.find(" at ") == std::string::npos) {
    site.shown += " at " + report.source;
  }
  return {Class::abort, report.kind, fmt::format("{} in {}", report.kind, site.key), site.shown,
          fmt::format("{} reports {} in {}", report.sanitizer, report.kind, site.shown)};
}

ProgramVerdict crashed(const ProgramCrash& crash, const ProgramRun& run) {
  const ProgramSite site = crash_site(crash);
  const std::string signal = signal_name(crash.signal);
  const std::string kind = crash.stack_overflow ? "stack overflow" : signal;
  ProgramVerdict verdict{Class::abort, signal, fmt::format("{} in {}", kind, site.key), site.shown};
  verdict.detail =
      fmt::format("{}{} {}{}", crash.in_child ? "a child " : "", crash.caught ? "catches" : "dies of", signal,
                  crash.stack_overflow ? " (stack overflow)" : "");
  if (crash.caught) verdict.detail += " and exits";
  if (is_in_allocator(crash)) {
    // The damage was done earlier and elsewhere, so the place where it shows tells nothing apart.
    verdict.broken = "corrupt heap";
    verdict.detail += "; the allocator found the heap corrupt";
  }
  if (crash.caught && crash.stack_overflow && run.errors.find("stack overflow") != std::string::npos) {
    verdict.excuse = "the program handled the stack overflow, and reported it as such";
  }
  return verdict;
}

ProgramVerdict hung(const ProgramRun& run, const Orders& orders) {
  const bool deadlocked = run.end == ProgramEnd::deadlocked;
  const bool grew = run.end == ProgramEnd::out_of_memory;
  const std::string outcome = deadlocked ? "deadlock" : grew ? "growth" : "loop";
  if (orders.to_last) return passed(outcome + " as told");
  const ProgramSite site = common_site(run.samples);
  // Whether time or memory runs out first depends on the machine, so the two are one bug.
  return {Class::restart, outcome, fmt::format("{} in {}", deadlocked ? "deadlock" : "loop", site.key),
          site.shown,
          deadlocked ? "deadlocks: every thread waits for another, with no timeout"
          : grew     ? "grows until its memory is full"
                     : "loops, using the processor"};
}

// A program that merely prints a report, as `cat` may, has not been stopped by a sanitizer.
bool failed(const ProgramRun& run) { return run.crash || run.status != 0; }

}  // namespace

std::string signal_name(int signal) {
  const char* name = sigabbrev_np(signal);
  return name != nullptr ? fmt::format("SIG{}", name) : fmt::format("signal {}", signal);
}

ProgramVerdict classify_program(const ProgramRun& run, const Orders& orders) {
  if (const auto report = failed(run) ? sanitizer_report(run.errors) : std::nullopt) {
    return reported(*report, run.crash.value_or(ProgramCrash{}));
  }
  if (run.crash) {
    const bool obeyed = orders.to_signal && run.crash->sender == ProgramCrash::Sender::kill;
    return obeyed ? passed(signal_name(run.crash->signal) + " as told") : crashed(*run.crash, run);
  }
  switch (run.end) {
    case ProgramEnd::exited: return passed(run.status == 0 ? "ok" : fmt::format("exit {}", run.status));
    case ProgramEnd::signalled: return passed(signal_name(run.status));  // SIGPIPE, or a limit's signal.
    case ProgramEnd::sleeping: return passed("sleeps");
    case ProgramEnd::awaiting_input: return passed("awaits input");
    case ProgramEnd::lost: return {Class::not_run, "the run broke its supervisor"};
    default: return hung(run, orders);
  }
}

}  // namespace robust
