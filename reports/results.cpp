#include "reports/results.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/tables.h"

namespace robust {
namespace {

std::vector<TargetResult> read_targets(const Database& from, const std::vector<PlannedTarget>& planned) {
  std::map<std::string, TargetResult> by_name;
  for (const PlannedTarget& target : planned) by_name[target.name].planned = target;
  for (const auto& [name, tally] : tables::tallies(from)) by_name[name].tally = tally;
  for (Query row = from.query("SELECT target, clause FROM exercised"); row.next();) {
    by_name[row.text(0)].exercised.insert(row.text(1));
  }
  for (Query row = from.query("SELECT target, class, reason, cases FROM untried"); row.next();) {
    by_name[row.text(0)].untried[{tables::class_at(from, row, 1), row.text(2)}] = row.number(3);
  }
  std::vector<TargetResult> all;
  for (auto& [name, target] : by_name) {
    target.planned.name = name;
    all.push_back(std::move(target));
  }
  return all;
}

}  // namespace

Results::Results(const std::filesystem::path& path)
    : path_(path),
      database_(std::make_unique<Database>(path, Database::Access::read)),
      run_(tables::description(*database_)),
      finished_(tables::finished(*database_)),
      targets_(read_targets(*database_, run_.targets)),
      notes_(tables::notes(*database_)) {
  for (const TargetResult& one : targets_) totals_ += one.tally;
}

Results::Results(Results&&) noexcept = default;
Results& Results::operator=(Results&&) noexcept = default;
Results::~Results() = default;

const TargetResult* Results::target(const std::string& name) const {
  const auto found = std::ranges::partition_point(
      targets_, [&](const TargetResult& one) { return one.planned.name < name; });
  return found != targets_.end() && found->planned.name == name ? &*found : nullptr;
}

const std::vector<Finding>& Results::findings() const {
  if (!explained_) {
    findings_ = tables::findings(*database_, tables::Conditions::explained);
    std::ranges::stable_sort(findings_, {}, [](const Finding& one) {
      return std::tuple(!one.defect, !one.suspected, one.graded);
    });
    explained_ = true;
  }
  return findings_;
}

const Finding& Results::finding(const std::string& id) const {
  std::vector<const Finding*> matches;
  for (const Finding& one : findings()) {
    if (one.id == id) return one;
    if (one.id.starts_with(id)) matches.push_back(&one);
  }
  if (matches.size() == 1) return *matches.front();
  if (matches.empty()) {
    throw std::runtime_error(
        fmt::format("{} has no finding \"{}\" (`robust report` lists them)", path_.string(), id));
  }
  throw std::runtime_error(fmt::format("{} findings start with \"{}\", among them {} and {}", matches.size(),
                                       id, matches[0]->id, matches[1]->id));
}

std::map<std::string, std::string> Results::reproducer(const std::string& id) const {
  return tables::reproducer(*database_, id);
}

std::vector<Batch> Results::batches(const std::string& target) const {
  return tables::batches(*database_, target);
}

std::map<std::string, std::string> Results::blobs(const std::string& prefix) const {
  return tables::blobs(*database_, prefix);
}

}  // namespace robust
