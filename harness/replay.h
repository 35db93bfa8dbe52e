// What `run --plan` runs: the cases of a plan file, held against the suite as it is now.
#pragma once

#include <map>
#include <span>

#include "harness/call_schedule.h"
#include "reports/case_plan.h"

namespace robust {

struct Machine;

class Replay {
 public:
  // Cases of the functions that `only` leaves out are not wanted. Any other that the suite lacks is stale.
  Replay(const CasePlan& plan, std::span<const Contract> contracts, std::span<const Machine> machines,
         const std::vector<std::string>& only);

  const std::vector<CaseSource>& sources() const { return sources_; }
  // Stores the stale cases as not run, and notes them and the functions that the plan has no case for.
  void record_gaps(Campaign& campaign, const BuiltRunner& built) const;

 private:
  void add(const PlannedCases& planned, const Contract& contract);
  void add(const PlannedCases& planned, const Machine& machine);
  void add_stale(const PlannedCases& planned, const std::string& why);

  std::uint64_t random_;
  std::vector<CaseSource> sources_;
  std::vector<Batch> stale_;
  std::map<std::string, const Contract*> unplanned_;
};

}  // namespace robust
