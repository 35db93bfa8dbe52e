// Which faults to inject where, given the fault points of a fault-free run.
#pragma once

#include <map>
#include <set>
#include <string>
#include <vector>

#include "classifiers/fault_finding.h"
#include "injectors/inject/protocol.h"

namespace robust::inject {

// Each list holds globs, and an empty one selects everything.
struct Selection {
  std::vector<std::string> processes;
  std::vector<std::string> calls;  // Names of calls, or of operations.
  std::vector<std::string> paths;
  std::vector<std::string> faults;
  std::set<std::uint32_t> occurrences;
  bool last_occurrence = false;
  bool guesses = false;               // Errors that a suite's function is only guessed to give, too.
  std::uint64_t sample = 8;           // The points to try of a site that has many; 0 for all.
  std::uint32_t also_occurrence = 0;  // Tried whatever the sample is.
};

struct FaultCase {
  std::uint64_t number = 0;  // From its name, so that shards agree even about a program that varies.
  std::vector<std::pair<std::string, std::string>> name;  // Parameters and values.
  Injection injection;
  FaultPlace place;
  std::uint32_t occurrence = 0;  // Of a bit flip, its number.
  std::uint64_t site = 0;
};

struct SampledSite {
  std::string program;
  std::string call;
  std::string path;  // The first.
  std::uint64_t points = 0;
  std::uint64_t tried = 0;
};

struct Plan {
  std::vector<FaultCase> cases;
  std::vector<SampledSite> sampled;
  // A suite's functions that were called but have no fault, each with whether a guess would give it one.
  std::map<std::string, bool> spared;
};

// `again` is the history of a second run, which tells random names from lasting ones.
Plan plan_sweep(const FaultModel& model, const Trace& trace, const std::vector<FileEvent>& again,
                const Selection& selection, std::uint64_t seed);

// `runs` flips in each of `places`: "registers", "memory" or "disk".
Plan plan_flips(const Trace& trace, const std::vector<std::string>& places, std::uint64_t runs,
                std::uint64_t seed);

std::string case_name(const FaultCase& one);  // "process=gzip call=read path=in occurrence=2 fault=EIO"

}  // namespace robust::inject
