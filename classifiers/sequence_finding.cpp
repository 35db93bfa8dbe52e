#include "classifiers/sequence_finding.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "targets/machines/shrinking.h"

namespace robust {

namespace {

// In what order, and how often, steps come says more of a buffer's size than of the cause.
std::string kinds_of(const Machine& machine, const Sequence& sequence) {
  std::set<std::string_view> kinds;
  for (const std::uint16_t step : sequence) kinds.emplace(machine.steps[step].kind);
  return fmt::format("{} after {}", machine.steps[sequence.back()].kind, fmt::join(kinds, " "));
}

std::set<std::string_view> earlier_kinds(const Machine& machine, const Sequence& sequence) {
  std::set<std::string_view> kinds;
  for (size_t i = 0; i + 1 < sequence.size(); ++i) kinds.emplace(machine.steps[sequence[i]].kind);
  return kinds;
}

std::string history_of(const Machine& machine, const Sequence& sequence, const std::string& breach) {
  std::string kinds = kinds_of(machine, sequence);
  if (sequence.size() > telling_history) return kinds;
  return fmt::format("{}: {} {}", kinds, machine.steps[sequence.back()].written.function, breach);
}

}  // namespace

bool is_akin(const Machine& machine, const Sequence& simpler, const Sequence& other) {
  const std::set<std::string_view> needed = earlier_kinds(machine, simpler);
  return machine.steps[simpler.back()].kind == machine.steps[other.back()].kind &&
         needed.size() >= telling_history && std::ranges::includes(earlier_kinds(machine, other), needed);
}

std::string known_cause(const Step& step, const CallVerdict& verdict, const std::string& breach) {
  if (verdict.documented != nullptr) return "documented." + verdict.documented->name;
  if (verdict.graded == Class::catastrophic) return "machine down";
  if (verdict.graded == Class::restart || verdict.expected == Expected::undefined)
    return step.kind + " " + breach;
  return verdict.clause != nullptr ? verdict.clause->cause : "";
}

Finding sequence_finding(const Machine& machine, const Sequence& sequence, const Sequence& kin,
                         const CallVerdict& verdict, Finding of_call, const std::string& breach) {
  Finding finding = std::move(of_call);
  const Step& last = machine.steps[sequence.back()];
  std::vector<std::string> earlier;
  for (size_t i = 0; i + 1 < sequence.size(); ++i) earlier.push_back(machine.steps[sequence[i]].name);
  if (finding.defect && finding.graded != Class::catastrophic && !machine.guess.empty()) {
    finding.defect = false;
    finding.suspected = true;
    finding.excuse = "it rests on a guess: " + machine.guess;
  }
  finding.target = machine.name;
  finding.when = earlier.empty() ? last.name + " comes first"
                                 : fmt::format("{} follows {}", last.name, fmt::join(earlier, ", "));
  finding.detail = fmt::format("{} {}", last.written.function, finding.detail);
  const std::string known = known_cause(last, verdict, breach);
  const std::string cause = known.empty() ? history_of(machine, sequence, breach) : known;
  finding.id = finding_id(machine.name, finding.graded, cause);
  const auto shared = std::ranges::find_if(machine.causes, [&](const auto& named) {
    return std::ranges::find_first_of(sequence, named.second) != sequence.end();
  });
  if (shared != machine.causes.end() && finding.defect) finding.cause = machine.name + " " + shared->first;
  if (!finding.cause.empty()) return finding;
  // A machine that extends another meets the same faults. What such a history corrupts can show in any class.
  const bool is_telling = known.empty() && earlier_kinds(machine, kin).size() >= telling_history;
  finding.cause = is_telling ? fmt::format("{}: {}", machine.family, kinds_of(machine, kin))
                             : fmt::format("{}: {} {}", machine.family, cause, name_of(finding.graded));
  return finding;
}

}  // namespace robust
