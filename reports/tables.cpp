#include "reports/tables.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <optional>

#include "classifiers/explanation.h"
#include "reports/packing.h"

namespace robust::tables {
namespace {

template <typename Value>
void put_fact(Database& into, std::string_view name, const Value& value) {
  into.run("REPLACE INTO facts VALUES (?, ?)", name, value);
}

std::string fact(const Database& from, std::string_view name) {
  Query row = from.query("SELECT value FROM facts WHERE name = ?", name);
  if (!row.next()) from.damaged("it does not name its " + std::string(name));
  return row.text(0);
}

template <typename Value>
Value sound(const Database& from, std::optional<Value> unpacked) {
  if (!unpacked) from.damaged("a record cannot be unpacked");
  return std::move(*unpacked);
}

TextRows rows_at(const Database& from, const Query& row, int column) {
  TextRows rows = sound(from, unpack_rows(row.bytes(column)));
  if (rows.empty()) from.damaged("a list is missing");
  return rows;
}

// How much one reading may unpack, so that a small file from anybody cannot fill the memory.
class Allowance {
 public:
  explicit Allowance(const Database& from)
      : from_(from),
        left_(largest_packed +
              most_growth * from.number("PRAGMA page_count") * from.number("PRAGMA page_size")) {}

  std::string_view for_unpacking(std::string_view packed) {
    const size_t size = sound(from_, unpacked_size(packed));
    if (size > left_) from_.damaged(fmt::format("it unpacks to more than {} times its size", most_growth));
    left_ -= size;
    return packed;
  }

 private:
  static constexpr std::uint64_t most_growth = 1000;

  const Database& from_;
  std::uint64_t left_;
};

std::map<std::string, std::string> named_contents(const Database& from, Query rows) {
  std::map<std::string, std::string> all;
  Allowance allowance(from);
  while (rows.next()) all[rows.text(0)] = sound(from, unpack_bytes(allowance.for_unpacking(rows.bytes(1))));
  return all;
}

void put_reproducer(Database& into, const Finding& finding) {
  into.run("DELETE FROM reproducers WHERE finding = ?", finding.id);
  for (const auto& [name, content] : finding.reproducer) {
    XXH128_canonical_t digest;
    XXH128_canonicalFromHash(&digest, XXH3_128bits(content.data(), content.size()));
    const Bytes hash{{reinterpret_cast<const char*>(digest.digest), sizeof digest.digest}};
    if (!into.query("SELECT 1 FROM contents WHERE hash = ?", hash).next()) {
      into.run("INSERT INTO contents VALUES (?, ?)", hash, Bytes{pack_bytes(content)});
    }
    into.run("INSERT INTO reproducers VALUES (?, ?, ?)", finding.id, name, hash);
  }
}

void put_account(Database& into, const Finding& finding, std::uint64_t cases, Rank rank) {
  into.run("REPLACE INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, '', ?, ?)", finding.id,
           cases, static_cast<std::uint64_t>(rank.tier), rank.batch, finding.target, name_of(finding.graded),
           std::uint64_t{finding.defect}, finding.cause, finding.when, finding.detail, finding.site,
           finding.clause, finding.source, finding.excuse, finding.example, finding.stack,
           std::uint64_t{finding.suspected});
  put_reproducer(into, finding);
}

void put_batch_row(Database& into, std::uint64_t number, std::string_view target, const Tally& tally,
                   std::string_view cases) {
  const auto& counts = tally.counts;
  into.run("INSERT INTO batches VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", number, target, counts[0],
           counts[1], counts[2], counts[3], counts[4], counts[5], counts[6], counts[7], Bytes{cases});
}

// In a row that starts with the columns of `batches`.
Tally tally_in(const Query& row) {
  Tally tally;
  int column = 2;
  for (std::uint64_t& count : tally.counts) count = row.number(column++);
  return tally;
}

Rank rank_at(const Query& row, int column) {
  return {static_cast<Rank::Tier>(row.number(column)), row.number(column + 1)};
}

std::optional<std::pair<std::uint64_t, Rank>> cases_and_rank(const Database& from, const std::string& id) {
  Query row = from.query("SELECT cases, tier, batch FROM findings WHERE id = ?", id);
  return row.next() ? std::optional(std::pair(row.number(0), rank_at(row, 1))) : std::nullopt;
}

}  // namespace

Rank Rank::of(const Finding& finding, std::uint64_t batch) {
  if (finding.reproducer.empty()) return {finding.defect ? Tier::bare_defect : Tier::bare_tallied, batch};
  return {finding.defect ? Tier::defect : Tier::tallied, batch};
}

void put_description(Database& into, const RunDescription& run) {
  put_fact(into, "job", run.job);
  put_fact(into, "subject", run.subject);
  put_fact(into, "kernel", run.system.kernel);
  put_fact(into, "libc", run.system.libc);
  put_fact(into, "arch", run.system.arch);
  put_fact(into, "sandbox", run.system.sandbox);
  put_fact(into, "shard", run.shard.index);
  put_fact(into, "shards", run.shard.count);
  put_finished(into, false);
  for (const auto& [name, value] : run.settings) into.run("INSERT INTO settings VALUES (?, ?)", name, value);
  for (const LoadedObject& object : run.system.loaded) put_loaded(into, object);
  for (const PlannedTarget& target : run.targets) put_target(into, target);
}

void add_kernel(Database& into, const std::string& kernel) {
  const std::string known = fact(into, "kernel");
  if ((", " + known + ", ").find(", " + kernel + ", ") == std::string::npos) {
    put_fact(into, "kernel", known + ", " + kernel);
  }
}

void put_finished(Database& into, bool finished) { put_fact(into, "finished", std::uint64_t{finished}); }

void put_target(Database& into, const PlannedTarget& target) {
  into.run("REPLACE INTO targets VALUES (?, ?, ?, ?)", target.name, target.group, target.missing,
           Bytes{pack_rows({target.clauses})});
}

void put_loaded(Database& into, const LoadedObject& object) {
  into.run("INSERT OR IGNORE INTO loaded VALUES (?, ?)", object.path, object.build_id);
}

void put_note(Database& into, const Note& note) {
  TextRows cells{note.columns};
  cells.insert(cells.end(), note.rows.begin(), note.rows.end());
  into.run("INSERT INTO notes VALUES (?1, ?2, ?3) ON CONFLICT (title) DO UPDATE SET text = ?2, cells = ?3",
           note.title, note.text, Bytes{pack_rows(cells)});
}

void add_batch(Database& into, const Batch& batch) {
  put_batch_row(into, batch.number, batch.target, batch.tally(), pack_cases(batch));
  into.run("DELETE FROM begun WHERE batch = ?", batch.number);
  std::map<std::pair<Class, size_t>, std::uint64_t> untried;
  for (const GradedCase& one : batch.cases) {
    if (!was_tried(one.graded)) ++untried[{one.graded, one.outcome}];
  }
  for (const auto& [kind, cases] : untried) {
    add_untried(into, batch.target, kind.first, batch.outcomes[kind.second], cases);
  }
  for (const std::string& clause : batch.exercised) add_exercised(into, batch.target, clause);
  for (const Finding& finding : batch.findings) add_finding(into, finding, Rank::of(finding, batch.number));
}

void copy_batches(Database& into, const Database& from) {
  for (Query row = from.query("SELECT * FROM batches"); row.next();) {
    put_batch_row(into, row.number(0), row.bytes(1), tally_in(row), row.bytes(10));
  }
}

void add_untried(Database& into, std::string_view target, Class graded, std::string_view reason,
                 std::uint64_t cases) {
  into.run("INSERT INTO untried VALUES (?1, ?2, ?3, ?4) ON CONFLICT DO UPDATE SET cases = cases + ?4", target,
           name_of(graded), reason, cases);
}

void add_exercised(Database& into, std::string_view target, std::string_view clause) {
  into.run("INSERT OR IGNORE INTO exercised VALUES (?, ?)", target, clause);
}

void add_finding(Database& into, const Finding& finding, Rank rank) {
  const auto known = cases_and_rank(into, finding.id);
  if (known && known->second <= rank) {
    into.run("UPDATE findings SET cases = cases + ? WHERE id = ?", finding.cases, finding.id);
  } else {
    put_account(into, finding, finding.cases + (known ? known->first : 0), rank);
  }
}

void amend_finding(Database& into, const Finding& finding) {
  const auto known = cases_and_rank(into, finding.id);
  if (!known) throw std::logic_error("finding " + finding.id + " was amended before any batch brought it");
  put_account(into, finding, known->first, {Rank::Tier::amended, known->second.batch});
}

void conclude(Database& into) {
  for (const Finding& finding : findings(into, Conditions::explained)) {
    into.run("UPDATE findings SET explanation = ? WHERE id = ? AND condition = ''", finding.when, finding.id);
  }
  into.run("DELETE FROM contents WHERE hash NOT IN (SELECT hash FROM reproducers)");
}

RunDescription description(const Database& from) {
  RunDescription run{
      .job = fact(from, "job"),
      .subject = fact(from, "subject"),
      .system = {fact(from, "kernel"), fact(from, "libc"), fact(from, "arch"), fact(from, "sandbox")},
      .shard = {from.number("SELECT value FROM facts WHERE name = 'shard'"),
                from.number("SELECT value FROM facts WHERE name = 'shards'")}};
  if (run.shard.index < 1 || run.shard.index > run.shard.count || run.shard.count > Shard::most) {
    from.damaged("its shard is out of range");
  }
  for (Query row = from.query("SELECT name, value FROM settings"); row.next();) {
    run.settings[row.text(0)] = row.text(1);
  }
  for (Query row = from.query("SELECT path, build_id FROM loaded ORDER BY rowid"); row.next();) {
    run.system.loaded.push_back({row.text(0), row.text(1)});
  }
  for (Query row = from.query("SELECT name, header, clauses, missing FROM targets ORDER BY name");
       row.next();) {
    run.targets.push_back({row.text(0), row.text(1), rows_at(from, row, 2).front(), row.text(3)});
  }
  return run;
}

bool finished(const Database& from) { return fact(from, "finished") == "1"; }

std::vector<Note> notes(const Database& from) {
  std::vector<Note> all;
  for (Query row = from.query("SELECT title, text, cells FROM notes ORDER BY rowid"); row.next();) {
    const TextRows cells = rows_at(from, row, 2);
    all.push_back({row.text(0), row.text(1), cells.front(), {cells.begin() + 1, cells.end()}});
  }
  return all;
}

std::map<std::string, Tally> tallies(const Database& from) {
  std::map<std::string, Tally> by_target;
  Query row = from.query(
      "SELECT number, target, pass, catastrophic, restart, \"abort\", silent, hindering, not_run, "
      "setup_failed"
      " FROM batches");
  while (row.next()) by_target[row.text(1)] += tally_in(row);
  return by_target;
}

std::vector<Batch> batches(const Database& from, const std::string& target) {
  std::vector<Batch> all;
  Allowance allowance(from);
  for (Query row = from.query("SELECT number, cases FROM batches WHERE target = ? ORDER BY number", target);
       row.next();) {
    Batch& batch = all.emplace_back(sound(from, unpack_cases(allowance.for_unpacking(row.bytes(1)))));
    batch.number = row.number(0);
    batch.target = target;
  }
  return all;
}

std::map<std::string, Rank> ranks(const Database& from) {
  std::map<std::string, Rank> all;
  for (Query row = from.query("SELECT id, tier, batch FROM findings"); row.next();) {
    all[row.text(0)] = rank_at(row, 1);
  }
  return all;
}

std::vector<Finding> findings(const Database& from, Conditions conditions) {
  std::vector<Finding> all;
  const bool explanations_hold = finished(from);
  std::optional<std::pair<std::string, TargetCases>> unpacked;
  Query row = from.query(
      "SELECT id, target, class, defect, cases, cause, condition, detail, site, clause, source, excuse, "
      "example,"
      " explanation, stack, suspected FROM findings ORDER BY target, id");
  while (row.next()) {
    Finding& finding = all.emplace_back(Finding{
        row.text(0), row.text(1), class_at(from, row, 2), row.number(3) != 0, row.number(4), row.text(5),
        row.text(6), row.text(7), row.text(8), row.text(9), row.text(10), row.text(11), row.text(12)});
    finding.stack = row.text(14);
    finding.suspected = row.number(15) != 0;
    if (conditions == Conditions::as_given || !finding.when.empty()) continue;
    if (!explanations_hold && (!unpacked || unpacked->first != finding.target)) {
      unpacked.emplace(finding.target, TargetCases(batches(from, finding.target)));
    }
    finding.when = explanations_hold ? row.text(13) : explain(unpacked->second, finding);
  }
  return all;
}

std::map<std::string, std::string> reproducer(const Database& from, const std::string& id) {
  return named_contents(
      from,
      from.query("SELECT name, content FROM reproducers LEFT JOIN contents USING (hash) WHERE finding = ?",
                 id));
}

std::map<std::string, std::string> blobs(const Database& from, const std::string& prefix) {
  // No UTF-8 text holds the byte 0xff, so that is the end of all names with the prefix.
  return named_contents(from, from.query("SELECT name, content FROM blobs WHERE name >= ? AND name < ?",
                                         prefix, prefix + "\xff"));
}

Class class_at(const Database& from, const Query& row, int column) {
  const std::optional<Class> graded = class_named(row.bytes(column));
  if (!graded) from.damaged("it names an unknown class");
  return *graded;
}

}  // namespace robust::tables
