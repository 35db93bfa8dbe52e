// `robust plan`, end to end.
#include <fmt/core.h>

#include <nlohmann/json.hpp>
#include <set>

#include "tests/testing.h"

namespace robust {
namespace {

using nlohmann::json;
using testing::contains;
using Words = std::vector<std::string>;

ToolOutput plan(const std::string& model, Words words = {}) {
  const TemporaryFolder folder;
  write_file(folder / "model.toml", model);
  words.insert(words.begin(), {"plan", "model.toml"});
  return testing::robust(words, folder.path());
}

json rows_of(const std::string& model, Words words = {}) {
  words.insert(words.end(), {"--format", "json"});
  const ToolOutput planned = plan(model, words);
  INFO(planned.err);
  REQUIRE(planned.status == 0);
  return json::parse(planned.out)["rows"];
}

constexpr const char* browsers = R"([parameters]
os = ["linux", "mac", "windows"]
browser = ["firefox", "safari", "edge"]
ipv6 = [true, false]
workers = { values = [1, 4, 16], single = [1024], error = [-1, "many"] }
[constraints]
safari = 'browser == "safari" => os == mac'
edge = 'browser == "edge" && ipv6 => workers <= 4'
)";

TEST_CASE("a model's allowed pairs are covered, and each error value has one row to itself") {
  std::set<json> systems;
  std::set<json> loads;
  std::multiset<json> others;
  for (const json& row : rows_of(browsers)) {
    const json& values = row["values"];
    CHECK((values["browser"] != "safari" || values["os"] == "mac"));
    if (row["kind"] != "usual") {
      others.insert(json::array({row["kind"], values["workers"]}));
      continue;
    }
    CHECK((values["browser"] != "edge" || values["ipv6"] == false || values["workers"] != 16));
    systems.insert(json::array({values["os"], values["browser"]}));
    loads.insert(json::array({values["browser"], values["workers"]}));
  }
  CHECK(systems.size() == 7);
  CHECK(loads.size() == 9);
  CHECK(json(others) == json::parse(R"([["error", -1], ["error", "many"], ["single", 1024]])"));
  CHECK(rows_of(browsers, {"--strength", "all"}).size() == 7 * 2 * 3 - 3 + 3);
  std::string saved_on_windows = "\xef\xbb\xbf";
  for (const char byte : std::string_view(browsers))
    saved_on_windows += byte == '\n' ? "\r\n" : std::string{byte};
  CHECK(plan(saved_on_windows).out == plan(browsers).out);
}

TEST_CASE("constraints mean what they say") {
  const auto [condition, count] =
      GENERATE(table<const char*, size_t>({{"a + b + (n > 0) <= 1", 2 * 8},
                                           {"!(a || b) && n in [-2, 0x3]", 2 * 2},
                                           {"n != 0 => 6 / n == -3", 2 * 8},
                                           {"6 % n == 0", 3 * 8},
                                           {"(a ? n : 0) * 0.5 > 1", 4},
                                           {"(n & 1) == 1 => s == \"x \\\"y\"", 4 * 6},
                                           {"!(a => b) || s != ON", 20}}));
  CAPTURE(condition);
  const std::string model = fmt::format(
      "constraints = ['{}']\n[parameters]\na = [true, false]\nb = [true, false]\nn = [-2, 0, 1, 3]\ns = "
      "['ON', 'x \"y']",
      condition);
  CHECK(rows_of(model, {"--strength", "all"}).size() == count);
}

TEST_CASE("impossible values and contradictions are named, with just the constraints that cause them") {
  const std::string model = R"([parameters]
a = [1, 2]
b = [1, 2]
c = { values = [1, 2], error = [0] }
[constraints]
first = "a == 2 => b == 2"
aside = "c > 0"
second = "b == 2 => a == 1"
)";
  const ToolOutput planned = plan(model);
  CHECK(planned.status == 0);
  CHECK(planned.err ==
        "robust: a = 2 is in no row: it is ruled out by first (line 6), second (line 8)\n"
        "robust: c = 0 is in no row: it is ruled out by aside (line 7)\n");
  const ToolOutput refused = plan(model + "third = 'a > 1'");
  CHECK(refused.status == 2);
  CHECK(contains(refused.err, ": first (line 6); second (line 8); third (line 9)\n"));
}

TEST_CASE("a faulty model is refused with its line and cause") {
  const auto [rest, message] = GENERATE(table<const char*, const char*>(
      {{"b = []", ":3: b needs at least one value"},
       {"b = [1, '1']", ":3: b has the value \"1\" twice"},
       {"b = [[1]]", ":3: a value is a string"},
       {"b = { values = [1], errors = [2] }", "did you mean \"error\""},
       {"constraints = ['os == mac']", ":3: \"constraints\" stands among the parameters"},
       {"[constraints]\nx = 'os == \"linus\"'", ":4: os has no value \"linus\" (did you mean \"linux\"?)"},
       {"[constraints]\nx = 'Os == mac'", "\"Os\" is neither a parameter nor a value (did you mean \"os\"?)"},
       {"mac = [true]\n[constraints]\nx = 'os == mac'", "both a parameter and a value of os"},
       {"[constraints]\nx = 'os > 1'", "neither true nor false"},
       {"[constraints]\nx = 'os = mac'", "unexpected \"=\""},
       {"n = [1, 64]\n[constraints]\nx = '1 << n > 0'", "does not fit in 64 bits"}}));
  const ToolOutput refused = plan(std::string("[parameters]\nos = ['linux', 'mac']\n") + rest);
  CAPTURE(rest, refused.err);
  CHECK(refused.status == 2);
  CHECK(contains(refused.err, message));
  CHECK(refused.out.empty());
}

TEST_CASE("values stay text in each format") {
  const std::string model = "[parameters]\n'a,b' = ['=1+1', \"\\u001b[2J\", '', -1, 2.0]";
  CHECK(plan(model, {"--format", "csv"}).out == "\"a,b\"\n'=1+1\n\\x1b[2J\n\"\"\n-1\n2.0\n");
  CHECK(plan(model).out == "  a,b\n  =1+1\n  \\x1b[2J\n  \"\"\n  -1\n  2.0\n");
  CHECK(rows_of(model)[1]["values"]["a,b"] == "\x1b[2J");
  CHECK(contains(plan(model, {"-o", "model.toml"}).err, "both the model and the output"));
}

}  // namespace
}  // namespace robust
