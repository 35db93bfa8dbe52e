// The JSON fields that the reports and the HTML page's data have in common.
#pragma once

#include "reports/comparison.h"
#include "reports/json_writer.h"

namespace robust {

void put_fields(JsonWriter& json, const System& system);
void put_fields(JsonWriter& json, const Tally& tally);
void put_fields(JsonWriter& json, const Rates& rates);
void put_fields(JsonWriter& json, const Finding& finding);
void put_fields(JsonWriter& json, const Note& note);
void put_fields(JsonWriter& json, const Change& change);
void put_fields(JsonWriter& json, const Suspicion& suspicion, const Comparison& comparison);
void put_coverage(JsonWriter& json, const TargetResult& target);  // Its clauses, and the cases not tried.

}  // namespace robust
