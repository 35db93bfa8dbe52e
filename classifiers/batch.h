// Graded cases of one target: the unit in which every job hands its work to the store.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "classifiers/finding.h"
#include "classifiers/verdict.h"

namespace robust {

struct NamedValues {
  std::string parameter;
  std::vector<std::string> values;
};

struct GradedCase {
  static constexpr std::uint16_t no_finding = 0xffff;

  Expected expected = Expected::succeed;
  Class graded = Class::pass;
  std::uint16_t outcome = 0;           // Index into Batch::outcomes.
  std::uint16_t finding = no_finding;  // Index into Batch::findings.
  std::uint16_t clauses = 0;           // Index into Batch::clause_sets, if there are any.
};

// A fuzzer's cases are not repeatable, so it replays the example of each finding of its baseline as a case
// of this form, whose one parameter, "finding", has the baseline's ids as values. Only if that case passes
// is the finding fixed; if it fails, its own finding is the old one, whatever its id.
inline constexpr std::string_view replay_form = "replay";

struct Batch {
  static constexpr size_t most_parameters = 64;
  // From this number on, a batch's cases were not planned but found on the system under test, so that another
  // system may well get others.
  static constexpr std::uint64_t first_found = 1ULL << 40;

  std::uint64_t number = 0;  // Its place in the whole plan, whatever the job count or shard.
  std::string target;
  // A target can be called in several forms, each with its own parameters. A case of a form that has a
  // name is written "form=NAME parameter=value...".
  std::string form;
  std::vector<NamedValues> parameters;
  std::vector<std::uint16_t> picks;  // For each case in turn, an index into each parameter's values.
  std::vector<GradedCase> cases;
  // "ok", "EBADF", "SIGSEGV"; for a case that was not run or could not be set up, the reason.
  std::vector<std::string> outcomes;
  std::vector<Finding> findings;    // Their `cases` count this batch alone.
  Tally unlisted;                   // Further cases that are only counted, such as a fuzzer's passes.
  std::set<std::string> exercised;  // The contract's clauses that applied to some case.
  // Each distinct set of them that applied to one case. `reduce` keeps a case for every name in here.
  std::vector<std::vector<std::string>> clause_sets;

  Tally tally() const;
  bool is_consistent() const;  // Whether every index and number in it is in range.
};

// Only counts, in Batch::unlisted, all cases but the first `kept` and a few of each finding.
void list_only(Batch& batch, size_t kept, size_t of_each_finding);

}  // namespace robust
