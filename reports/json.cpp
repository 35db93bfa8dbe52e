#include "reports/json.h"

#include "reports/conditions.h"
#include "reports/grouping.h"
#include "reports/json_fields.h"

namespace robust {
namespace {

constexpr std::uint64_t schema = 1;
constexpr unsigned lined_depth = 2;  // A line for each target, finding and change.

template <typename Item>
void put_object(JsonWriter& json, std::string_view name, const Item& item) {
  json.key(name).object([&] { put_fields(json, item); });
}

template <typename Item>
void put_objects(JsonWriter& json, std::string_view name, const std::vector<Item>& items) {
  json.key(name).objects(items, [&](const Item& item) { put_fields(json, item); });
}

void put_targets(JsonWriter& json, const Results& results) {
  const auto is_missing = [](const TargetResult& one) {
    return !one.planned.missing.empty() && one.tally == Tally();
  };
  json.key("targets").array(results.targets(), [&](const TargetResult& target) {
    if (is_missing(target)) return;
    json.object([&] {
      json.field("name", target.planned.name).field("header", target.planned.group);
      put_fields(json, target.tally);
      put_coverage(json, target);
    });
  });
  json.key("missing").array(results.targets(), [&](const TargetResult& target) {
    const PlannedTarget& planned = target.planned;
    if (planned.missing.empty()) return;
    json.object([&] {
      json.field("name", planned.name).field("header", planned.group).field("reason", planned.missing);
    });
  });
}

}  // namespace

std::string report_json(const Results& results) {
  const RunDescription& run = results.run();
  JsonWriter json(lined_depth);
  json.object([&] {
    json.field("schema", schema)
        .field("job", run.job)
        .field("subject", run.subject)
        .field("finished", results.finished());
    json.key("shard").object([&] { json.field("index", run.shard.index).field("count", run.shard.count); });
    json.key("settings").object([&] {
      for (const auto& [name, value] : run.settings) json.field(name, value);
    });
    put_object(json, "system", run.system);
    put_object(json, "totals", results.totals());
    json.field("failure_rate", overall_rates(results).of_failure());
    json.key("headers").objects(rates_by_header(results), [&](const auto& entry) {
      put_fields(json.field("name", entry.first), entry.second);
    });
    put_targets(json, results);
    put_objects(json, "findings", results.findings());
    json.key("conditions").objects(conditions_in(results), [&](const auto& entry) {
      json.field("contract", entry.first).field("derived", entry.second.derived);
      json.key("unreached").values(entry.second.unreached);
    });
    put_objects(json, "notes", results.notes());
  });
  return json.text() + '\n';
}

std::string comparison_json(const Comparison& comparison) {
  JsonWriter json(lined_depth);
  json.object([&] {
    json.field("schema", schema).field("job", comparison.runs.front()->run().job);
    size_t at = 0;
    json.key("runs").objects(comparison.runs, [&](const Results* run) {
      json.field("label", comparison.labels[at])
          .field("file", run->path().string())
          .field("finished", run->finished());
      put_object(json, "system", run->run().system);
      put_object(json, "shared", comparison.overall[at++]);
    });
    json.key("caveats").values(comparison.caveats);
    json.key("headers").objects(comparison.by_header, [&](const auto& entry) {
      put_objects(json.field("name", entry.first), "runs", entry.second);
    });
    json.key("targets").objects(comparison.targets, [&](const SharedTarget& target) {
      put_objects(json.field("name", target.name).field("header", target.header), "runs", target.tallies);
    });
    put_objects(json, "changes", comparison.changes);
    json.field("unrepeatable", comparison.unrepeatable);
    json.key("dropped").objects(comparison.dropped, [&](const auto& entry) {
      json.field("target", entry.first).field("cases", entry.second);
    });
    json.key("unshared").objects(comparison.unshared, [&](const Finding* finding) {
      put_fields(json, *finding);
    });
    json.key("suspected").objects(comparison.suspicions, [&](const Suspicion& one) {
      put_fields(json, one, comparison);
    });
  });
  return json.text() + '\n';
}

}  // namespace robust
