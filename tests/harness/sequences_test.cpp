// The machines of `robust run`, end to end.
#include <fmt/format.h>

#include <map>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/testing.h"

namespace robust {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::contains;
using Words = std::vector<std::string>;
using Defects = std::map<std::string, std::string>;  // By id.

class Workplace {
 public:
  fs::path operator/(const std::string& name) const { return folder_.path() / name; }

  std::string robust(const Words& words) const {
    const ToolOutput output = testing::robust(words, folder_.path());
    INFO(output.err);
    REQUIRE(output.status == 0);
    return output.out;
  }

  Defects run(const std::string& results, Words words) const {
    words.insert(words.begin(), {"run", "-o", results});
    robust(words);
    return defects_in(results);
  }

  Defects defects_in(const std::string& results) const {
    const json report = json::parse(robust({"report", results, "--format", "json"}));
    Defects defects;
    for (const json& finding : report["findings"]) {
      if (!finding["defect"]) continue;
      defects[finding["id"]] =
          fmt::format("{} {}: {}", finding["target"].get<std::string>(), finding["class"].get<std::string>(),
                      finding["when"].get<std::string>());
    }
    return defects;
  }

  std::string cases(const std::string& results) const {
    return robust({"report", results, "--format", "csv", "--cases"});
  }

  int reproduce(const std::string& results, const std::string& id, Words words = {}) const {
    if (!fs::exists(*this / id)) robust({"repro", results, id, "-o", id});
    words.insert(words.begin(), *this / id / "run.sh");
    return run_tool(words).status;
  }

 private:
  TemporaryFolder folder_;
};

std::set<std::string> descriptions(const Defects& defects) {
  std::set<std::string> all;
  for (const auto& [id, description] : defects) all.insert(description);
  return all;
}

std::string pile_suite() { return testing::checkout() / "tests/harness/pile.toml"; }

TEST_CASE("each planted fault of a sequence is one finding, with a lasting id and a reproducer") {
  const Workplace place;
  const Words flags{"-shared", "-fPIC", "-w", "-ldl"};
  const std::string faulty = testing::compile("harness/forgetful.c", place / "faulty.so", flags);
  const std::string mended =
      testing::compile("harness/forgetful.c", place / "mended.so", {"-shared", "-fPIC", "-w", "-DMENDED"});
  const std::string machines = "machine.directory,machine.semaphore,machine.descriptor,machine.stream";
  const Defects real = place.run("mended", {"posix", "--only", machines, "--preload", mended});
  const auto planted_with = [&](const std::string& seed) {
    Defects defects = place.run(seed, {"posix", "--only", machines, "--preload", faulty, "--seed", seed});
    std::erase_if(defects, [&](const auto& defect) { return real.contains(defect.first); });
    return defects;
  };
  const Defects planted = planted_with("1");
  CHECK(descriptions(planted) ==
        std::set<std::string>{
            "machine.descriptor abort: truncate_2 follows open_b, dup_b, close_a, dup_b",
            "machine.directory silent: read follows opendir, read, read, read, tell, seek, rewind, read",
            "machine.semaphore restart: wait follows init_0, timedwait, post, post",
            "machine.stream hindering: unget follows open_r, getpos, setpos"});
  for (const auto& [id, description] : planted) {
    CAPTURE(description);
    CHECK(place.reproduce("1", id) == 1);
    CHECK(place.reproduce("1", id, {mended}) == 0);
  }
  const Defects again = planted_with("2");
  for (const auto& [id, description] : planted) CHECK(again.contains(id));
}

TEST_CASE("a suite's own machine, and the one derived from its handles, find what its single calls miss") {
  const Workplace place;
  const Defects defects = place.run("all", {pile_suite()});
  CHECK(descriptions(defects) ==
        std::set<std::string>{"machine.by_hand silent: pop follows push, push, push",
                              "machine.pile abort: pile_push follows empty, pile_push, pile_clear"});
  for (const auto& [id, description] : defects) {
    CAPTURE(description);
    CHECK(place.reproduce("all", id) == 1);
    if (!contains(description, "by_hand")) continue;
    const std::string program = read_file(place / id / "repro.c");
    CHECK(contains(program, "  pile_push_(pile, 99);  // push\n"));
    CHECK(contains(program, "result == 'a'"));
  }
  CHECK(contains(place.robust({"list", pile_suite(), "--results", "all"}), "4 of 4"));
}

TEST_CASE("a comparison of machines alone counts them, and gives no failure rate") {
  const Workplace place;
  place.run("one", {pile_suite(), "--only", "machine.*"});
  const std::string text = place.robust({"compare", "one", "one"});
  CHECK(contains(text, " cases of 2 machines that they share"));
  CHECK(!contains(text, "failure rate"));
}

TEST_CASE("findings of one telling history are shown once, and each can still be had") {
  const Workplace place;
  const Defects defects = place.run("all", {testing::checkout() / "tests/harness/latch.toml"});
  CHECK(descriptions(defects) ==
        std::set<std::string>{"machine.latch silent: look follows arm, load, cock",
                              "machine.latch abort: fire follows arm, load, cock",
                              "machine.latch silent: look follows arm, oil, load_oiled, cock",
                              "machine.latch silent: look follows oil, drop"});
  const std::string text = place.robust({"report", "all"});
  CHECK(contains(text, "2 defects:"));
  for (const auto& [id, description] : defects) CHECK(contains(text, id));
}

TEST_CASE("a plan with more sequences than a batch can number has its last ones run too") {
  const Workplace place;
  write_file(place / "many.toml", R"toml(header = "stdlib.h"
[machine.many]
cover.states = []
step."s{n}" = { each = [{n=0}, {n=1}, {n=2}, {n=3}, {n=4}, {n=5}, {n=6}, {n=7}], call = "abs(0)" }
step.wrong = { call = "abs(1)", ensures.zero = "result == 0" })toml");
  std::string plan = "cases = [\n";
  for (unsigned number = 0; number < 1U << 16; ++number)
    plan += fmt::format("'machine.many steps=s{}',\n", fmt::join(fmt::format("{:o}", number), "+s"));
  write_file(place / "plan", plan + "'machine.many steps=wrong']\n");
  CHECK(descriptions(place.run("all", {"many.toml", "--plan", "plan"})) ==
        std::set<std::string>{"machine.many silent: wrong comes first"});
}

TEST_CASE("sequences are the same cases in shards, in forks and from a plan") {
  const Workplace place;
  const Words common{pile_suite(), "--only", "machine.*"};
  const auto run = [&](const std::string& results, Words words) {
    words.insert(words.begin(), common.begin(), common.end());
    return place.run(results, words);
  };
  const Defects whole = run("whole", {});
  CHECK(run("forked", {"--isolation", "fork"}) == whole);
  CHECK(place.cases("forked") == place.cases("whole"));
  run("first", {"--shard", "1/2"});
  run("second", {"--shard", "2/2"});
  place.robust({"merge", "first", "second", "-o", "merged"});
  CHECK(place.cases("merged") == place.cases("whole"));
  CHECK(run("more", {"--random", "3", "--baseline", "whole", "--fail-on", "catastrophic"}) == whole);
  CHECK(place.cases("more").size() > place.cases("whole").size());
  place.robust({"reduce", "whole", "-o", "plan"});
  CHECK(run("replayed", {"--plan", "plan"}) == whole);
  CHECK(place.cases("replayed").size() * 10 < place.cases("whole").size());
}

}  // namespace
}  // namespace robust
