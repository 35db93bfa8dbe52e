// `robust run`, end to end.
#include <fmt/format.h>

#include <nlohmann/json.hpp>
#include <set>
#include <sstream>

#include "tests/testing.h"

namespace robust {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::contains;
using Words = std::vector<std::string>;

class Bench {
 public:
  const fs::path& folder() const { return folder_.path(); }
  ToolOutput robust(const Words& words) const { return testing::robust(words, folder()); }

  json run(const std::string& results, Words words) const {
    words.insert(words.begin(), {"run", "-o", results});
    const ToolOutput ran = robust(words);
    INFO(ran.err);
    REQUIRE(ran.status == 0);
    return json::parse(robust({"report", results, "--format", "json"}).out);
  }

  std::string cases(const std::string& results) const {
    return robust({"report", results, "--format", "csv", "--cases"}).out;
  }

  fs::path library(const std::string& source, const std::string& name, Words flags = {}) const {
    flags.insert(flags.end(), {"-shared", "-fPIC", "-fno-builtin", "-w"});
    return testing::compile("harness/" + source, folder() / name, flags);
  }

 private:
  TemporaryFolder folder_;
};

// The rows of `report --cases` for defined cases, without their outcomes.
Words defined_classes(const std::string& listing) {
  Words rows;
  std::istringstream lines(listing);
  for (std::string line; std::getline(lines, line);) {
    if (!contains(line, ",undefined,")) rows.push_back(line.substr(0, line.rfind(',')));
  }
  return rows;
}

TEST_CASE("each planted fault is a defect of its class, and its reproducer tells whether it is there") {
  const Bench bench;
  const fs::path faulty = bench.library("planted_faults.c", "a faulty one's.so");
  const fs::path mended = bench.library("planted_faults.c", "mended.so", {"-DMENDED"});
  const Words common{"posix",     "--only",      "strlen,strnlen,close,dup,memset", "--timeout", "300ms",
                     "--fail-on", "catastrophic"};
  const auto defects_with = [&](const std::string& results, const fs::path& library) {
    Words words = common;
    words.insert(words.end(), {"--preload", library});
    const json report = bench.run(results, words);
    CHECK(report["system"]["loaded"][0]["path"] == library.string());
    std::map<std::string, std::string> defects;
    for (const json& finding : report["findings"]) {
      if (finding["defect"])
        defects[fmt::format("{} {}", finding["target"].get<std::string>(),
                            finding["class"].get<std::string>())] = finding["id"];
    }
    return defects;
  };
  CHECK(defects_with("mended", mended).empty());
  Words found;
  for (const auto& [fault, id] : defects_with("faulty", faulty)) {
    CAPTURE(fault);
    found.push_back(fault);
    REQUIRE(bench.robust({"repro", "faulty", id, "-o", id}).status == 0);
    CHECK(run_tool({bench.folder() / id / "run.sh"}).status == 1);
    CHECK(run_tool({bench.folder() / id / "run.sh", mended}).status == 0);
    CHECK(run_tool({bench.folder() / id / "run.sh", bench.folder() / "absent.so"}).status == 125);
  }
  CHECK(found == Words{"close silent", "dup hindering", "memset silent", "strlen abort", "strnlen restart"});
}

TEST_CASE("a derived case finds a limit that is off by one, and the search what no case was planned for") {
  const Bench bench;
  const fs::path suite = testing::checkout() / "tests/harness/off_by_one.toml";
  const auto defects_of = [&](const std::string& results, const std::string& library, Words words) {
    words.insert(words.begin(), {suite, "--ldflags", bench.folder() / library});
    std::map<std::string, json> defects;
    const json report = bench.run(results, words);
    for (const json& finding : report["findings"]) {
      if (finding["defect"]) defects[finding["target"]] = finding;
    }
    return defects;
  };
  bench.library("off_by_one.c", "libfaulty.so");
  CHECK(defects_of("plain", "libfaulty.so", {"--no-derived", "--strength", "all"}).empty());

  auto defects = defects_of("found", "libfaulty.so", {});
  REQUIRE(defects.size() == 1);
  CHECK(defects["reserve"]["example"] == "count=int(70002)");
  // A busy machine gets less far in the time, and each resumed search goes on where the last stopped.
  for (int round = 0; round < 100 && defects.size() == 1; ++round)
    defects = defects_of("found", "libfaulty.so", {"--for", "300ms", "--resume"});
  REQUIRE(defects.contains("is_right"));
  for (const auto& [target, finding] : defects) {
    REQUIRE(bench.robust({"repro", "found", finding["id"], "-o", target}).status == 0);
    CHECK(run_tool({bench.folder() / target / "run.sh"}).status == 1);
  }

  // With no search of its own, a later run still tries what the search found, and so a gate can pass.
  CHECK(defects_of("again", "libfaulty.so", {"--baseline", "found", "--fail-on", "new"}).size() == 2);
  bench.library("off_by_one.c", "libfaulty.so", {"-DMENDED"});
  CHECK(defects_of("mended", "libfaulty.so", {"--baseline", "found", "--fail-on", "new"}).empty());
  CHECK(contains(bench.robust({"compare", "found", "mended"}).out, "is_right"));
}

TEST_CASE("a lawful value that a search may make, or a newer kernel's flag, is no defect") {
  const Bench bench;
  write_file(bench.folder() / "plan.toml", R"toml(cases = [
    "wctype locale=c name=text(alpha)",
    "wctrans locale=c name=text(toupper)",
    "wctrans locale=utf8 name=text(totitle)",
    "pidfd_open pid=own flags=nonblocking supply=plenty",
    "pidfd_open pid=own flags=thread supply=plenty",
    "fseek stream=growing_pending offset=int(997797305) whence=end",
  ])toml");
  const json report = bench.run("r", {"posix", "--only", "wctype,wctrans,pidfd_open,fseek", "--plan",
                                      "plan.toml", "--timeout", "100ms"});
  CHECK(report["findings"].empty());
  CHECK(report["totals"]["pass"] >= 5);  // The seek zeroes a gigabyte, and need not be waited for.
}

TEST_CASE("a failure that rests on a guess is suspected, and a suite has its own code, set-up and skips") {
  const Bench bench;
  write_file(bench.folder() / "guesses.toml", R"toml(header = "string.h"
    defines = ["THREE=3"]
    setup = ["prepared = THREE"]
    skip = ["*/skipped"]
    code.prepared = "int prepared;"
    ["strlen/skipped"]
    signature = "size_t (string s)"
    ["strlen/clause"]
    signature = "size_t (string s)"
    undefined.null = { when = "s.null", guess = true }
    undefined.wild = "!s.null && !s.terminated"
    ensures.prepared = "prepared == 3"
    ensures.short = { that = "result < 100", guess = true }
    [strdup]
    signature = "char * (string s)"
    creates = "result"
    guessed = ["s", "creates"]
  )toml");
  const json report = bench.run("r", {"guesses.toml", "--fail-on", "defect"});
  std::set<std::string> excuses;
  for (const json& finding : report["findings"]) {
    CHECK(finding["suspected"] == (finding["excuse"] != "undefined"));
    excuses.insert(finding["excuse"].get<std::string>());
  }
  CHECK(excuses == std::set<std::string>{"undefined", "it rests on a guess: undefined.null",
                                         "it rests on a guess: ensures.short",
                                         "it rests on a guess: the type of s"});
  CHECK(contains(bench.robust({"report", "r"}).out, "suspected, resting on a guess"));
}

TEST_CASE("a cause clause shows failures of different classes as one defect, and leaves the others apart") {
  const Bench bench;
  write_file(bench.folder() / "causes.toml", R"toml(header = "stdlib.h"
    [div]
    signature = "div_t (boolean a, int b)"
    only.b = ["zero", "one", "two"]
    call = "a && b == 0 ? (abort(), div(1, 1)) : div(a, b + (b == 0))"
    ensures.false_claim = "b == 2"
    cause.by_zero = "b == 0"
  )toml");
  const json report = bench.run("r", {"causes.toml"});
  std::multiset<std::string> causes;
  for (const json& finding : report["findings"]) causes.insert(finding.value("cause", ""));
  CHECK(causes == std::multiset<std::string>{"", "div.by_zero", "div.by_zero"});
  CHECK(contains(bench.robust({"report", "r"}).out, "2 defects"));
}

TEST_CASE("no case sees what an earlier one left, on any rung") {
  const Bench bench;
  bench.library("leaky.c", "libleaky.so", {"-lm"});
  fs::copy(testing::checkout() / "tests/harness/leaky.h", bench.folder());
  std::string ways;
  for (int way = 0; way <= 19; ++way) ways += fmt::format("values.way_{0} = {0}\n", way);
  // Each way is followed by calls that look, closely or not, and by the same way again.
  write_file(bench.folder() / "leaky.toml", R"toml(header = "leaky.h"
    libraries = ["./libleaky.so"]
    [leak]
    signature = "int (way way, boolean closely, boolean again)"
    call = "leak(way, closely)"
    ensures.fresh = "result == 0"
    [type.way]
    c = "int"
  )toml" + ways);
  for (const char* isolation : {"auto", "fork"}) {
    const json report = bench.run(isolation, {"leaky.toml", "--isolation", isolation});
    INFO(bench.robust({"report", isolation}).out);
    CHECK(report["totals"]["pass"] == 80);
  }
}

TEST_CASE("the fast rungs give the verdicts of a fork, with any number of jobs") {
  const Bench bench;
  const std::string functions =
      "str[c-l]*,mem*,wcsto*,f[gp]ut*,fgets,snprintf,sscanf,read,write,open,mkdir,poll,accept,pow,malloc,"
      "realloc,mmap,setsid,nice,sig*set,sigaction,sem_*wait,pthread_mutex_*lock,mktime,regcomp,mbrtowc,exit";
  const Words sample{"posix", "--strength", "1", "--random", "3", "--only", functions};
  Words forked = sample;
  forked.insert(forked.end(), {"--isolation", "fork", "--jobs", "3"});
  const json fast = bench.run("fast", sample);
  bench.run("forked", forked);
  CHECK(fast["totals"]["cases"] > 3000);
  CHECK(contains(bench.cases("fast"), "=random_3"));
  const Words ours = defined_classes(bench.cases("fast"));
  const Words theirs = defined_classes(bench.cases("forked"));
  REQUIRE(ours.size() == theirs.size());
  for (size_t i = 0; i < ours.size(); ++i) REQUIRE(ours[i] == theirs[i]);
}

TEST_CASE("a parameter that a contract narrows takes no random values") {
  const Bench bench;
  write_file(bench.folder() / "narrow.toml", R"toml(header = "stdlib.h"
    [div]
    signature = "div_t (int whole, int part)"
    without.part = ["zero", "minus_one"]
  )toml");
  bench.run("results", {"narrow.toml", "--random", "2"});
  CHECK(contains(bench.cases("results"), "whole=random_2"));
  CHECK(!contains(bench.cases("results"), "part=random"));
}

TEST_CASE("what a system lacks is missing or not run, and a value that is not as declared fails its set-up") {
  const Bench bench;
  write_file(bench.folder() / "lacking.toml", R"toml(header = "stdlib.h"
    [no_such_function]
    signature = "int (int n)"
    [getloadavg]
    signature = "int (boolean n)"
    call = "(errno = ENOSYS, -1)"
    reports = "errno"
    [abs]
    signature = "int (odd n)"
    ensures.exact = "result * 18446744073709551615U * 18446744073709551615U > 0 && -1 < sizeof(n)"
    [type.odd]
    c = "int"
    facts.positive = "self > 0"
    values.one     = { make = "1", facts = ["positive"] }
    values.untrue  = { make = "-1", facts = ["positive"] }
    values.unknown = "NO_SUCH_CONSTANT"
    values.crashes = "*(volatile int *)0"
  )toml");
  const json report = bench.run("results", {"lacking.toml"});
  CHECK(report["missing"][0]["name"] == "no_such_function");
  const std::string cases = bench.cases("results");
  INFO(cases);
  CHECK(contains(cases, "getloadavg,n=no,succeed,not_run,it needs a function that the system lacks"));
  CHECK(contains(cases, "abs,n=one,succeed,pass,ok"));
  CHECK(contains(cases, "setup_failed,\"odd.untrue has positive = 0, not 1"));
  CHECK(contains(cases, "setup_failed,odd.crashes died of SIGSEGV"));
  CHECK(contains(cases, "not_run,odd.unknown does not compile: 'NO_SUCH_CONSTANT' undeclared"));
}

TEST_CASE("a run that is killed and resumed equals an unbroken one") {
  const Bench bench;
  const Words plan{"posix", "--only", "strn*,memc*,mkdir*", "--jobs", "1"};
  bench.run("whole", plan);
  // The debug log has a line for each batch, so the shell can kill the run in its midst.
  const std::string killed =
      R"sh(mkfifo log; SPDLOG_LEVEL=debug "$@" 2>log & exec 3<log; grep -m4 -q ' cases, ' <&3; kill -KILL $!; wait $!)sh";
  Words command{"sh", "-c", killed, "sh", testing::robust_program(), "run", "-o", "broken"};
  command.insert(command.end(), plan.begin(), plan.end());
  REQUIRE(run_tool(command, bench.folder()).status == 128 + 9);
  CHECK(bench.robust({"report", "broken"}).status == 0);
  Words resumed = plan;
  resumed.emplace_back("--resume");
  bench.run("broken", resumed);
  CHECK((bench.cases("broken") == bench.cases("whole")));
}

TEST_CASE("bad input to run gets one clear line and status 2, and leaves no results") {
  const Bench bench;
  write_file(bench.folder() / "text.so", "no library");
  const std::vector<std::pair<Words, std::string>> mistakes{
      {{"posx"}, R"(unknown suite "posx" (did you mean "posix"?))"},
      {{"absent.toml"}, "cannot read absent.toml"},
      {{"posix", "--only", "strlenn"}, R"(unknown function "strlenn" (did you mean "strlen"?))"},
      {{"posix", "--os-profile", "linx"}, R"(unknown profile "linx" (did you mean "linux"?))"},
      {{"posix", "--onyl", "abs"}, "unknown option \"--onyl\""},
      {{"posix", "--strength", "0"}, "--strength"},
      {{"posix", "--only", "abs", "--cc", "no-such-cc"}, "the C compiler \"no-such-cc\" is missing"},
      {{"posix", "--only", "abs", "--cflags", "-fno-such-flag"}, "-fno-such-flag"},
      {{"posix", "--only", "abs", "--preload", "absent.so"}, "cannot read absent.so"},
      {{"posix", "--only", "abs", "--preload", "text.so"}, "text.so is not a shared library"},
  };
  for (auto [words, message] : mistakes) {
    words.insert(words.begin(), "run");
    const ToolOutput refused = bench.robust(words);
    INFO(refused.err);
    CHECK(refused.status == 2);
    CHECK(contains(refused.err.substr(refused.err.rfind("robust: ")), message));
  }
  CHECK(!fs::exists(bench.folder() / "robust-results"));
}

}  // namespace
}  // namespace robust
