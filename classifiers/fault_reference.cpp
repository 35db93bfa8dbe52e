#include "classifiers/fault_reference.h"

#include <algorithm>
#include <filesystem>
#include <span>

#include "targets/selection.h"

namespace robust {
namespace {

using Kind = FileEvent::Kind;

// What was written while a file was in use: by its reader if that wrote anything, else by anyone, else
// the first thing written once it was gone.
std::set<std::string> written_for(std::span<const FileEvent> history, size_t read_at, size_t gone_at) {
  // A bound keeps this linear for a command that removes thousands of files at its very end.
  constexpr size_t farthest = 256;
  std::set<std::string> by_reader;
  std::set<std::string> by_anyone;
  for (size_t at = read_at; at < std::min(history.size(), read_at + farthest); ++at) {
    if (at > gone_at && !by_anyone.empty()) break;
    const FileEvent& event = history[at];
    if (event.kind != Kind::wrote) continue;
    by_anyone.insert(event.path);
    if (event.process == history[read_at].process) by_reader.insert(event.path);
  }
  return by_reader.empty() ? by_anyone : by_reader;
}

std::map<std::string, FaultReference::Replacements> find_replacements(const std::vector<FileEvent>& history) {
  std::map<std::string, std::string> renamed;
  std::map<std::string, size_t> first_read;
  std::map<std::string, std::pair<size_t, size_t>> writing;  // The first write and the last.
  std::vector<size_t> reads_before{0};
  for (size_t at = 0; at < history.size(); ++at) {
    const FileEvent& event = history[at];
    if (event.kind == Kind::renamed) renamed[event.path] = event.new_path;
    if (event.kind == Kind::wrote) writing.try_emplace(event.path, at, at).first->second.second = at;
    const bool is_input = event.kind == Kind::read && !writing.contains(event.path) &&
                          first_read.try_emplace(event.path, at).second;
    reads_before.push_back(reads_before.back() + (is_input ? 1 : 0));
  }
  std::map<std::string, FaultReference::Replacements> replacements;
  for (size_t at = 0; at < history.size(); ++at) {
    const FileEvent& event = history[at];
    const bool goes = event.kind == Kind::renamed || event.kind == Kind::removed;
    if (!goes || !first_read.contains(event.path) || replacements.contains(event.path)) continue;
    auto& heirs = replacements[event.path];
    if (event.kind == Kind::renamed) {
      heirs[event.new_path] = false;
      continue;
    }
    const size_t read_at = first_read[event.path];
    for (const std::string& path : written_for(history, read_at, at)) {
      const auto [first, last] = writing[path];
      heirs[path] = reads_before[last] > reads_before[std::min(first, read_at)] + 1;
      if (renamed.contains(path)) heirs[renamed[path]] = heirs[path];
    }
  }
  return replacements;
}

}  // namespace

FaultReference::FaultReference(FaultRun first, const std::vector<FileEvent>& history,
                               std::vector<std::string> ignored, std::string command,
                               std::optional<CheckRun> untouched)
    : run_(std::move(first)),
      ignored_(std::move(ignored)),
      command_(std::move(command)),
      untouched_(std::move(untouched)),
      replacements_(find_replacements(history)) {
  for (const FileEvent& event : history) {
    if (event.kind == Kind::renamed) versions_.emplace(event.new_path, event.moved);
  }
}

void FaultReference::learn(const FaultRun& run) {
  if (run.check && run_.check) {
    stable_check_ &= run.check->succeeded == run_.check->succeeded && run.check->output == run_.check->output;
  }
  const auto compare = [this](const FileChanges& one, const FileChanges& other) {
    for (const auto& [path, change] : one) {
      const auto there = other.find(path);
      const FileContent& content = there == other.end() ? change.before : there->second.after;
      if (content.kind != change.after.kind) {
        unstable_names_.insert(path);
      } else if (content != change.after) {
        unstable_content_.insert(path);
      }
    }
  };
  compare(run.files, run_.files);
  compare(run_.files, run.files);
}

bool FaultReference::is_result(const std::string& path) const {
  if (!ignored_.empty() && matches_any(ignored_, path)) return false;
  if (!path.starts_with('/')) return true;
  return command_.find(path.substr(0, path.find('/', path.find('/', 1) + 1))) != std::string::npos;
}

bool FaultReference::counts(const std::string& path) const {
  return !unstable_names_.contains(path) && is_result(path);
}

std::vector<std::string> FaultReference::unstable() const {
  std::vector<std::string> paths;
  for (const auto& [path, change] : run_.files) {
    if (is_result(path) && (unstable_names_.contains(path) || !is_stable(path))) paths.push_back(path);
  }
  return paths;
}

FaultReference::Replacements FaultReference::replacements(const std::string& path) const {
  const auto found = replacements_.find(path);
  return found == replacements_.end() ? Replacements{} : found->second;
}

bool FaultReference::held(const std::string& path, const FileContent& content) const {
  const auto [first, last] = versions_.equal_range(path);
  return std::any_of(first, last, [&](const auto& version) { return version.second == content; });
}

}  // namespace robust
