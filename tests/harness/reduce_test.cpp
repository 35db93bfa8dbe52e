// `run --strength`, `reduce` and `run --plan`, end to end.
#include <fmt/core.h>

#include <algorithm>
#include <nlohmann/json.hpp>
#include <set>

#include "tests/testing.h"

namespace robust {
namespace {

using nlohmann::json;
using testing::contains;
using Words = std::vector<std::string>;

class Mixer {
 public:
  Mixer() {
    testing::compile("harness/mixer.c", folder_ / "libmixer.so", {"-shared", "-fPIC"});
    write("mixer.h", "int mix(int, int, int, int, int);\n");
    write_suite("");
  }

  void write(const std::string& name, const std::string& text) const { write_file(folder_ / name, text); }
  std::string read(const std::string& name) const { return read_file(folder_ / name); }
  ToolOutput robust(const Words& words) const { return testing::robust(words, folder_.path()); }

  void write_suite(const std::string& more) const {
    std::string levels = "values.below = '-1'\n";
    for (int level = 0; level < 24; ++level) levels += fmt::format("values.at_{0} = '{0}'\n", level);
    write("mixer.toml", fmt::format(R"toml(header = "mixer.h"
libraries = ["{}"]
[type.level]
c = "int"
ordinary = ["at_1", "at_2", "at_3"]
{}[mix]
signature = "int (level a, level b, level c, level d, level e)"
reports = "errno"
undefined.negative = "c < 0 || d < 0 || e < 0"
shall_fail.first = {{ when = "a < 0", error = ["EDOM"] }}
shall_fail.second = {{ when = "b < 0 && a >= 0", error = ["EDOM"] }}
ensures.sum = "result == a + b + c + d + e"
{})toml",
                                    (folder_ / "libmixer.so").string(), levels, more));
  }

  ToolOutput run(const std::string& results, Words words = {}) const {
    words.insert(words.begin(), {"run", "mixer.toml", "--jobs", "1", "--overwrite", "-o", results});
    return robust(words);
  }

  json report(const std::string& results, const Words& words) const {
    const ToolOutput ran = run(results, words);
    INFO(ran.err);
    REQUIRE(ran.status == 0);
    return json::parse(robust({"report", results, "--format", "json"}).out);
  }

 private:
  TemporaryFolder folder_;
};

std::set<json> ids_in(const json& report) {
  std::set<json> ids;
  for (const json& finding : report["findings"]) ids.insert(finding["id"]);
  return ids;
}

TEST_CASE("a fault that needs three particular values is missed by default, and found at strength 3") {
  const Mixer mixer;
  mixer.write_suite("undefined.known = 'c == 23 && d == 23'");
  CHECK(mixer.report("pairs.db", {"--env", "FAULT=triple"})["findings"].empty());
  const json triples = mixer.report("triples.db", {"--env", "FAULT=triple", "--strength", "3"});
  REQUIRE(triples["findings"].size() == 1);
  CHECK(triples["findings"][0]["when"] == "a is at_7 and c is at_19 and e is at_12");
  CHECK(triples["totals"]["cases"] < 10 * 25 * 25 * 25 * 9 / 10);
}

TEST_CASE(
    "a reduced plan keeps the findings, catches a new fault, and hides nothing that it no longer runs") {
  const Mixer mixer;
  const json whole = mixer.report("whole.db", {});
  REQUIRE(whole["findings"].size() == 1);
  CHECK(whole["totals"]["cases"] > 5000);
  REQUIRE(mixer.robust({"reduce", "whole.db", "-o", "plan.toml"}).status == 0);
  const std::string plan = mixer.read("plan.toml");
  CHECK(plan.find("# defect " + whole["findings"][0]["id"].get<std::string>()) < plan.find(",\n"));
  const json reduced = mixer.report("reduced.db", {"--plan", "plan.toml"});
  CHECK(ids_in(reduced) == ids_in(whole));
  CHECK(reduced["totals"]["cases"] < 15);
  CHECK(reduced["totals"]["not_run"] == 0);

  const auto gated = [&](const std::string& baseline, Words words = {}) {
    words.insert(words.end(), {"--plan", "plan.toml", "--baseline", baseline, "--fail-on", "new"});
    return mixer.run("gated.db", words);
  };
  CHECK(gated("reduced.db").status == 0);
  CHECK(contains(gated("reduced.db", {"--env", "FAULT=error"}).err, "gate failed: regressed"));
  CHECK(contains(gated("whole.db").err, "gate failed: baseline cases no longer run"));

  // Shards give the same plan.
  mixer.run("1.db", {"--shard", "1/2"});
  mixer.run("2.db", {"--shard", "2/2"});
  CHECK(mixer.robust({"reduce", "2.db", "1.db"}).out == plan);

  // Parameters in another order, a case twice, and what the suite does not have.
  mixer.write("edited.toml",
              "\xef\xbb\xbf"
              R"(cases = [
  "mix e=at_1 d=at_1 c=at_1 b=at_1 a=below",
  "mix a=below b=at_1 c=at_1 d=at_1 e=at_1",
  "mix a=at_99 b=at_1 c=at_1 d=at_1 e=at_1",
  "mix a=at_1 b=at_1",
  "stir/fast a=at_1",
])");
  const json edited = mixer.report("edited.db", {"--plan", "edited.toml"});
  CHECK(edited["totals"]["pass"] == 1);
  CHECK(edited["totals"]["not_run"] == 3);
  const ToolOutput stale = mixer.robust({"report", "edited.db", "--fail-on", "defect"});
  CHECK(stale.status == 1);
  CHECK(contains(stale.err, "the suite no longer has 3 cases of the plan"));
  CHECK(contains(mixer.robust({"report", "edited.db", "--format", "tap"}).out,
                 "not ok 1 - the run is complete"));
  for (const char* why : {"a has no value at_99", "mix takes (a, b, c, d, e)", "the suite has no stir/fast"})
    CHECK(contains(stale.out, why));
  CHECK(mixer.report("only.db", {"--plan", "edited.toml", "--only", "mix"})["totals"]["not_run"] == 2);

  CHECK(contains(mixer.run("reduced.db", {"--plan", "whole.db"}).err, "is a results file"));
  CHECK(contains(mixer.run("reduced.db", {"--plan", "plan.toml", "--strength", "2"}).err, "leave out"));
  mixer.write("cut.toml", plan.substr(0, plan.rfind(']')));
  CHECK(contains(mixer.run("reduced.db", {"--plan", "cut.toml"}).err, "cut.toml:"));
  CHECK(contains(mixer.robust({"reduce", "whole.db", "-o", "plan.toml"}).err, "--overwrite"));
  CHECK(mixer.robust({"reduce", "whole.db", "-o", "reduced.db", "--overwrite"}).status == 2);
}

TEST_CASE("a plan brings its random and made values with it") {
  const Mixer mixer;
  const auto cases = [&](Words words) {
    words.insert(words.begin(), {"run", "posix", "--only", "toupper,strtol", "--overwrite", "-o", "run.db"});
    REQUIRE(mixer.robust(words).status == 0);
    return mixer.robust({"report", "run.db", "--format", "csv", "--cases"}).out;
  };
  const std::string whole = cases({"--random", "30", "--seed", "7"});
  REQUIRE(mixer.robust({"reduce", "run.db", "-o", "plan.toml"}).status == 0);
  const std::string reduced = cases({"--plan", "plan.toml"});
  CHECK(contains(reduced, "=random_"));
  for (size_t start = 0, end = 0; (end = reduced.find('\n', start)) != std::string::npos; start = end + 1)
    CHECK(contains(whole, reduced.substr(start, end + 1 - start)));
}

}  // namespace
}  // namespace robust
