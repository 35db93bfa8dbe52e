// Properties in a suite, end to end.
#include <map>
#include <nlohmann/json.hpp>

#include "tests/testing.h"

namespace robust {
namespace {

using nlohmann::json;
using testing::contains;

struct PropertyRun {
  PropertyRun(const TemporaryFolder& folder, std::vector<std::string> words) {
    words.insert(words.begin(), {"run", "-o", "results", "--overwrite"});
    const ToolOutput ran = testing::robust(words, folder.path());
    INFO(ran.err);
    REQUIRE(ran.status == 0);
    summary = ran.out;
    report = json::parse(testing::robust({"report", "results", "--format", "json"}, folder.path()).out);
    for (const json& target : report["targets"]) targets[target["name"]] = target;
    for (const json& finding : report["findings"]) {
      if (finding["defect"]) defects.emplace(finding["target"], finding);
    }
  }

  std::string summary;
  json report;
  std::map<std::string, json> targets;
  std::multimap<std::string, json> defects;
};

TEST_CASE("assumptions, steps and claims take effect in the order written") {
  const TemporaryFolder folder;
  write_file(folder / "suite.toml", R"toml(header = "stdlib.h"
    [type.small]
    c = "int"
    values = { minus_one = -1, zero = 0, one = 1, ten = 10 }
    [abs]
    signature = "int (small n)"
    [property.never_divides_by_zero]
    for_all = "small n"
    assume.divisor = "n != 0"
    step.parts = 'div(7, n)'
    claim.whole = "parts.quot * n + parts.rem == 7"
    [property.stops_at_a_late_assumption]
    for_all = "small n"
    step.size = 'abs(n)'
    assume.divisor = "size > 0"
    step.parts = 'div(7, size)'
    claim.positive = "parts.quot >= 0"
    [property.stops_at_a_false_claim]
    for_all = "small n"
    step.size = 'abs(n)'
    claim.not_zero = "size != 0"
    step.parts = 'div(7, size)'
    claim.positive = "parts.quot > 0"
    [property.checks_a_claim_in_its_place]
    for_all = "small n"
    output.text = "char[8]"
    step.spell = 'snprintf(text, 8, "%d", n)'
    claim.spelt = "*text != 0"
    step.wipe = 'explicit_bzero(text, 8)'
    claim.wiped = "*text == 0"
    [property.overruns]
    for_all = "small n"
    output.text = "char[2]"
    step.length = 'sprintf(text, "%d", n)'
    claim.spelt = "length > 0"
    [property.out_of_reach]
    for_all = "small n"
    assume.large = "n > 100"
    step.size = 'abs(n)'
    claim.same = "size == n"
    [property.lacks_a_function]
    for_all = "small n"
    step.size = 'no_such_function(n)'
    claim.same = "size == n"
  )toml");
  const PropertyRun run(folder, {"suite.toml"});
  INFO(run.summary);
  const auto tally = [&](const std::string& name) {
    const json& target = run.targets.at("property." + name);
    return std::vector<int>{target["pass"], target["silent"], target["abort"], target["not_run"]};
  };
  CHECK(tally("never_divides_by_zero") == std::vector{3, 0, 0, 1});
  CHECK(tally("stops_at_a_late_assumption") == std::vector{3, 0, 0, 1});
  CHECK(tally("stops_at_a_false_claim") == std::vector{2, 2, 0, 0});
  CHECK(tally("checks_a_claim_in_its_place") == std::vector{4, 0, 0, 0});
  CHECK(tally("overruns") == std::vector{2, 0, 2, 0});
  CHECK(contains(run.summary, "1 function, 5 properties"));
  CHECK(contains(run.summary, "No case met the assumptions of property.out_of_reach\n"));
  CHECK(contains(run.summary, "it calls no_such_function"));
  CHECK(run.report["failure_rate"] == 0);

  REQUIRE(run.defects.size() == 3);
  for (const auto& [name, finding] : run.defects) {
    const std::string id = finding["id"];
    CAPTURE(name, finding["clause"]);
    REQUIRE(testing::robust({"repro", "results", id, "-o", id}, folder.path()).status == 0);
    CHECK(run_tool({folder / id / "run.sh"}).status == 1);
  }
}

TEST_CASE("a property finds a fault that the function's own contract passes") {
  const TemporaryFolder folder;
  const std::string property = "property.setlocale_restores_the_locale_that_it_named";
  const std::vector<std::string> words{"posix", "--only", "setlocale," + property};
  const PropertyRun sound(folder, words);
  CHECK(sound.defects.count(property) == 0);

  std::vector<std::string> planted = words;
  planted.emplace_back("--preload");
  planted.emplace_back(
      testing::compile("harness/forgetful_setlocale.c", folder / "faulty.so", {"-shared", "-fPIC"}));
  const PropertyRun faulty(folder, planted);
  CHECK(faulty.defects.count("setlocale") == sound.defects.count("setlocale"));
  REQUIRE(faulty.defects.count(property) == 1);
  const std::string id = faulty.defects.find(property)->second["id"];
  REQUIRE(testing::robust({"repro", "results", id, "-o", id}, folder.path()).status == 0);
  CHECK(run_tool({folder / id / "run.sh"}).status == 1);
  CHECK(run_tool({folder / id / "run.sh", ""}).status == 0);
}

TEST_CASE("a mistake in a property is named, with its line") {
  const TemporaryFolder folder;
  const std::string start = "for_all = \"int n\"\nstep.size = 'abs(n)'\n";
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {start, "suite.toml:2: in property.p: a property needs a step.NAME and a claim.NAME"},
      {start + "claim = \"size > 0\"", "suite.toml:5: each claim has a name"},
      {start + "claim.a = \"sise > 0\"",
       R"(suite.toml:5: in property.p: unknown name "sise" (did you mean "size"?))"},
      {start + "claim.a = \"later > 0\"\nstep.later = '1'", "unknown name \"later\""},
      {start + "claim.a = \"result > 0\"", "\"result\" has no meaning here"},
      {start + "claim.a = \"errno == 0\"\nstep.b = '1'", "\"errno\" has no meaning here"},
      {start + "step.n = '1'\nclaim.a = \"true\"", "the name \"n\" is taken"},
      {start + "ensures.a = \"size > 0\"", "unknown key \"ensures\""},
      {"for_all = \"n\"", "is not a dictionary type followed by a name"},
  };
  for (const auto& [body, message] : mistakes) {
    write_file(folder / "suite.toml", "header = \"stdlib.h\"\n[property.p]\n" + body);
    const ToolOutput listed = testing::robust({"list", "suite.toml"}, folder.path());
    CAPTURE(body, listed.err);
    CHECK(listed.status == 2);
    CHECK(contains(listed.err, message));
  }
}

TEST_CASE("the default run finds values that meet assumptions which no dictionary does") {
  const TemporaryFolder folder;
  write_file(folder / "suite.toml", R"toml(header = "stdlib.h"
    [property.linear]
    for_all = "long a, long b"
    assume.related = "3 * a == b + 7001 && a > 100000 && a < 200000"
    step.size = 'labs(b)'
    claim.same = "size == b"
    [property.spelt]
    for_all = "string s"
    assume.prefix = "s.terminated && s[0] == '4' && s[1] == '2' && s.length == 2"
    step.number = 'atoi(s)'
    claim.same = "number == 42"
  )toml");
  const PropertyRun run(folder, {"suite.toml"});
  CHECK(run.targets.at("property.linear")["pass"] > 0);
  CHECK(run.targets.at("property.spelt")["pass"] > 0);
  CHECK(run.defects.empty());
}

}  // namespace
}  // namespace robust
