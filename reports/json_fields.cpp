#include "reports/json_fields.h"

namespace robust {

void put_fields(JsonWriter& json, const System& system) {
  json.field("kernel", system.kernel)
      .field("libc", system.libc)
      .field("arch", system.arch)
      .field("sandbox", system.sandbox);
  json.key("loaded").objects(system.loaded, [&](const LoadedObject& object) {
    json.field("path", object.path).field("build_id", object.build_id);
  });
}

void put_fields(JsonWriter& json, const Tally& tally) {
  json.field("cases", tally.cases());
  for (const Class graded : all_classes) json.field(name_of(graded), tally[graded]);
}

void put_fields(JsonWriter& json, const Rates& rates) {
  json.field("targets", rates.targets()).field("failure_rate", rates.of_failure());
  json.key("rates").object([&] {
    for (const Class graded : failure_classes) json.field(name_of(graded), rates.of(graded));
  });
  put_fields(json, rates.tally());
}

void put_fields(JsonWriter& json, const Finding& finding) {
  json.field("id", finding.id).field("target", finding.target).field("class", name_of(finding.graded));
  json.field("defect", finding.defect).field("suspected", finding.suspected);
  json.field("cases", finding.cases).field("when", finding.when);
  json.field("detail", finding.detail).field("site", finding.site).field("cause", finding.cause);
  json.field("clause", finding.clause).field("source", finding.source).field("excuse", finding.excuse);
  json.field("example", finding.example).field("stack", finding.stack);
}

void put_fields(JsonWriter& json, const Note& note) {
  json.field("title", note.title).field("text", note.text).key("columns").values(note.columns);
  json.key("rows").array(note.rows, [&](const std::vector<std::string>& row) { json.values(row); });
}

void put_fields(JsonWriter& json, const Change& change) {
  const Finding none;
  const Finding& finding = change.finding != nullptr ? *change.finding : none;
  json.field("target", change.target).field("change", name_of(change.direction)).field("cases", change.cases);
  json.field("when", change.when).field("defect", change.defect);
  json.field("before", name_of(change.before)).field("after", name_of(change.after));
  json.field("finding", finding.id).field("cause", finding.cause).field("detail", finding.detail);
  json.field("example", change.example).field("outcome_before", change.outcome_before);
  json.field("outcome_after", change.outcome_after);
}

void put_fields(JsonWriter& json, const Suspicion& suspicion, const Comparison& comparison) {
  json.field("target", suspicion.target).field("system", comparison.labels[suspicion.system]);
  json.field("defined", suspicion.defined).field("cases", suspicion.cases).field("when", suspicion.when);
  json.field("example", suspicion.example).key("outcomes").values(suspicion.outcomes);
}

void put_coverage(JsonWriter& json, const TargetResult& target) {
  json.key("clauses").object([&] {
    for (const bool exercised : {true, false}) {
      json.key(exercised ? "exercised" : "unexercised")
          .array(target.planned.clauses, [&](const std::string& clause) {
            if (target.exercised.contains(clause) == exercised) json.value(clause);
          });
    }
  });
  json.key("reasons").objects(target.untried, [&](const auto& entry) {
    json.field("class", name_of(entry.first.first))
        .field("reason", entry.first.second)
        .field("cases", entry.second);
  });
}

}  // namespace robust
