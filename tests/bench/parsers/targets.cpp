// Targets for libFuzzer on the parsers of `robust` itself. $PARSER chooses one; parsers.py builds and runs
// them.
//
// An error that names its cause is a right answer. Any other exception is a fault.
#include <sqlite3.h>

#include <cstdint>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <stdexcept>

#include "classifiers/program_site.h"
#include "injectors/calls/diagnostics.h"
#include "injectors/calls/runner_source.h"
#include "injectors/fuzz/code_map.h"
#include "injectors/fuzz/delivery.h"
#include "reports/baseline.h"
#include "reports/case_plan.h"
#include "reports/html.h"
#include "reports/json.h"
#include "reports/packing.h"
#include "reports/test_formats.h"
#include "reports/text.h"
#include "sandbox/elf_file.h"
#include "sandbox/files.h"
#include "targets/faults/model.h"
#include "targets/faults/scenario.h"
#include "targets/import/document.h"
#include "targets/machines/planning.h"
#include "targets/models/model_file.h"
#include "targets/suite.h"
#include "typevalues/made_value.h"
#include "typevalues/streams/grammar.h"

namespace robust {
namespace {

namespace fs = std::filesystem;

fs::path checkout() { return std::getenv("CHECKOUT"); }

fs::path saved(const std::string& input, const char* name = "input.toml") {
  write_file(name, input);
  return name;
}

void require(bool holds) {
  if (!holds) std::abort();
}

void condition(const std::string& input) {
  static const Support support;
  static const Type text{.name = "text", .c = "char *", .facts = {{"null"}, {"size", true}}};
  static const Type number{.name = "number", .c = "int"};
  static const Scope scope{
      support, Sort::number, {{"s", parameter_term("s", 0, text)}, {"n", parameter_term("n", 1, number)}}};
  std::string written;
  try {
    written = to_text(parse_expression(input, scope));
  } catch (const std::invalid_argument&) {
    return;
  }
  try {
    require(to_text(parse_expression(written, scope)) == written);
  } catch (const std::invalid_argument& error) {
    // What `in` stands for takes more parentheses.
    require(std::string_view(error.what()).starts_with("nested more"));
  }
}

// With no built-in dictionary, so that each run is quick: the seeds bring their own types.
void suite(const std::string& input) {
  static const Support plain;
  Suite read(saved(input), saved("", "profile.toml"), "nowhere");
  const std::vector<Contract> contracts = read.contracts_and_properties({});
  for (const Contract& contract : contracts) {
    for (const Clause& clause : contract.clauses) to_text(clause);
  }
  runner_source(contracts, read.support(), plain);
}

void machine(const std::string& input) {
  Suite read(saved(input), saved("", "profile.toml"), "nowhere");
  for (const Machine& one : read.machines({})) sequence_named(one, name_of(one, random_walk(one, 1, 1)));
}

void dictionary(const std::string& input) {
  Dictionary types;
  types.add_file(Toml::read(saved(input)));
  types.all();
}

void profile(const std::string& input) {
  Suite(checkout() / "tests/bench/parsers/seeds/suite.toml", saved(input), "nowhere").contracts({});
}

void support_code(const std::string& input) {
  static const Support none;
  Support support;
  support.load(saved(input, "input.h"));
  Support::Needs needs(support, none);
  for (const std::string& name : support.names()) needs.add(name + "()");
  first_string_in(input);
}

void grammar(const std::string& input) {
  const Grammar read = Grammar::read(saved(input), "nowhere");
  Random random(1);
  read.sentence({random, {}});
  read.fragment({random, {}});
  read.extreme_sentence({random, {}}, 1000);
}

void packed_batch(const std::string& input) {
  unpack_bytes(input);
  const std::optional<Batch> batch = unpack_cases(pack_bytes(input));
  if (!batch) return;
  require(unpack_cases(pack_cases(*batch)).has_value());
  const TargetCases cases(std::span(&*batch, 1));
}

// SQLite sees damaged pages by itself. This changes what sound ones hold: each paragraph is a byte for the
// column, one for the type, and the new value.
void change_cells(const fs::path& file, std::string_view input) {
  sqlite3* database = nullptr;
  sqlite3_open(file.c_str(), &database);
  const auto prepared = [&](const std::string& sql) {
    sqlite3_stmt* statement = nullptr;
    sqlite3_prepare_v2(database, sql.c_str(), -1, &statement, nullptr);
    return std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>(statement, sqlite3_finalize);
  };
  static const auto columns = [&] {
    std::vector<std::pair<std::string, std::string>> all;
    const auto rows = prepared("SELECT t.name, c.name FROM sqlite_schema t, pragma_table_info(t.name) c");
    const auto text = [&](int at) {
      return reinterpret_cast<const char*>(sqlite3_column_text(rows.get(), at));
    };
    while (sqlite3_step(rows.get()) == SQLITE_ROW) all.emplace_back(text(0), text(1));
    return all;
  }();
  sqlite3_exec(database, "PRAGMA synchronous = OFF; BEGIN", nullptr, nullptr, nullptr);
  for (int changes = 0; input.size() >= 2 && changes < 8; ++changes) {
    const auto& [table, column] = columns[static_cast<unsigned char>(input[0]) % columns.size()];
    const char kind = input[1];
    input.remove_prefix(2);
    const std::string content(input.substr(0, input.find("\n\n")));
    input.remove_prefix(std::min(content.size() + 2, input.size()));
    const auto update = prepared("UPDATE OR IGNORE " + table + " SET \"" + column + "\" = ?");
    const std::string bytes = kind % 4 == 1 ? pack_bytes(content) : content;
    if (kind % 4 == 0) sqlite3_bind_int64(update.get(), 1, integer_in(content));
    if (kind % 4 == 3)
      sqlite3_bind_text(update.get(), 1, bytes.data(), static_cast<int>(bytes.size()), nullptr);
    if (kind % 4 == 1 || kind % 4 == 2)
      sqlite3_bind_blob(update.get(), 1, bytes.data(), static_cast<int>(bytes.size()), nullptr);
    sqlite3_step(update.get());
  }
  sqlite3_exec(database, "COMMIT", nullptr, nullptr, nullptr);
  sqlite3_close(database);
}

void results(const std::string& input) {
  static const std::string sample = read_file(std::getenv("SAMPLE"));
  static const Results sound(saved(sample, "sound.db"));
  change_cells(saved(sample, "input.db"), input);
  const Results read("input.db");
  report_text(read, "");
  report_json(read);
  report_junit(read, std::nullopt);
  report_html(read, "");
  for (const Finding& finding : read.findings()) finding_text(read, finding, "");
  Baseline("input.db").novelties(sound);
}

void elf(const std::string& input) {
  read_elf(saved(input, "input"));
  read_code_map("input", true);
}

// What tools and fuzzed programs say, and names and inputs from a results file.
void short_texts(const std::string& input) {
  sanitizer_report(input);
  compile_errors(input, "a.c");
  undefined_symbols(input);
  prerequisites(input);
  first_complaint(input);
  using enum RandomValues::Stream;
  for (const RandomValues::Stream stream : {bytes, text, integer, real}) {
    if (const auto data = made_data({stream}, input))
      require(made_data({stream}, made_name({stream}, *data)) == data);
  }
  const Input stored = unpacked(input);
  require(unpacked(packed(stored)) == stored);
}

void edited_import(const std::string& input) {
  static const std::string imported = read_file(checkout() / "tests/bench/parsers/seeds/suite.toml");
  Toml::read(saved(input));
  import::merge(input, imported);
  import::merge(import::merge("", input).text, imported);
}

const std::map<std::string, void (*)(const std::string&)> parsers{
    {"condition", condition},
    {"suite", suite},
    {"machine", machine},
    {"dictionary", dictionary},
    {"profile", profile},
    {"support", support_code},
    {"grammar", grammar},
    {"batch", packed_batch},
    {"results", results},
    {"elf", elf},
    {"texts", short_texts},
    {"import", edited_import},
    {"scenario", [](const std::string& input) { load_scenario(saved(input)); }},
    {"faults",
     [](const std::string& input) { load_fault_model(checkout() / "targets/faults", {saved(input)}); }},
    {"catalogue", [](const std::string& input) { read_catalogue(saved(input)); }},
    {"model", [](const std::string& input) { read_model(saved(input)); }},
    {"plan", [](const std::string& input) { CasePlan{saved(input)}; }},
    {"accepted", [](const std::string& input) { Baseline{saved(input)}; }}};

}  // namespace
}  // namespace robust

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, size_t size) {
  static const auto parser = robust::parsers.at(std::getenv("PARSER"));
  try {
    parser(std::string(reinterpret_cast<const char*>(data), size));
  } catch (const std::runtime_error&) {
    return 0;
  }
  return 0;
}
