// Reads a results file, be it finished, killed, read-only or still being written. store.h writes one.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "classifiers/target_cases.h"
#include "reports/description.h"

namespace robust {

class Database;

struct TargetResult {
  PlannedTarget planned;
  Tally tally;
  std::set<std::string> exercised;
  std::map<std::pair<Class, std::string>, std::uint64_t> untried;  // Cases by class and reason.
};

// One moment of the file. Throws one clear line if it is damaged, or is not a results file.
class Results {
 public:
  explicit Results(const std::filesystem::path& path);
  Results(Results&&) noexcept;
  Results& operator=(Results&&) noexcept;
  ~Results();

  const std::filesystem::path& path() const { return path_; }
  const RunDescription& run() const { return run_; }
  bool finished() const { return finished_; }
  const Tally& totals() const { return totals_; }
  const std::vector<TargetResult>& targets() const { return targets_; }  // By name, missing ones too.
  const TargetResult* target(const std::string& name) const;             // Null if there is none.
  const std::vector<Note>& notes() const { return notes_; }

  // Defects first, the gravest class first. They come without their reproducers.
  const std::vector<Finding>& findings() const;
  const Finding& finding(const std::string& id) const;  // The start of an id will do. Throws if none has it.
  std::map<std::string, std::string> reproducer(const std::string& id) const;

  // By number. Of Batch::findings they hold only id, class, defect and cases; `exercised` is empty.
  std::vector<Batch> batches(const std::string& target) const;
  TargetCases cases(const std::string& target) const { return TargetCases(batches(target)); }
  std::map<std::string, std::string> blobs(const std::string& prefix) const;

  const Database& database() const { return *database_; }

 private:
  std::filesystem::path path_;
  std::unique_ptr<Database> database_;
  RunDescription run_;
  bool finished_ = false;
  Tally totals_;
  std::vector<TargetResult> targets_;
  std::vector<Note> notes_;
  mutable std::vector<Finding> findings_;
  mutable bool explained_ = false;
};

}  // namespace robust
