// Two or more runs, set side by side. It points into them.
#pragma once

#include <map>
#include <span>
#include <string>
#include <vector>

#include "classifiers/changes.h"
#include "classifiers/rates.h"
#include "classifiers/voting.h"
#include "reports/results.h"

namespace robust {

struct SharedTarget {
  std::string name;
  std::string header;
  std::vector<Tally> tallies;  // For each run, over the cases that all tried.
};

struct Comparison {
  // Throws if they are of different jobs.
  explicit Comparison(std::vector<const Results*> compared);

  std::vector<const Results*> runs;
  std::vector<std::string> labels;   // What tells them apart: "glibc 2.36".
  std::vector<std::string> caveats;  // How else they differ: sandbox, kernel, architecture, suite.
  std::vector<SharedTarget> targets;
  std::vector<Rates> overall;
  std::map<std::string, std::vector<Rates>> by_header;

  // From the first run to the last.
  std::vector<Change> changes;                   // Defects first, then regressed, changed and fixed.
  std::map<std::string, std::uint64_t> dropped;  // By target: cases that the last no longer ran.
  std::vector<const Finding*> unshared;  // The last's new defects, in cases that the first did not run.
  std::uint64_t unrepeatable = 0;        // Undefined cases that differ although the systems are the same.

  std::vector<Suspicion> suspicions;  // The defined ones first.
};

std::vector<std::vector<const Change*>> changes_by_cause(const Comparison& comparison);
std::string dropped_phrase(const Comparison& comparison);  // "12 cases of read, write"
std::string headline(const Change& change);                // "fdopendir: silent to pass when fd is path_only"

}  // namespace robust
