#include "reports/merging.h"

#include <fmt/core.h>

#include <algorithm>

#include "reports/tables.h"
#include "reports/wording.h"

namespace robust {
namespace {

using ByIndex = std::map<std::uint64_t, const Results*>;

ByIndex by_index(const std::vector<Results>& shards) {
  ByIndex all;
  const Results& first = shards.front();
  for (const Results& one : shards) {
    const Shard& shard = one.run().shard;
    std::string reason = difference(first.run(), one.run());
    if (shard.count != first.run().shard.count) {
      reason = fmt::format("the number of shards was {} and is now {}", first.run().shard.count, shard.count);
    }
    if (!reason.empty()) {
      throw std::runtime_error(fmt::format("{} and {} are of different plans: {}", first.path().string(),
                                           one.path().string(), reason));
    }
    if (const auto [other, is_new] = all.try_emplace(shard.index, &one); !is_new) {
      throw std::runtime_error(fmt::format("{} and {} are both shard {}/{}", other->second->path().string(),
                                           one.path().string(), shard.index, shard.count));
    }
  }
  return all;
}

void add_cases(Database& into, const Results& shard) {
  tables::copy_batches(into, shard.database());
  for (const TargetResult& target : shard.targets()) {
    const std::string& name = target.planned.name;
    for (const std::string& clause : target.exercised) tables::add_exercised(into, name, clause);
    for (const auto& [kind, cases] : target.untried)
      tables::add_untried(into, name, kind.first, kind.second, cases);
  }
  const std::map<std::string, tables::Rank> ranks = tables::ranks(shard.database());
  // A copy, so that only one reproducer is in memory at a time.
  for (Finding finding : tables::findings(shard.database(), tables::Conditions::as_given)) {
    finding.reproducer = shard.reproducer(finding.id);
    tables::add_finding(into, finding, ranks.at(finding.id));
  }
}

void add_description(Database& into, const Results& shard) {
  tables::add_kernel(into, shard.run().system.kernel);
  for (const LoadedObject& object : shard.run().system.loaded) tables::put_loaded(into, object);
  for (const PlannedTarget& target : shard.run().targets) {
    // Only the shard that came to a target may know that it is missing.
    if (!target.missing.empty() || !into.query("SELECT 1 FROM targets WHERE name = ?", target.name).next()) {
      tables::put_target(into, target);
    }
  }
  for (Query row = shard.database().query("SELECT name, content FROM blobs"); row.next();) {
    into.run("INSERT OR IGNORE INTO blobs VALUES (?, ?)", row.bytes(0), Bytes{row.bytes(1)});
  }
}

// Only its job knows how a note's figures add up, so those that differ are kept apart.
void add_notes(Database& into, const ByIndex& shards) {
  for (const auto& [index, shard] : shards) {
    for (Note note : shard->notes()) {
      const auto has_it = [&](const auto& other) {
        return std::ranges::count(other.second->notes(), note) > 0;
      };
      if (!std::ranges::all_of(shards, has_it)) note.title += fmt::format(" (shard {})", index);
      tables::put_note(into, note);
    }
  }
}

}  // namespace

std::string gaps_in(const std::vector<Results>& shards) {
  const ByIndex present = by_index(shards);
  const std::uint64_t count = shards.front().run().shard.count;
  std::vector<std::string> missing;
  std::vector<std::string> unfinished;
  for (std::uint64_t index = 1; index <= count; ++index) {
    const auto shard = present.find(index);
    if (shard == present.end()) {
      missing.push_back(fmt::format("{}/{}", index, count));
    } else if (!shard->second->finished()) {
      unfinished.push_back(shard->second->path().string());
    }
  }
  constexpr size_t most_names = 30;
  std::vector<std::string> gaps;
  if (!missing.empty()) gaps.push_back("missing shards: " + listed(missing, most_names));
  if (!unfinished.empty()) gaps.push_back("unfinished shards: " + listed(unfinished, most_names));
  return gaps.size() == 2 ? gaps[0] + "; " + gaps[1] : listed(gaps, 1);
}

void merge_into(Database& into, const std::vector<Results>& shards) {
  const ByIndex ordered = by_index(shards);
  RunDescription whole = ordered.begin()->second->run();
  whole.shard = {};
  into.run("BEGIN");
  tables::put_description(into, whole);
  for (const auto& [index, shard] : ordered) {
    add_description(into, *shard);
    add_cases(into, *shard);
  }
  add_notes(into, ordered);
  tables::conclude(into);
  tables::put_finished(into, gaps_in(shards).empty());
  into.run("COMMIT");
}

}  // namespace robust
