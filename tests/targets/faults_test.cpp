#include <algorithm>

#include "targets/faults/model.h"
#include "targets/faults/scenario.h"
#include "tests/testing.h"

using namespace robust;
using testing::contains;

TEST_CASE("every built-in fault is of an operation that some call does") {
  const FaultModel model = load_fault_model(testing::checkout() / "targets/faults", {"all"});
  REQUIRE(model.faults.size() > 30);
  for (const Fault& fault : model.faults) {
    INFO(fault.family << " " << fault.name);
    const auto does_it = [&](const CallShape& call) {
      return std::ranges::count(call.operations, fault.operation) > 0;
    };
    CHECK((fault.operation == Operation::any || std::ranges::any_of(model.calls, does_it)));
  }
}

TEST_CASE("a mistake in a family or a scenario is named with its line") {
  const TemporaryFolder folder;
  const std::string file = folder / "mine.toml";
  const auto family = [&](const char* text) {
    write_file(file, text);
    return testing::error_of([&] { load_fault_model(testing::checkout() / "targets/faults", {file}); });
  };
  CHECK(family("[write.EDQUOT]\non = 'file'\neffect = 'fill_disk'\n").empty());
  CHECK(contains(family("\n[write.EQUOTA]\n"), "mine.toml:2: unknown error \"EQUOTA\""));
  CHECK(contains(family("[wirte.EIO]\n"), "did you mean \"write\""));
  CHECK(contains(family("[open.EIO]\neffect = 'transfer_part'\n"), "only a read or a write"));

  const auto scenario = [&](const std::string& server, const std::string& more = "") {
    write_file(file, "[client]\ncommand = 'true'\n[server]\n" + server + '\n' + more);
    return testing::error_of([&] { load_scenario(file); });
  };
  CHECK(scenario("command = ['d']\nport = 80").empty());
  CHECK(contains(scenario("command = 'd -f'\nport = 80"), "mine.toml:4: the server's command is a list"));
  CHECK(contains(scenario("command = ['d']"), "give a port or a ready command"));
  CHECK(contains(scenario("command = ['d']\nport = 70000"), "from 1 to 65535"));
  CHECK(contains(scenario("command = ['d']\nport = 80", "[files]\n'a/../../b' = ''"), "inside the folder"));
}
