// Results that each release wrote, in results/VERSION, with what that release made of them. They never
// change.
#include <nlohmann/json.hpp>

#include "tests/testing.h"

using namespace robust;
using namespace robust::testing;
namespace fs = std::filesystem;
using nlohmann::json;

namespace {

void for_each_stored(const std::function<void(const fs::path& stem, const fs::path& folder)>& check) {
  size_t count = 0;
  for (const fs::path& release : fs::directory_iterator(checkout() / "tests/release/results")) {
    for (const char* job : {"run", "fuzz", "inject"}) {
      INFO(release / job);
      const TemporaryFolder folder;
      const std::string stored = read_file(release / (job + std::string(".db")));
      write_file(folder / "old.db", stored);
      check(release / job, folder.path());
      CHECK((read_file(folder / "old.db") == stored));
      ++count;
    }
  }
  CHECK(count > 0);
}

std::string output_of(const std::vector<std::string>& arguments, const fs::path& folder) {
  const ToolOutput output = testing::robust(arguments, folder);
  INFO(arguments[0] << ": " << output.err);
  CHECK(output.status == 0);
  return output.out;
}

json report_then(const fs::path& stem) { return json::parse(read_file(stem.string() + ".json")); }

}  // namespace

TEST_CASE("stored results give every case and every field that they gave then") {
  for_each_stored([](const fs::path& stem, const fs::path& folder) {
    CHECK(output_of({"report", "old.db", "--cases"}, folder) == read_file(stem.string() + ".csv"));
    const json now = json::parse(output_of({"report", "old.db", "--format", "json"}, folder));
    for (const json& change : json::diff(report_then(stem), now)) {
      INFO(change.dump());
      CHECK(change["op"] == "add");
    }
  });
}

TEST_CASE("stored results show their defects in every format, and give the reproducers that they gave then") {
  for_each_stored([](const fs::path& stem, const fs::path& folder) {
    const json findings = report_then(stem)["findings"];
    REQUIRE(findings.at(0)["defect"] == true);
    const std::string id = findings[0]["id"].get<std::string>().substr(0, 10);
    for (const char* format : {"text", "html", "junit", "tap", "accepted"})
      CHECK(contains(output_of({"report", "old.db", "--format", format}, folder), id));
    CHECK(contains(output_of({"report", "old.db", "--format", "csv"}, folder),
                   findings[0]["target"].get<std::string>()));
    for (const json& finding : findings) {
      CHECK(contains(output_of({"show", "old.db", finding["id"]}, folder),
                     finding["class"].get<std::string>()));
      output_of({"repro", "old.db", finding["id"], "-o", finding["id"]}, folder);
    }
    CHECK(run_tool({"sha256sum", "--check", stem.string() + ".sha256"}, folder).status == 0);
  });
}

TEST_CASE("stored results can be merged, compared and used as a baseline") {
  for_each_stored([](const fs::path& stem, const fs::path& folder) {
    output_of({"merge", "old.db", "-o", "new.db"}, folder);
    const json merged = json::parse(output_of(
        {"report", "new.db", "--format", "json", "--baseline", "old.db", "--fail-on", "new"}, folder));
    CHECK(merged["totals"] == report_then(stem)["totals"]);
    const json comparison =
        json::parse(output_of({"compare", "old.db", "new.db", "--format", "json"}, folder));
    CHECK(comparison["changes"] == json::array());
    for (const char* format : {"text", "html"})
      CHECK_FALSE(output_of({"compare", "old.db", "new.db", "--format", format}, folder).empty());
  });
}
