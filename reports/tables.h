// Moves the project's types into and out of the tables of schema.sql.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "classifiers/batch.h"
#include "reports/database.h"
#include "reports/description.h"

namespace robust::tables {

// Of the accounts that batches give of one finding, the lowest is kept.
struct Rank {
  enum class Tier : std::uint8_t {
    amended,
    defect,
    bare_defect,
    tallied,
    bare_tallied
  };  // Bare: no reproducer.

  Tier tier;
  std::uint64_t batch;

  static Rank of(const Finding& finding, std::uint64_t batch);
  bool has_reproducer() const { return tier != Tier::bare_defect && tier != Tier::bare_tallied; }
  auto operator<=>(const Rank&) const = default;
};

void put_description(Database& into, const RunDescription& run);
void add_kernel(Database& into, const std::string& kernel);  // Shards and resumed runs can have several.
void put_finished(Database& into, bool finished);
void put_target(Database& into, const PlannedTarget& target);
void put_loaded(Database& into, const LoadedObject& object);
void put_note(Database& into, const Note& note);
void add_batch(Database& into, const Batch& batch);
void copy_batches(Database& into, const Database& from);  // Their rows alone.
void add_untried(Database& into, std::string_view target, Class graded, std::string_view reason,
                 std::uint64_t cases);
void add_exercised(Database& into, std::string_view target, std::string_view clause);
void add_finding(Database& into, const Finding& finding, Rank rank);  // Its cases add to those known.
void amend_finding(Database& into, const Finding& finding);
// Works out the findings' conditions, and drops what no reproducer needs any more.
void conclude(Database& into);

RunDescription description(const Database& from);
bool finished(const Database& from);
std::vector<Note> notes(const Database& from);
std::map<std::string, Tally> tallies(const Database& from);  // By target.
std::vector<Batch> batches(const Database& from, const std::string& target);
std::map<std::string, Rank> ranks(const Database& from);
enum class Conditions : std::uint8_t { as_given, explained };
std::vector<Finding> findings(const Database& from, Conditions conditions);  // By target and id.
std::map<std::string, std::string> reproducer(const Database& from, const std::string& id);
std::map<std::string, std::string> blobs(const Database& from, const std::string& prefix);
Class class_at(const Database& from, const Query& row, int column);

}  // namespace robust::tables
