// What a results file says about its run, besides the cases.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace robust {

struct LoadedObject {
  std::string path;
  std::string build_id;  // In hexadecimal; empty if the object has none.

  bool operator==(const LoadedObject&) const = default;
};

struct System {
  std::string kernel;                // "6.1.0"
  std::string libc;                  // "glibc 2.36"
  std::string arch;                  // "x86_64"
  std::string sandbox;               // "namespaces"
  std::vector<LoadedObject> loaded;  // What was really tested, the most telling first.
};

struct Shard {
  static constexpr std::uint64_t most = 1'000'000;

  std::uint64_t index = 1;  // From 1.
  std::uint64_t count = 1;

  bool owns(std::uint64_t batch_number) const { return batch_number % count == index - 1; }
};

struct PlannedTarget {
  std::string name;
  std::string group;                 // Its header: "unistd.h". May be empty.
  std::vector<std::string> clauses;  // The names that Batch::exercised can hold.
  std::string missing;               // If not empty, why the target is not tested: "not installed".
};

struct RunDescription {
  std::string job;      // "run", "fuzz" or "inject"
  std::string subject;  // The suite or the command: "posix", "jq . @@".
  // All that decides which cases there are and how they are graded, by option name where there is one:
  // {"--strength", "2"}, {"suite", HASH}. Resuming or merging with other settings is refused, so leave out
  // what may change, such as a time budget.
  std::map<std::string, std::string> settings;
  System system;
  Shard shard;
  std::vector<PlannedTarget> targets;  // A batch may also name a target that is not listed here.
};

// Something that a job wants shown in its summary and reports: a line of text, a table, or both.
struct Note {
  std::string title;  // A later note with the same title replaces it.
  std::string text;
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows;

  bool operator==(const Note&) const = default;
};

struct Difference {
  std::string what;
  std::string was;
  std::string is;
};

// In the job, subject, settings, architecture and sandbox: in how the test was made, not in what it tested.
std::vector<Difference> differences(const RunDescription& earlier, const RunDescription& later);

// Why cases of the two cannot lie in one results file, or "" if they can: `--seed was 1 and is now 2`.
// Shards and kernels may differ.
std::string difference(const RunDescription& earlier, const RunDescription& later);
std::string obstacle_to_resuming(const RunDescription& earlier,
                                 const RunDescription& later);  // The shard too.

}  // namespace robust
