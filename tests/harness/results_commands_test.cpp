// report, show, repro, compare and merge, as a user runs them.
#include <algorithm>
#include <nlohmann/json.hpp>

#include "reports/terminal_text.h"
#include "tests/reports/sample.h"
#include "tests/testing.h"

using namespace robust;
using Json = nlohmann::json;
using sample::Verdict;
using testing::contains;
using Name = const std::string&;
namespace fs = std::filesystem;

namespace {

struct Desk {
  Desk() { sample::write(folder / "r.db"); }

  ToolOutput run(const std::vector<std::string>& arguments) const {
    return testing::robust(arguments, folder.path());
  }
  std::string out(const std::vector<std::string>& arguments) const {
    const ToolOutput output = run(arguments);
    INFO(output.err);
    REQUIRE(output.status == 0);
    return output.out;
  }
  Json json(std::vector<std::string> arguments) const {
    arguments.insert(arguments.end(), {"--format", "json"});
    return Json::parse(out(arguments));
  }
  // The one line of a command that exits 2.
  std::string refusal(const std::vector<std::string>& arguments) const {
    const ToolOutput output = run(arguments);
    CHECK(output.status == 2);
    CHECK(std::ranges::count(output.err, '\n') == 1);
    return output.err;
  }
  // What the gate objects to.
  std::string gate(Name results, Name baseline, Name fail_on = "new") const {
    const ToolOutput output = run({"report", results, "--baseline", baseline, "--fail-on", fail_on});
    CHECK(output.status == (contains(output.err, "gate failed") ? 1 : 0));
    return output.err;
  }
  void write(Name name, const RunDescription& description, const std::vector<Batch>& batches,
             bool finished = true) const {
    Store store(folder / name, description, Store::Opening::overwrite);
    for (const Batch& batch : batches) store.add(batch);
    store.close(finished);
  }

  TemporaryFolder folder;
};

void spreads_to_closed(Name function, Name fd, Name buf, Verdict& verdict) {
  sample::peek_swallows_path_only(function, fd == "closed" ? "path_only" : fd, buf, verdict);
}

}  // namespace

TEST_CASE_METHOD(Desk, "JSON gives the system, counts, coverage, reasons, missing targets and findings") {
  sample::write(folder / "r.db", [](Name function, Name fd, Name buf, Verdict& verdict) {
    sample::peek_swallows_path_only(function, fd, buf, verdict);
    if (function == "prod" && fd == "pipe") verdict = {Expected::succeed, Class::not_run, "no pipes"};
  });
  const Json report = json({"report", "r.db"});
  CHECK(report["schema"] == 1);
  CHECK(report["system"]["libc"] == "libc 1");
  CHECK(report["totals"] ==
        Json::parse(R"({"cases": 33, "pass": 20, "catastrophic": 0, "restart": 0, "abort": 11,
                                            "silent": 2, "hindering": 0, "not_run": 3, "setup_failed": 0})"));
  CHECK(report["targets"].size() == 3);
  const Json& prod = report["targets"][2];
  CHECK(prod["header"] == "sample.h");
  CHECK(prod["clauses"] == Json::parse(R"({"exercised": ["bad_fd"], "unexercised": ["never"]})"));
  CHECK(prod["reasons"] == Json::parse(R"([{"class": "not_run", "reason": "no pipes", "cases": 3}])"));
  CHECK(report["missing"][0]["name"] == "gone");
  CHECK(report["findings"][0]["when"] == "fd is path_only");
  CHECK(report["findings"][0]["defect"] == true);
}

TEST_CASE_METHOD(Desk, "text, CSV, JUnit and TAP tell the same run") {
  const std::string text = out({"report", "r.db"});
  CHECK(contains(text, "1 defect:\n  " + sample::defect_id() + "  peek: silent when fd is path_only\n"));
  CHECK(contains(text, "Failure rate 38.9%"));
  CHECK(contains(text, "/lib/libc.so  build id libc 1"));
  const std::string cases = out({"report", "r.db", "--format", "csv", "--cases"});
  CHECK(cases.starts_with("target,case,expected,class,outcome\npeek,fd=open buf=small,succeed,pass,ok\n"));
  CHECK(std::ranges::count(cases, '\n') == sample::case_count + 1);
  CHECK(
      contains(out({"report", "r.db", "--format", "csv"}), "\npeek,sample.h,12,6,0,0,4,2,0,0,0,0.500000,\n"));
  CHECK(contains(out({"report", "r.db", "--format", "junit"}),
                 R"(name="sample.h" tests="4" failures="1" errors="0" skipped="1")"));
  CHECK(contains(out({"report", "r.db", "--format", "junit", "--baseline", "r.db"}),
                 R"(tests="5" failures="0")"));
  CHECK(out({"report", "r.db", "--format", "tap"})
            .starts_with("TAP version 13\n1..5\nok 1 - the run is complete\nok 2 - gone # SKIP not in this "
                         "library\nnot ok 3 - peek\n"));
  CHECK(contains(out({"show", "r.db", sample::defect_id()}), "example  fd=path_only buf=small"));
  CHECK(contains(out({"show", "r.db", "poke"}), "poke: abort when buf is null"));
}

TEST_CASE_METHOD(Desk, "a cause that functions share is shown once") {
  sample::write(folder / "r.db", [](Name, Name fd, Name buf, Verdict& verdict) {
    if (fd == "pipe" && buf != "null") verdict = {Expected::succeed, Class::hindering, "EIO", "one cause"};
  });
  const std::string text = out({"report", "r.db"});
  CHECK(contains(text, "1 defect:"));
  CHECK(contains(text, "also in poke, prod"));
}

TEST_CASE_METHOD(Desk, "text from targets stays text") {
  const std::string hostile = "=1+1,\"</script><b>&\x1b[2J\xc2\x9b\xff # SKIP\nok {data}";
  RunDescription description = sample::description(hostile);
  description.subject = hostile;
  Batch batch = sample::batch(2);
  batch.target = batch.parameters[1].values[0] = batch.outcomes[0] = hostile;
  for (Finding& finding : batch.findings)
    finding.target = finding.detail = finding.reproducer["case.c"] = hostile;
  write("r.db", description, {batch});
  for (const char* format : {"text", "html", "json", "csv", "junit", "tap", "accepted"}) {
    const std::string text = out({"report", "r.db", "--format", format});
    INFO(format);
    CHECK(text.find_first_of("\x1b\x9b\xff") == std::string::npos);
    CHECK_FALSE(contains(text, "\nok {data}\n"));
  }
  for (const char* format : {"html", "junit"})
    CHECK_FALSE(contains(out({"report", "r.db", "--format", format}), "<b>"));
  CHECK(contains(out({"report", "r.db", "--format", "tap"}), "\\# SKIP"));
  CHECK(contains(out({"report", "r.db", "--cases"}), "\n\"'=1+1,\"\"</script>"));
  CHECK(json({"report", "r.db"})["subject"].get<std::string>().starts_with("=1+1,\"</script><b>&\x1b"));
  CHECK(terminal_text("é漢😀\t\xc0\xaf\xed\xa0\x80") == "é漢😀\\x09\\xc0\\xaf\\xed\\xa0\\x80");
}

TEST_CASE_METHOD(Desk, "a report is written whole, and never over results") {
  out({"report", "r.db", "-o", "page.html"});
  const std::string page = read_file(folder / "page.html");
  CHECK(page.starts_with("<!doctype html>"));
  // fd against buf, row by row: two passes and an Abort, but for two Silent defects.
  CHECK(contains(page, R"("fd\nopen\nclosed\npath_only\npipe","buf\nsmall\nlarge\nnull","b2nb2nD2nb2n")"));
  CHECK(contains(refusal({"report", "page.html", "-o", "page.html"}), "page.html is not a results file"));
  CHECK(read_file(folder / "page.html") == page);
  CHECK(contains(refusal({"report", "r.db", "-o", "r.db"}), "r.db is a results file"));
  CHECK(contains(refusal({"report", "r.db", "-o", "/dev/full"}), "No space left on device"));
  CHECK(contains(refusal({"report"}), "no results under robust-results/"));
  CHECK(contains(refusal({"show", "r.db", "zzz"}), "has no finding \"zzz\""));
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 2);
}

TEST_CASE_METHOD(Desk, "a reproducer can be run, and stays in its folder") {
  out({"repro", "r.db", sample::defect_id(), "-o", "out"});
  CHECK(run_tool({folder / "out/run.sh"}).status == 1);
  write_file(folder / "out/case.c", "edited");
  CHECK(contains(refusal({"repro", "r.db", sample::defect_id(), "-o", "out"}), "case.c exists"));
  fs::create_directory_symlink(folder.path(), folder / "out/link");
  for (const std::string& name :
       std::vector<std::string>{"../canary", "a/../../canary", folder / "canary", "link/canary"}) {
    Batch batch = sample::batch(2);
    batch.findings[0].reproducer[name] = "escaped";
    write("r.db", sample::description(), {batch});
    CHECK(contains(refusal({"repro", "r.db", sample::defect_id(), "-o", "out", "--overwrite"}),
                   "would lie outside"));
    CHECK_FALSE(fs::exists(folder / "canary"));
  }
  CHECK(read_file(folder / "out/case.c") == "edited");
}

TEST_CASE_METHOD(Desk, "compare shows exactly what was fixed, regressed and changed") {
  CHECK(json({"compare", "r.db", "r.db"})["changes"].empty());
  sample::write(folder / "mended.db", sample::no_fault, sample::description("libc 2"));
  const Json changes = json({"compare", "r.db", "mended.db"})["changes"];
  REQUIRE(changes.size() == 1);
  CHECK(changes[0]["target"] == "peek");
  CHECK(changes[0]["change"] == "fixed");
  CHECK(changes[0]["cases"] == 2);
  CHECK(changes[0]["when"] == "fd is path_only");
  CHECK(contains(out({"compare", "mended.db", "r.db"}), "1 defect regressed"));
  CHECK(run({"compare", "r.db", "mended.db", "--fail-on", "new"}).status == 0);
  CHECK(run({"compare", "mended.db", "r.db", "--fail-on", "new"}).status == 1);

  RunDescription elsewhere = sample::description("libc 2");
  elsewhere.system.kernel = "6.12";
  sample::write(
      folder / "worse.db",
      [](Name function, Name fd, Name buf, Verdict& verdict) {
        sample::peek_swallows_path_only(function, fd, buf, verdict);
        if (verdict.graded == Class::silent) verdict.graded = Class::restart;
      },
      elsewhere);
  const Json worse = json({"compare", "r.db", "worse.db"});
  CHECK(worse["changes"][0]["change"] == "changed");
  CHECK(worse["caveats"] == Json{"the kernel differs: 6.1.0 in libc 1, 6.12 in libc 2"});
}

TEST_CASE_METHOD(Desk, "an undefined case that differs is a change only between different systems") {
  const auto survives = [](Name function, Name fd, Name buf, Verdict& verdict) {
    sample::peek_swallows_path_only(function, fd, buf, verdict);
    if (function == "prod" && fd == "pipe" && buf == "null") verdict.graded = Class::pass;
  };
  sample::write(folder / "repeat.db", survives);
  sample::write(folder / "other.db", survives, sample::description("libc 2"));
  const Json repeat = json({"compare", "r.db", "repeat.db"});
  CHECK(repeat["changes"].empty());
  CHECK(repeat["unrepeatable"] == 1);
  CHECK(json({"compare", "r.db", "other.db"})["changes"][0]["defect"] == false);
}

TEST_CASE_METHOD(Desk, "tallies are over shared cases, and a case that is not run is not fixed") {
  write("part.db", sample::description(), {sample::batch(0), sample::batch(4)});
  const Json comparison = json({"compare", "r.db", "part.db"});
  CHECK(comparison["changes"].empty());
  CHECK(comparison["runs"][0]["shared"]["cases"] == 6);
  CHECK(contains(gate("part.db", "r.db"), "no longer run: 30 cases of peek, poke, prod"));
  CHECK(contains(gate("r.db", "part.db"), "new defect " + sample::defect_id()));
}

TEST_CASE_METHOD(Desk, "a system that alone succeeds is outvoted, unless a contract decides") {
  for (const std::string name : {"a", "b", "c"}) {
    sample::write(
        folder / name,
        [&](Name function, Name fd, Name buf, Verdict& verdict) {
          if (name == "b") sample::peek_swallows_path_only(function, fd, buf, verdict);
          if (fd != "pipe" || buf == "null") return;
          const bool succeeds = (name == "b" && function != "peek") || (name == "c" && function == "prod");
          verdict = {Expected::either, Class::pass, succeeds ? "ok" : "ESPIPE"};
        },
        sample::description(name));
  }
  const Json suspected = json({"compare", "a", "b", "c"})["suspected"];
  REQUIRE(suspected.size() == 1);
  CHECK(suspected[0]["target"] == "poke");
  CHECK(suspected[0]["system"] == "b");
  CHECK(suspected[0]["when"] == "fd is pipe");
  CHECK(json({"compare", "a", "b"})["suspected"].empty());
  CHECK(contains(out({"compare", "a", "b", "c", "--format", "html"}), "poke on b when fd is pipe"));
}

TEST_CASE_METHOD(Desk, "a fuzzer's finding is fixed only if its input was replayed and passed") {
  const RunDescription fuzz{"fuzz", "tool"};
  const auto crash = [](Name site) {
    return Finding{.id = finding_id("tool", Class::abort, site),
                   .target = "tool",
                   .graded = Class::abort,
                   .defect = true,
                   .cases = 1};
  };
  const auto replay = [&](const GradedCase& graded, const std::vector<Finding>& findings) {
    return Batch{1,       "tool",  std::string(replay_form), {{"finding", {crash("old").id}}}, {0}, {graded},
                 {"any"}, findings};
  };
  const Batch passes{.target = "tool", .unlisted = {{500}}};
  write("old.db", fuzz, {{.target = "tool", .findings = {crash("old")}, .unlisted = {{9, 0, 0, 1}}}});
  write("unlucky.db", fuzz, {passes});
  write("mended.db", fuzz, {passes, replay({}, {})});
  write("moved.db", fuzz, {passes, replay({Expected::succeed, Class::abort, 0, 0}, {crash("moved")})});
  CHECK(json({"compare", "old.db", "unlucky.db"})["changes"].empty());
  CHECK(contains(gate("unlucky.db", "old.db"), "no longer run"));
  CHECK(json({"compare", "old.db", "mended.db"})["changes"][0]["change"] == "fixed");
  CHECK(json({"compare", "old.db", "moved.db"})["changes"].empty());
  CHECK(gate("moved.db", "old.db").empty());
  CHECK(contains(gate("old.db", "unlucky.db"), crash("old").id));
  CHECK(contains(refusal({"compare", "r.db", "old.db"}), "from `fuzz`"));
}

TEST_CASE_METHOD(Desk, "gates catch new and spreading defects, and never pass for lack of testing") {
  sample::write(folder / "clean.db", sample::no_fault);
  sample::write(folder / "spread.db", spreads_to_closed);
  write("empty.db", sample::description(), {});
  write("cut.db", sample::description(), {sample::batch(0)}, false);
  out({"report", "r.db", "--format", "accepted", "-o", "accepted.txt"});
  write_file(folder / "none.txt", "");
  for (const char* baseline : {"r.db", "accepted.txt"}) {
    CHECK(gate("r.db", baseline).empty());
    CHECK(gate("clean.db", baseline).empty());
    CHECK(contains(gate("spread.db", baseline), sample::defect_id()));
    CHECK(contains(gate("cut.db", baseline), "baseline"));
  }
  CHECK(contains(gate("r.db", "none.txt"), "new defect"));
  CHECK(contains(gate("empty.db", "none.txt"), "no case was run"));
  CHECK(contains(gate("cut.db", "none.txt", "restart"), "unfinished"));
  CHECK(run({"report", "r.db", "--fail-on", "defect"}).status == 1);
  CHECK(run({"report", "clean.db", "--fail-on", "defect,silent"}).status == 0);
  CHECK(run({"report", "clean.db", "--fail-on", "abort"}).status == 1);
  CHECK(contains(refusal({"report", "r.db", "--fail-on", "new"}), "needs a --baseline"));
  CHECK(contains(refusal({"report", "r.db", "--fail-on", "crash"}), "\"crash\" is not one of"));
}

TEST_CASE_METHOD(Desk, "a list of accepted findings is read as editors save it, and its mistakes are named") {
  const std::string accept = "accept " + sample::defect_id();
  write_file(folder / "list", "\xef\xbb\xbf" + accept + "\t2 # r\xe9vu\r\n\r\n  tested 36");
  CHECK(gate("r.db", "list").empty());
  const auto mistake = [&](Name content) {
    write_file(folder / "list", content);
    return refusal({"report", "r.db", "--baseline", "list"});
  };
  CHECK(contains(mistake("\n\nacept 123"), "list:3: expected"));
  CHECK(contains(mistake("accept 123"), "not the whole id"));
  CHECK(contains(mistake("tested 1,000"), "digits only"));
  CHECK(contains(mistake(accept + "\n" + accept + " 1"), "list:2:"));
  CHECK(contains(mistake("# old line ends\rtested 99"), "carriage return"));
  CHECK(contains(mistake(std::string("\xff\xfe#\0", 4)), "save it as UTF-8"));
}

TEST_CASE_METHOD(Desk, "merged shards equal one run, and only whole plans are merged") {
  RunDescription part = sample::description();
  for (const std::uint64_t index : {1U, 2U, 3U}) {
    part.shard = {index, 3};
    sample::write(folder / std::to_string(index), sample::peek_swallows_path_only, part);
  }
  out({"merge", "3", "1", "2", "-o", "all.db"});
  CHECK(json({"report", "all.db"}) == json({"report", "r.db"}));
  CHECK(out({"report", "all.db", "--cases"}) == out({"report", "r.db", "--cases"}));

  CHECK(contains(refusal({"merge", "1", "2", "3", "-o", "all.db"}), "all.db exists"));
  CHECK(contains(refusal({"merge", "2", "-o", "x"}), "missing shards: 1/3, 3/3"));
  CHECK(contains(refusal({"merge", "1", "2", "2", "-o", "x"}), "both shard 2/3"));
  CHECK(contains(refusal({"merge", "1", "r.db", "-o", "x"}), "the number of shards"));
  write("3", part, {}, false);
  CHECK(contains(refusal({"merge", "1", "2", "3", "-o", "x"}), "unfinished shards: 3"));
  part.settings["--strength"] = "3";
  write("3", part, {});
  CHECK(contains(refusal({"merge", "1", "2", "3", "-o", "x"}),
                 "different plans: --strength was 2 and is now 3"));
  CHECK_FALSE(fs::exists(folder / "x"));
  CHECK(contains(out({"merge", "1", "2", "--partial", "-o", "x"}), "(unfinished)"));
}
