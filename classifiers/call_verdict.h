// Grades one call against its contract.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "classifiers/math_reference.h"
#include "classifiers/observation.h"
#include "classifiers/verdict.h"
#include "targets/contract.h"

namespace robust {

enum class Breach : std::uint8_t {
  none,
  machine_down,
  hung,
  crashed,  // Or exited.
  succeeded,
  wrong_error,
  failed,
  returned,  // Where it shall wait, or end the process.
  wrong_end,
  postcondition,
  inaccurate,
  zero_sign,  // Right but for that. It is kept apart, lest it hide a wrong value.
  overran,
  changed_errno,
};

struct CallVerdict {
  Expected expected = Expected::succeed;
  Class graded = Class::pass;
  Breach breach = Breach::none;
  const Clause* clause = nullptr;      // The one that is broken, or that makes the call undefined.
  const Clause* documented = nullptr;  // The profile's entry that covers the failure.
  bool suspected = false;              // The failure rests on a guess.
  const Clause* cause = nullptr;       // The clause that gathers such failures.

  // Nothing that an ordinary user does, defined or not, may bring the machine down.
  bool is_defect() const {
    return graded == Class::catastrophic ||
           (is_failure(graded) && expected != Expected::undefined && documented == nullptr && !suspected);
  }
  bool operator==(const CallVerdict&) const = default;
};

inline constexpr std::string_view unmet_assumption = "an assumption does not hold";

// The values that the system under test gives to the names of errors and signals.
using Constants = std::map<std::string, std::int64_t, std::less<>>;

// Whether it counts in the coverage of clauses: a profile's entries and a property's assumptions do not.
bool can_be_exercised(const Contract& contract, const Clause& clause);

class CallJudge {
 public:
  CallJudge(const Contract& contract, const Constants& constants);

  CallVerdict verdict(const Observation& seen);
  // "ok", "EBADF", "SIGSEGV", or why the case was not tried.
  std::string outcome(const Observation& seen) const;
  // The clauses that had a say in the case.
  ClauseSet exercised(const Observation& seen) const;
  // What a finding is named after: the same on every machine and in every plan.
  std::string breach_name(const CallVerdict& verdict, const Observation& seen) const;

  // The guess on which a failure rests, in words, or nothing.
  std::string guess_behind(const CallVerdict& verdict) const;

  const Contract& contract() const { return contract_; }
  ClauseSet holding(const Observation& seen, Clause::Kind kind) const { return seen.holds & of_kind(kind); }
  // The errors or signals that these clauses name, each once. None if one of them allows any.
  std::vector<std::string> names_in(ClauseSet clauses) const;
  bool may_wait(const Observation& seen) const;

 private:
  ClauseSet of_kind(Clause::Kind kind) const { return kinds_.at(static_cast<size_t>(kind)); }
  const Clause* first_of(ClauseSet clauses) const;
  bool allows(ClauseSet clauses, int code) const;
  bool is_beside_the_point(const Observation& seen) const;
  Expected expected(const Observation& seen) const;
  CallVerdict on_return(const Observation& seen, Expected expected);
  CallVerdict on_end(const Observation& seen, Expected expected) const;
  CallVerdict after_outcome(const Observation& seen, Expected expected);
  const Clause* documentation(const CallVerdict& verdict, const Observation& seen) const;

  const Contract& contract_;
  const Constants& constants_;
  std::array<ClauseSet, static_cast<size_t>(Clause::Kind::documented) + 1> kinds_{};
  std::vector<std::vector<std::int64_t>> codes_;  // Of each clause's names.
  std::map<const Clause*, MathReference> references_;
};

}  // namespace robust
