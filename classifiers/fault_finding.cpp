#include "classifiers/fault_finding.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "classifiers/program_site.h"

namespace robust {
namespace {

ProgramSite site_in(const ProgramStack& stack) { return crash_site({.stack = stack}); }

// An offset would change with every build.
std::string lasting_name(const ProgramSite& site) { return site.key.substr(0, site.key.find("+0x")); }

std::string call_phrase(const FaultPlace& place) {
  if (place.path.empty()) return place.call;
  const bool is_stream = place.medium == Medium::standard_input || place.medium == Medium::standard_output;
  const std::string object = is_stream                         ? std::string(name_of(place.medium))
                             : place.path.starts_with("<new ") ? "a temporary file"
                                                               : place.path;
  return fmt::format("{} {} {}", place.call, place.operation == Operation::write ? "to" : "of", object);
}

std::string fault_phrase(const FaultPlace& place, const Fault& fault) {
  if (fault.operation == Operation::call)
    return fault.guess && fault.error == 0 && errno_named(fault.name) != 0
               ? place.call + " fails"
               : fmt::format("{} fails with {}", place.call, fault.name);
  const std::string call = fault.function.empty()
                               ? call_phrase(place)
                               : fmt::format("{} during {}", name_of(fault.operation), fault.function);
  switch (fault.effect) {
    case Effect::write_part_and_fill_disk: return call + " is cut short by a full disk";
    case Effect::transfer_part: return call + " moves only a part";
    case Effect::exhaust_memory: return "memory runs out at " + call;
    case Effect::zero_argument: return fmt::format("argument {} of {} is zeroed", place.argument + 1, call);
    case Effect::fill_argument: return fmt::format("argument {} of {} is all ones", place.argument + 1, call);
    case Effect::flip_argument:
      return fmt::format("a bit flips in argument {} of {}", place.argument + 1, call);
    case Effect::flip_register: return "a bit flips in a register";
    case Effect::flip_memory: return "a bit flips in memory";
    case Effect::flip_data: return "a bit flips on its way to or from the disk";
    default: return fmt::format("{} fails with {}", call, strerrorname_np(fault.error));
  }
}

}  // namespace

Finding fault_finding(const std::string& target, const FaultPlace& place, const Fault& fault,
                      const FaultVerdict& verdict, const std::optional<ProgramCrash>& crash) {
  const bool crashed = verdict.graded == Class::abort && crash;
  const ProgramSite site = crashed ? crash_site(*crash) : site_in(place.stack);
  std::string broken;
  if (is_corruption(fault.effect)) {
    broken = fmt::format("{} {}", flips_bit(fault.effect) ? fault.name : place.call, verdict.outcome);
  } else if (crashed) {
    broken = fmt::format("{} {} in {}", fault.function.empty() ? fault.family : fault.function,
                         verdict.outcome, lasting_name(site));
  } else if (!fault.function.empty()) {
    broken =
        fmt::format("{} {} {} in {}", place.program, fault.function, verdict.outcome, lasting_name(site));
  } else {
    broken = fmt::format("{} {} {} {} in {}", place.program, name_of(place.operation), name_of(place.medium),
                         verdict.outcome, lasting_name(site));
  }
  if (fault.guess) broken += ", guessed";
  Finding finding{finding_id(target, verdict.graded, verdict.excuse.empty() ? broken : broken + ", excused"),
                  target, verdict.graded, verdict.excuse.empty(), 1};
  finding.when = fault_phrase(place, fault);
  if (!place.program.empty() && place.program != target) finding.when += " in " + place.program;
  finding.detail = verdict.detail;
  finding.excuse = verdict.excuse;
  if (fault.guess && std::exchange(finding.defect, false)) {
    finding.suspected = true;
    finding.excuse = fmt::format("it rests on a guess: that {} can fail so", fault.function);
  }
  if (crashed || !place.stack.empty()) finding.site = site.shown;
  if (!place.stack.empty()) finding.stack = "at the fault:\n" + stack_text(place.stack);
  if (crashed) finding.stack += "at the crash:\n" + stack_text(crash->stack);
  return finding;
}

}  // namespace robust
