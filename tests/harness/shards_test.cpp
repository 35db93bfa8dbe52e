// Real runs, set against each other.
#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "tests/testing.h"

using namespace robust;

namespace {

struct Runs {
  std::string out(const std::vector<std::string>& arguments) const {
    const ToolOutput output = testing::robust(arguments, folder.path());
    INFO(output.err);
    REQUIRE(output.status == 0);
    return output.out;
  }
  void run(const std::string& file, std::vector<std::string> more = {}) const {
    more.insert(more.begin(), {"run", "posix", "--only", "dup,fdopendir,fstat,read", "-o", file});
    out(more);
  }
  nlohmann::json changes(const std::string& first, const std::string& last) const {
    return nlohmann::json::parse(out({"compare", first, last, "--format", "json"})).at("changes");
  }

  TemporaryFolder folder;
};

}  // namespace

TEST_CASE_METHOD(Runs, "three merged shards equal one run, case for case") {
  run("one.db");
  for (int index = 1; index <= 3; ++index)
    run(fmt::format("{}.db", index), {"--shard", fmt::format("{}/3", index)});
  out({"merge", "1.db", "2.db", "3.db", "-o", "merged.db"});
  const std::string cases = out({"report", "one.db", "--cases"});
  CHECK(out({"report", "1.db", "--cases"}).size() < cases.size());
  CHECK((out({"report", "merged.db", "--cases"}) == cases));
  CHECK(out({"report", "merged.db", "--format", "json"}) == out({"report", "one.db", "--format", "json"}));
}

TEST_CASE_METHOD(Runs, "a repeat shows no change, and one planted fault shows as exactly that one") {
  run("first.db");
  run("repeat.db");
  CHECK(changes("first.db", "repeat.db").empty());

  run("planted.db", {"--preload", testing::compile("harness/dup_wrong_error.c", folder / "planted.so",
                                                   {"-shared", "-fPIC"})});
  const nlohmann::json found = changes("first.db", "planted.db");
  INFO(found.dump(1));
  REQUIRE(found.size() == 1);
  CHECK(found[0]["target"] == "dup");
  CHECK(found[0]["change"] == "regressed");
  CHECK(found[0]["after"] == "hindering");
  CHECK(found[0]["when"] == "fd is minus_one");
}
