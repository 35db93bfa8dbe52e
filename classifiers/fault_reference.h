// What a command does without faults, and which of that can be relied on.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "classifiers/fault_run.h"

namespace robust {

class FaultReference {
 public:
  // `ignored` are globs of paths that are no result. A file in the temporary folder is one only if
  // `command` names it. `untouched` is the check's answer before the command ran.
  FaultReference(FaultRun first, const std::vector<FileEvent>& history, std::vector<std::string> ignored,
                 std::string command, std::optional<CheckRun> untouched);

  // Takes in one more fault-free run: whatever differs in it is unstable from now on.
  void learn(const FaultRun& run);

  const FaultRun& run() const { return run_; }
  bool counts(const std::string& path) const;  // It is a result, and is there, or not, in every run.
  bool is_stable(const std::string& path) const { return !unstable_content_.contains(path); }
  bool has_stable_check() const { return stable_check_; }
  std::vector<std::string> unstable() const;
  const std::optional<CheckRun>& untouched() const { return untouched_; }

  // What the command writes in exchange for removing a file: "in.gz" for "in". With each comes whether
  // other inputs go into it too, as into an archive.
  using Replacements = std::map<std::string, bool>;
  Replacements replacements(const std::string& path) const;
  // Whether the file held this at some moment between two complete updates.
  bool held(const std::string& path, const FileContent& content) const;

 private:
  bool is_result(const std::string& path) const;

  FaultRun run_;
  std::vector<std::string> ignored_;
  std::string command_;
  std::optional<CheckRun> untouched_;
  std::set<std::string> unstable_content_;
  std::set<std::string> unstable_names_;
  bool stable_check_ = true;
  std::map<std::string, Replacements> replacements_;
  std::multimap<std::string, FileContent> versions_;
};

}  // namespace robust
