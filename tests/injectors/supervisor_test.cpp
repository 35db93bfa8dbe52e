#include "injectors/fuzz/supervisor.h"

#include <algorithm>

#include "tests/testing.h"

using namespace robust;

// A run is looked at each millisecond, so some of these are seen dead before they have been waited for.
TEST_CASE("a run that has just ended is not taken for one that sleeps") {
  const Stage stage{.utility = {.name = "true", .command = {"/bin/true"}},
                    .program = {.path = "/bin/true"},
                    .memory = 64 << 20};
  const Coverage none;
  const RunLimits impatient{.memory = stage.memory, .cpu_ms = 10'000, .patience_ms = 0, .stack = USUAL_STACK};
  const std::vector<Observed> runs =
      Supervisor(stage, none, {}).run(std::vector<Input>(2000), impatient, RUN_EXPLAINED);
  const auto exited = [](const Observed& seen) {
    return seen.run.end == ProgramEnd::exited && seen.run.status == 0;
  };
  CHECK(std::ranges::count_if(runs, exited) == std::ssize(runs));
}
