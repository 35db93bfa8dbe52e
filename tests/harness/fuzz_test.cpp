#include <algorithm>
#include <map>

#include "reports/results.h"
#include "sandbox/sandbox.h"
#include "tests/testing.h"

using namespace robust;
using testing::contains;
namespace fs = std::filesystem;

namespace {

using Words = std::vector<std::string>;

const std::string key = "q\x93!\xe7";

struct Desk {
  TemporaryFolder folder;

  Desk() {
    fs::permissions(folder.path(), fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
  }

  std::string build(const char* source, const std::string& name, Words flags = {}) const {
    fs::create_directories((folder / name).parent_path());
    flags.insert(flags.begin(), "-O0");
    return testing::compile(fs::path("harness") / source, folder / name, flags);
  }
  std::string build_ways_in(const std::string& flag = "-g") const {
    return build("ways_in.c", "ways_in", {flag, testing::checkout() / "tests/harness/guarded.c"});
  }

  std::string seeds(const std::map<std::string, std::string>& files) const {
    fs::remove_all(folder / "seeds");
    fs::create_directory(folder / "seeds");
    for (const auto& [name, content] : files) write_file(folder / "seeds" / name, content);
    return folder / "seeds";
  }

  ToolOutput robust(const Words& arguments) const { return testing::robust(arguments, folder.path()); }

  ToolOutput attempt(Words options, const Words& command) const {
    options.insert(options.begin(), {"fuzz", "--jobs", "1", "--hang-after", "1s", "--memory", "64M"});
    if (std::ranges::count(options, "-o") == 0)
      options.insert(options.end(), {"-o", "out.db", "--overwrite"});
    options.emplace_back("--");
    options.insert(options.end(), command.begin(), command.end());
    return robust(options);
  }

  Results fuzz(const Words& options, const Words& command) const {
    const ToolOutput output = attempt(options, command);
    INFO(output.err);
    REQUIRE(output.status == 0);
    const auto named = std::ranges::find(options, "-o");
    return Results(folder / (named == options.end() ? "out.db" : *std::next(named)));
  }

  // Searches in instalments, as how many runs it takes depends on timing.
  Results search(Words options, const Words& command) const {
    options.insert(options.end(), {"--runs", "500", "-o", "search.db", "--resume"});
    for (int round = 0;; ++round) {
      Results results = fuzz(options, command);
      if (!results.findings().empty() || round == 400) return results;
    }
  }

  int reproduce(const Results& results, const Finding& finding, const Words& arguments = {}) const {
    fs::remove_all(folder / "repro");
    REQUIRE(robust({"repro", results.path(), finding.id, "-o", "repro"}).status == 0);
    Words command{folder / "repro/run.sh"};
    command.insert(command.end(), arguments.begin(), arguments.end());
    return run_tool(command, folder.path()).status;
  }
};

// Each listed case's class and outcome, by its value.
std::map<std::string, std::string> outcomes_of(const Results& results) {
  std::map<std::string, std::string> outcomes;
  for (const Batch& batch : results.batches(results.targets().at(0).planned.name)) {
    for (const GradedCase& one : batch.cases) {
      outcomes[batch.parameters[0].values[0]] =
          std::string(name_of(one.graded)) + " " + batch.outcomes[one.outcome];
    }
  }
  return outcomes;
}

const Finding& finding_in(const Results& results, const std::string& function) {
  const auto found = std::ranges::find_if(results.findings(), [&](const Finding& finding) {
    return finding.site.starts_with(function + " at fragile.c");
  });
  INFO(function);
  REQUIRE(found != results.findings().end());
  return *found;
}

std::string search_cell(const Results& results, const std::string& column) {
  const Note& note = results.notes().at(0);
  return note.rows.at(0).at(
      static_cast<size_t>(std::ranges::find(note.columns, column) - note.columns.begin()));
}

}  // namespace

TEST_CASE("replayed inputs get their classes, and one finding for each bug") {
  const Desk desk;
  const std::map<std::string, std::string> expected{
      {"SEGV", "abort SIGSEGV"},  {"some SEGV\nagain", "abort SIGSEGV"},
      {"DIVIDE", "abort SIGFPE"}, {"ABORT", "abort SIGABRT"},
      {"CHILD", "abort SIGSEGV"}, {"CATCH", "abort SIGSEGV"},
      {"SPIN", "restart loop"},   {"more SPIN", "restart loop"},
      {"GROW", "restart growth"}, {"LOCK", "restart deadlock"},
      {"PROBE", "pass ok"},       {"MEND", "pass exit 1"},
      {"DAWDLE", "pass ok"},      {"DOZE", "pass sleeps"},
      {"ALARM", "pass ok"},       {"kill", "pass SIGSEGV as told"},
      {"nothing", "pass ok"}};
  std::map<std::string, std::string> files;
  for (const auto& [input, outcome] : expected) files[input] = "padding " + input + " padding";
  const std::string program = desk.build("fragile.c", "fragile", {"-g"});
  const Results results = desk.fuzz({"--seeds", desk.seeds(files), "--runs", "0"}, {program, "@@"});
  std::map<std::string, std::string> outcomes = outcomes_of(results);
#ifndef __x86_64__
  outcomes["DIVIDE"] = "abort SIGFPE";  // Elsewhere, dividing by zero need not trap.
#else
  CHECK(results.findings().size() == 8);
#endif
  for (const auto& [input, outcome] : expected)
    CHECK(input + ": " + outcomes[input] == input + ": " + outcome);
  CHECK(finding_in(results, "write_nowhere").cases == 2);
  CHECK(finding_in(results, "spin").cases == 2);
  CHECK(finding_in(results, "in_child").detail == "a child dies of SIGSEGV");
  CHECK(finding_in(results, "catch_and_exit").detail == "catches SIGSEGV and exits");

  const std::string mended = desk.build("fragile.c", "mended", {"-DMENDED"});
  for (const auto& [function, least] : std::map<std::string, std::string>{
           {"in_child", "CHILD"}, {"catch_and_exit", "CATCH"}, {"spin", "SPIN"}, {"lock_twice", "LOCK"}}) {
    INFO(function);
    CHECK(results.reproducer(finding_in(results, function).id).at("input") == least);
    CHECK(desk.reproduce(results, finding_in(results, function)) == 1);
  }
  CHECK(desk.reproduce(results, finding_in(results, "spin"), {mended}) == 0);
  CHECK(desk.reproduce(results, finding_in(results, "spin"), {"./absent"}) == 125);
  CHECK(desk.reproduce(results, finding_in(results, "spin"), {"/bin/true"}) == 125);
}

TEST_CASE("a stripped, static program's aborts and stack overflow are told apart") {
  const Desk desk;
  const std::string program = desk.build("fragile.c", "fragile", {"-static", "-s"});
  const std::string seeds = desk.seeds({{"a", "ABORT"},
                                        {"b", "ABORT again"},
                                        {"c", "QUIT"},
                                        {"d", "NEST" + std::string(40'000, '(')},
                                        {"e", "a NEST" + std::string(60'000, '(')}});
  const Results results = desk.fuzz({"--seeds", seeds, "--runs", "0"}, {program});
  CHECK(results.totals()[Class::abort] == 5);
  CHECK(results.findings().size() == 3);
}

TEST_CASE("coverage leads through comparisons in a stripped, static program") {
  const Desk desk;
  const std::string program =
      desk.build("ways_in.c", "guarded", {"-static", "-s", testing::checkout() / "tests/harness/guarded.c"});
  const Results results = desk.search({}, {program});
  REQUIRE(results.findings().size() == 1);
  CHECK(results.reproducer(results.findings()[0].id).at("input") == key);
  CHECK(search_cell(results, "each run is") == "a fork, at its first look at the input");
  CHECK(search_cell(results, "read their input") == "500");
}

TEST_CASE("a wrapper script, its program and its library are fuzzed from just the command") {
  const Desk desk;
  const bool sanitized = GENERATE(false, true);
  const std::string flag = sanitized ? "-fsanitize=address" : "-g";
  const std::string library = desk.build("guarded.c", "tool/lib/libguarded.so",
                                         {"-g", flag, "-shared", "-fPIC", "-Wl,-soname,libguarded.so"});
  desk.build("ways_in.c", "tool/libexec/real", {flag, "-Wl,--no-as-needed", library});
  const fs::path wrapper = desk.folder / "tool/run";
  write_file(
      wrapper,
      "#!/bin/sh\nhere=$(dirname \"$0\")\nLD_LIBRARY_PATH=$here/lib exec \"$here/libexec/real\" \"$@\"\n");
  fs::permissions(wrapper, fs::perms::all);
  const Results results =
      desk.search({"--seeds", desk.seeds({{"near", key.substr(0, 3) + "?"}})}, {"tool/run"});
  REQUIRE(results.findings().size() == 1);
  const Finding& finding = results.findings()[0];
  CHECK(finding.site == (sanitized ? "parse at guarded.c:15" : "parse at guarded.c:18"));
  CHECK(contains(finding.detail, sanitized ? "AddressSanitizer reports heap-buffer-overflow" : "SIGABRT"));
  CHECK(desk.reproduce(results, finding) == 1);
}

TEST_CASE("input goes every way in") {
  const Desk desk;
  const std::string program = desk.build_ways_in();
  const auto check = [&](const std::string& input, Words options, const Words& arguments) {
    INFO(arguments.back());
    options.insert(options.end(),
                   {"--runs", "0", "--seeds", desk.seeds({{"bad", input}, {"good", "fine\n"}})});
    Words command{program};
    command.insert(command.end(), arguments.begin(), arguments.end());
    const Results results = desk.fuzz(options, command);
    CHECK(results.totals()[Class::pass] == 1);
    REQUIRE(results.findings().size() == 1);
    CHECK(desk.reproduce(results, results.findings()[0]) == 1);
  };
  check(key, {"--file", "Settings"}, {"named"});
  check("first\n--8<--\n" + key, {}, {"@@", "@@", "second"});
  check(key + "'\"$(x)\n", {"--argument"}, {"@@", "argument"});
  check(key, {"--variable", "STYLE"}, {"variable"});
  check("first line\n" + key + "\n", {"--terminal"}, {"terminal"});
}

TEST_CASE("a busy program that still reads the keyboard is not hung") {
  const Desk desk;
  const std::string seeds = desk.seeds({{"polls", "-p\n"}, {"deaf", "-d\n"}});
  const Results results =
      desk.fuzz({"--terminal", "--runs", "0", "--seeds", seeds}, {desk.build_ways_in(), "polling"});
  CHECK(outcomes_of(results).at("polls") == "pass awaits input");
  CHECK(outcomes_of(results).at("deaf") == "restart loop");
}

TEST_CASE("options come from --help, and a finding keeps only those that it needs") {
  const Desk desk;
  const Results results = desk.search({"--options"}, {desk.build_ways_in(), "options"});
  REQUIRE(results.findings().size() == 1);
  CHECK(contains(results.findings()[0].example, "ways_in --fold options < input"));
}

TEST_CASE("a program that would notice a late fork is forked earlier") {
  const Desk desk;
  const Results results = desk.fuzz({"--runs", "200"}, {desk.build_ways_in(), "self"});
  CHECK(results.totals()[Class::pass] == 200);
  CHECK(search_cell(results, "each run is") == "a fork, early in its start-up");
  CHECK(search_cell(results, "blocks") != "0");
}

TEST_CASE("each run has a clean folder, and neither it nor a reproducer touches the host") {
  const Desk desk;
  const std::string program = desk.build("fragile.c", "fragile", {"-g"});
  const fs::path canary = desk.folder / "shown/canary";
  fs::create_directory(canary.parent_path());
  write_file(canary, "alive");
  fs::permissions(canary.parent_path(), fs::perms::all);
  const std::string seeds = desk.seeds({{"1", "RIOT"}, {"2", "RIOT again"}, {"3", "SEGV"}});
  const Results results = desk.fuzz(
      {"--seeds", seeds, "--runs", "0", "--read", canary.parent_path(), "--env", "CANARY=" + canary.string()},
      {program, "@@"});
  CHECK(outcomes_of(results) == std::map<std::string, std::string>{
                                    {"1", "pass SIGKILL"}, {"2", "pass SIGKILL"}, {"3", "abort SIGSEGV"}});
  CHECK(desk.reproduce(results, results.findings().at(0)) == 1);
  write_file(desk.folder / "repro/input", "RIOT");
  CHECK(contains(run_tool({desk.folder / "repro/run.sh"}, desk.folder.path()).out, "dies of a signal"));
  CHECK(read_file(canary) == "alive");
  CHECK(!fs::exists(desk.folder / "litter"));
}

TEST_CASE("a shell that does as it is told has no finding") {
  const Desk desk;
  const std::string seeds = desk.seeds({{"loop", "while :; do :; done\n"},
                                        {"signal", "kill -SEGV $$\n"},
                                        {"stop", "kill -STOP $$\n"},
                                        {"block", "mkfifo f; cat f\n"}});
  const Results results = desk.fuzz({"--seeds", seeds, "--runs", "0"}, {"sh", "@@"});
  CHECK(results.totals()[Class::pass] == 4);
}

TEST_CASE("a baseline's findings are replayed, and only those that pass are fixed") {
  const Desk desk;
  const std::string old = desk.build("fragile.c", "old", {"-s"});
  desk.fuzz({"--seeds", desk.seeds({{"a", "SEGV"}}), "--runs", "0", "-o", "old.db"}, {old});
  const std::string moved = desk.build("fragile.c", "moved", {"-s", "-O1"});
  CHECK(desk.attempt({"--baseline", "old.db", "--runs", "0", "--fail-on", "new", "-o", "moved.db"}, {moved})
            .status == 0);
  CHECK(Results(desk.folder / "moved.db").totals()[Class::abort] == 1);
  CHECK(!contains(desk.robust({"compare", "old.db", "moved.db", "--format", "json"}).out,
                  "\"change\": \"fixed\""));
  const std::string mended = desk.build("fragile.c", "old", {"-DMENDED"});
  desk.fuzz({"--baseline", "old.db", "--runs", "0", "-o", "mended.db"}, {mended});
  CHECK(contains(desk.robust({"compare", "old.db", "mended.db", "--format", "json"}).out,
                 "\"change\": \"fixed\""));
  desk.fuzz({"--runs", "10", "-o", "unaware.db"}, {mended});
  CHECK(!contains(desk.robust({"compare", "old.db", "unaware.db", "--format", "json"}).out,
                  "\"change\": \"fixed\""));
}

TEST_CASE("a resumed campaign keeps its corpus and its findings") {
  const Desk desk;
  const Words command{desk.build_ways_in()};
  const Words options{"--seeds", desk.seeds({{"bad", key}}), "--runs", "300", "-o", "night.db", "--resume"};
  const auto corpus = desk.fuzz(options, command).blobs("corpus/");
  const Results resumed = desk.fuzz(options, command);
  CHECK(!corpus.empty());
  CHECK(std::ranges::includes(resumed.blobs("corpus/"), corpus));
  CHECK(resumed.findings().size() == 1);
  CHECK(resumed.totals().cases() > 600);
}

TEST_CASE("a command that cannot be fuzzed says why") {
  const Desk desk;
  const auto refusal = [&desk](const Words& options, const Words& command) {
    const ToolOutput output = desk.attempt(options, command);
    CHECK(output.status == 2);
    return output.err;
  };
  write_file(desk.folder / "table", "a\n");
  const std::string table = desk.folder / "table";
  CHECK(contains(refusal({}, {"no-such-program"}), "no-such-program"));
  CHECK(contains(refusal({}, {"true"}), "never reads its input"));
  CHECK(contains(refusal({}, {"grep", "-f", table, "@@"}), "--read " + table));
  CHECK(contains(refusal({}, {"grep", "-f", "table", "@@"}), "--dir"));
  CHECK(contains(refusal({"--runs", "0"}, {"cat"}), "--seeds"));
  CHECK(contains(refusal({"--terminal"}, {"cat", "@@"}), "another way"));
  CHECK(
      contains(desk.attempt({"--runs", "5"}, {"sh", "-c", "cat >/dev/null; echo no licence >&2; exit 3"}).err,
               "fails alike on every input"));
}

TEST_CASE("a suite skips what is not installed, and ends with the share that failed") {
  const Desk desk;
  desk.build("fragile.c", "fragile", {"-g"});
  desk.seeds({{"a", "SEGV"}});
  fs::create_directory(desk.folder / "start");
  write_file(desk.folder / "start/patterns", "a\n");
  write_file(
      desk.folder / "suite.toml",
      "[fragile]\ncommand = './fragile @@'\nseeds = 'seeds'\noptions = []\n"
      "[grep]\ncommand = 'grep -f patterns @@'\ndir = 'start'\n[absent]\ncommand = 'no-such-program'\n");
  const ToolOutput output = desk.robust(
      {"fuzz", "suite.toml", "--runs", "3", "--hang-after", "1s", "--memory", "64M", "-o", "suite.db"});
  INFO(output.err);
  CHECK(contains(output.out, "1 of 2 tested (50.0%)"));
  CHECK(Results(desk.folder / "suite.db").targets().at(0).planned.missing == "not installed");
}

TEST_CASE("where namespaces are refused, the Landlock sandbox gives the same finding") {
  const Desk desk;
  const std::string refuse =
      testing::compile("sandbox/without_namespaces.c", desk.folder / "refuse", {"-lseccomp"});
  const ToolOutput output = run_tool(
      {refuse, testing::robust_program(), "fuzz", "--jobs", "1", "--runs", "100", "-o", "out.db", "--seeds",
       desk.seeds({{"bad", key + " and more"}}), "--file", "Settings", "--", desk.build_ways_in(), "named"},
      desk.folder.path());
  INFO(output.err);
  REQUIRE(output.status == 0);
  const Results results(desk.folder / "out.db");
  CHECK(results.run().system.sandbox == "landlock");
  CHECK(results.reproducer(results.findings().at(0).id).at("input") == key);
  CHECK(search_cell(results, "blocks") != "0");
}

TEST_CASE("robust stream takes the flags of the original program") {
  const Desk desk;
  const std::string plain = desk.robust({"stream", "1000", "-s", "7"}).out;
  CHECK(plain.size() == 1000);
  CHECK(desk.robust(
                {"stream", "-a", "-s", "107", "-m", "100", "-x", "-e", "\\t\\101\\x42", "-o", "kept", "1000"})
            .out == "7\n" + plain + "\tAB");
  CHECK(desk.robust({"stream", "-r", "kept", "-d", "0.000001"}).out == "7\n" + plain + "\tAB");
  CHECK(std::ranges::count(desk.robust({"stream", "-l", "-p", "12"}).out, '\n') == 12);
  CHECK(desk.robust({"stream", "-0", "-p", "-l", "1", "3"}).out == "\n\n\n");
  CHECK(desk.robust({"stream", "0"}).out.empty());
  CHECK(desk.robust({"stream", "-r", "kept", "-o", "kept"}).status == 2);
}
