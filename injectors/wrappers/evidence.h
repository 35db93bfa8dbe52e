// What a run's cases show about one form of a function: which of its clauses are worth a check.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>

#include "classifiers/batch.h"
#include "targets/contract.h"

namespace robust {

struct ClauseEvidence {
  std::set<std::string> findings;  // Of the harmed cases to which the clause applied.
  // Whether one of those had no other bad pointer. If none had, another argument may be to blame.
  bool is_to_blame = false;
  // Whether in one of those each argument was good in itself, so that the clause's parameters do go together.
  bool is_about_a_pair = false;
  bool has_worked = false;         // Whether a case with nothing else wrong succeeded all the same.
  std::set<size_t> working_nulls;  // Parameters that were null in such a case.
  std::set<std::string> passing_outcomes;
};

struct RunEvidence {
  std::map<size_t, ClauseEvidence>
      clauses;                      // By number: `undefined` and `shall_fail` clauses with harmed cases.
  std::set<size_t> harmless_nulls;  // Pointers whose null value was never to blame, or never tried.
  bool has_failed = false;          // Whether a call was seen to report an error.
};

// A crash, a hang, or an undefined call's damage to memory.
bool is_harm(Class graded, bool undefined);

// Batches of other forms are passed over.
RunEvidence weigh(const Contract& contract, std::span<const Batch> batches);

}  // namespace robust
