#include "classifiers/call_verdict.h"

#include <fmt/core.h>

#include <algorithm>
#include <csignal>
#include <cstring>

#include "classifiers/program_verdict.h"
#include "targets/selection.h"

namespace robust {
namespace {

using Kind = Clause::Kind;
using Ending = Observation::Ending;
using Phase = Observation::Phase;

std::string ending_name(const Observation& seen) {
  switch (seen.ending) {
    case Ending::signalled: return signal_name(seen.code);
    case Ending::exited: return fmt::format("exit {}", seen.code);
    case Ending::blocked: return "blocked";
    case Ending::out_of_time: return "timeout";
    case Ending::out_of_memory: return "out of memory";
    case Ending::unavailable: return "it needs a function that the system lacks";
    case Ending::denied: return "the sandbox denies it";
    case Ending::machine_down: return "machine down";
    case Ending::returned: break;
  }
  return "ok";
}

// Linux sends SIGSYS only for a filter on system calls. Once a call has installed one, the death of its
// process is what was asked for, and it is mostly the runner's own next system call that meets it.
bool was_filtered(const CallJudge& judge, const Observation& seen) {
  if (seen.ending != Ending::signalled || seen.code != SIGSYS || seen.phase < Phase::calling) return false;
  if (judge.holding(seen, Kind::ends) != 0) return false;
  const ClauseSet raised = judge.holding(seen, Kind::may_raise);
  const std::vector<std::string> signals = judge.names_in(raised);
  return raised == 0 || (!signals.empty() && std::ranges::count(signals, "SIGSYS") == 0);
}

bool agrees_but_for_a_zero(MathReference& reference, std::span<const Real> arguments,
                           std::span<const Real> given) {
  for (size_t i = 0; i < given.size(); ++i) {
    if (given[i].kind != Real::Kind::zero) continue;
    std::vector<Real> flipped(given.begin(), given.end());
    flipped[i].negative = !flipped[i].negative;
    if (reference.agrees(arguments, flipped)) return true;
  }
  return false;
}

}  // namespace

bool can_be_exercised(const Contract& contract, const Clause& clause) {
  return !clause.is_annotation() && (clause.kind != Kind::undefined || !is_property(contract.function));
}

CallJudge::CallJudge(const Contract& contract, const Constants& constants)
    : contract_(contract), constants_(constants) {
  for (const Clause& clause : contract.clauses) {
    kinds_.at(static_cast<size_t>(clause.kind)) |= only_clause(codes_.size());
    std::vector<std::int64_t>& codes = codes_.emplace_back();
    for (const std::string& name : clause.names) {
      if (const auto known = constants.find(name); known != constants.end()) codes.push_back(known->second);
    }
    if (clause.kind != Kind::reference) continue;
    const Clause::Reference& reference = clause.reference;
    references_.try_emplace(&clause, reference.name, reference.of.size(), reference.gives.size(),
                            reference.ulps);
  }
}

const Clause* CallJudge::first_of(ClauseSet clauses) const {
  return clauses == 0 ? nullptr : &contract_.clauses[first_clause(clauses)];
}

bool CallJudge::allows(ClauseSet clauses, int code) const {
  for (; clauses != 0; clauses &= clauses - 1) {
    const size_t number = first_clause(clauses);
    if (contract_.clauses[number].names.empty() || std::ranges::count(codes_[number], code) > 0) return true;
  }
  return false;
}

std::vector<std::string> CallJudge::names_in(ClauseSet clauses) const {
  std::vector<std::string> names;
  for (; clauses != 0; clauses &= clauses - 1) {
    if (first_of(clauses)->names.empty()) return {};
    for (const std::string& name : first_of(clauses)->names) {
      if (constants_.contains(name) && std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names;
}

bool CallJudge::may_wait(const Observation& seen) const {
  return holding(seen, Kind::may_block) != 0 ||
         (holding(seen, Kind::blocks) != 0 && holding(seen, Kind::shall_fail) == 0);
}

// A property says nothing of a case that does not meet its assumptions.
bool CallJudge::is_beside_the_point(const Observation& seen) const {
  return !contract_.steps.empty() && (seen.failed || holding(seen, Kind::undefined) != 0);
}

Expected CallJudge::expected(const Observation& seen) const {
  if (holding(seen, Kind::undefined) != 0) return Expected::undefined;
  if (holding(seen, Kind::shall_fail) != 0) return Expected::fail;
  if (may_wait(seen)) return Expected::block;
  return holding(seen, Kind::may_fail) != 0 ? Expected::either : Expected::succeed;
}

CallVerdict CallJudge::verdict(const Observation& seen) {
  const Expected due = expected(seen);
  if (seen.ending == Ending::machine_down) return {due, Class::catastrophic, Breach::machine_down};
  if (seen.ending == Ending::unavailable || seen.ending == Ending::denied) return {due, Class::not_run};
  if (is_beside_the_point(seen) || was_filtered(*this, seen)) return {due, Class::not_run};
  if (seen.phase < Phase::calling) return {due, Class::setup_failed};
  // A signal that was sent to another thread may take effect only after the call has returned.
  const bool sent_itself = seen.ending == Ending::signalled && seen.instruction == 0 && !seen.overran;
  if (sent_itself && allows(holding(seen, Kind::may_raise), seen.code)) return {due};
  CallVerdict verdict = seen.phase == Phase::checking ? on_return(seen, due) : on_end(seen, due);
  if (!is_failure(verdict.graded)) return verdict;
  if (due == Expected::undefined) {
    verdict.clause = first_of(holding(seen, Kind::undefined));
    verdict.suspected = verdict.clause->guess;
    return verdict;
  }
  if (verdict.clause == nullptr && verdict.breach != Breach::overran)
    verdict.clause = first_of(holding(seen, Kind::shall_succeed));
  verdict.cause = first_of(holding(seen, Kind::cause));
  verdict.documented = documentation(verdict, seen);
  verdict.suspected = verdict.documented == nullptr && !guess_behind(verdict).empty();
  return verdict;
}

std::string CallJudge::guess_behind(const CallVerdict& verdict) const {
  for (const Clause& clause : contract_.clauses) {
    const bool covers_every_call =
        clause.kind == Kind::shall_succeed && !clause.when && verdict.breach == Breach::overran;
    if (clause.guess && (&clause == verdict.clause || covers_every_call))
      return fmt::format("{}.{}", name_of(clause.kind), clause.name);
  }
  const auto guessed = std::ranges::find(contract_.parameters, true, &Parameter::guessed);
  if (guessed != contract_.parameters.end()) return "the type of " + guessed->name;
  const bool turns_on_failure =
      verdict.breach == Breach::succeeded || verdict.breach == Breach::wrong_error ||
      verdict.breach == Breach::failed || verdict.breach == Breach::changed_errno ||
      (verdict.breach == Breach::postcondition && verdict.clause->kind != Kind::always);
  return contract_.reports.guessed && turns_on_failure ? "how it reports failure" : "";
}

CallVerdict CallJudge::on_end(const Observation& seen, Expected due) const {
  if (seen.ending == Ending::blocked && may_wait(seen)) return {due};
  if (seen.ending == Ending::out_of_time && holding(seen, Kind::slow) != 0) return {due, Class::not_run};
  if (seen.ending != Ending::signalled && seen.ending != Ending::exited) {
    return {due, Class::restart, Breach::hung, first_of(holding(seen, Kind::shall_fail))};
  }
  const bool signalled = seen.ending == Ending::signalled;
  // The guard page is the runner's instrument: what it caught is the overrun.
  if (seen.overran && due != Expected::undefined) return {due, Class::silent, Breach::overran};
  if (signalled && allows(holding(seen, Kind::may_raise), seen.code)) return {due};
  const Clause* end = first_of(holding(seen, Kind::ends));
  if (end == nullptr || end->by_signal != signalled) {
    // An undefined call may do what it is there for, and end the process.
    const bool ends_anyway = due == Expected::undefined && !signalled && of_kind(Kind::ends) != 0;
    return ends_anyway ? CallVerdict{due} : CallVerdict{due, Class::abort, Breach::crashed};
  }
  if (seen.code != seen.due_end) {
    return signalled ? CallVerdict{due, Class::abort, Breach::crashed}
                     : CallVerdict{due, Class::silent, Breach::wrong_end, end};
  }
  if (due == Expected::fail)
    return {due, Class::silent, Breach::succeeded, first_of(holding(seen, Kind::shall_fail))};
  return {due};
}

CallVerdict CallJudge::on_return(const Observation& seen, Expected due) {
  if (seen.overran) return {due, Class::silent, Breach::overran};
  if (due == Expected::undefined) return {due};
  const ClauseSet shall = holding(seen, Kind::shall_fail);
  if (seen.failed) {
    if (allows(shall | holding(seen, Kind::may_fail), seen.code)) return after_outcome(seen, due);
    return {due, Class::hindering, shall != 0 ? Breach::wrong_error : Breach::failed, first_of(shall)};
  }
  if (shall != 0) return {due, Class::silent, Breach::succeeded, first_of(shall)};
  if (const Clause* stays = first_of(holding(seen, Kind::blocks) | holding(seen, Kind::ends))) {
    return {due, Class::silent, Breach::returned, stays};
  }
  return after_outcome(seen, due);
}

CallVerdict CallJudge::after_outcome(const Observation& seen, Expected due) {
  if (seen.broken != 0) {
    // A deviation that the profile documents must not hide another broken clause.
    CallVerdict verdict;
    for (ClauseSet broken = seen.broken; broken != 0; broken &= broken - 1) {
      verdict = {due, Class::silent, Breach::postcondition, first_of(broken)};
      if (documentation(verdict, seen) == nullptr) break;
    }
    return verdict;
  }
  if (seen.ending != Ending::returned) return {due, Class::setup_failed};
  if (const Clause* clause = first_of(holding(seen, Kind::reference))) {
    const std::span<const Real> arguments = seen.reals.first(clause->reference.of.size());
    const std::span<const Real> given = seen.reals.subspan(arguments.size(), clause->reference.gives.size());
    MathReference& reference = references_.at(clause);
    if (!reference.agrees(arguments, given)) {
      const bool only_sign = agrees_but_for_a_zero(reference, arguments, given);
      return {due, Class::silent, only_sign ? Breach::zero_sign : Breach::inaccurate, clause};
    }
  }
  if (contract_.keeps_errno && !seen.failed && seen.changed_errno)
    return {due, Class::hindering, Breach::changed_errno};
  return {due};
}

const Clause* CallJudge::documentation(const CallVerdict& verdict, const Observation& seen) const {
  for (ClauseSet entries = holding(seen, Kind::documented); entries != 0; entries &= entries - 1) {
    const Clause::Covers& covers = first_of(entries)->covers;
    const std::string clause = verdict.clause != nullptr ? verdict.clause->name : breach_name(verdict, seen);
    const bool clause_fits = covers.clauses.empty() || matches_any(covers.clauses, clause);
    // A crash or a hang is covered only by name.
    const bool outcome_fits = covers.outcomes.empty() ? verdict.graded >= Class::silent
                                                      : matches_any(covers.outcomes, outcome(seen));
    if (clause_fits && outcome_fits) return first_of(entries);
  }
  return nullptr;
}

std::string CallJudge::outcome(const Observation& seen) const {
  if (seen.ending == Ending::unavailable || seen.ending == Ending::denied ||
      seen.ending == Ending::machine_down) {
    return ending_name(seen);
  }
  if (is_beside_the_point(seen)) return std::string(unmet_assumption);
  if (was_filtered(*this, seen)) return "its own seccomp filter ended it";
  if (seen.phase == Phase::building) {
    if (contract_.parameters.empty()) return ending_name(seen) + " in the suite's setup";
    return fmt::format("{} while building {}", ending_name(seen),
                       contract_.parameters.at(seen.parameter).name);
  }
  if (seen.phase == Phase::conditions) return ending_name(seen) + " in the contract's own code";
  if (seen.phase == Phase::calling) {
    return seen.ending == Ending::out_of_time && holding(seen, Kind::slow) != 0 ? "lawfully slow"
                                                                                : ending_name(seen);
  }
  if (seen.ending != Ending::returned && seen.broken == 0) return ending_name(seen) + " after the call";
  if (!seen.failed) return "ok";
  for (const std::string& name : contract_.reports.codes) {
    if (const auto known = constants_.find(name); known != constants_.end() && known->second == seen.code)
      return name;
  }
  if (seen.code == 0) return "failed";
  const char* name = contract_.reports.codes.empty() ? strerrorname_np(seen.code) : nullptr;
  return name != nullptr ? name : fmt::format("error {}", seen.code);
}

ClauseSet CallJudge::exercised(const Observation& seen) const {
  const ClauseSet postconditions =
      of_kind(Kind::ensures) | of_kind(Kind::on_failure) | of_kind(Kind::always) | of_kind(Kind::reference);
  const ClauseSet unchecked = seen.phase != Phase::checking
                                  ? postconditions
                                  : of_kind(seen.failed ? Kind::ensures : Kind::on_failure);
  return seen.holds & ~unchecked & ~of_kind(Kind::cause) & ~of_kind(Kind::documented);
}

std::string CallJudge::breach_name(const CallVerdict& verdict, const Observation& seen) const {
  if (verdict.clause != nullptr)
    return fmt::format("{}.{}", name_of(verdict.clause->kind), verdict.clause->name);
  switch (verdict.breach) {
    case Breach::overran: return "writes." + contract_.parameters.at(seen.parameter).name;
    case Breach::changed_errno: return "keeps_errno";
    case Breach::failed: return outcome(seen);
    default: return "returns";
  }
}

}  // namespace robust
