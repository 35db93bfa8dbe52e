// tenfold RESULTS OUTPUT writes the results that a suite of ten times as many functions would give.
#include <fmt/core.h>

#include "reports/results.h"
#include "reports/store.h"

int main(int count, char** arguments) {
  using namespace robust;
  if (count != 3) return 2;
  const Results results(arguments[1]);
  RunDescription run = results.run();
  run.targets.clear();
  Store store(arguments[2], run, Store::Opening::create);
  std::uint64_t number = 0;
  for (int copy = 0; copy < 10; ++copy) {
    const auto renamed = [&](const std::string& name) {
      return name.empty() ? name : fmt::format("{}_{}", name, copy);
    };
    for (const TargetResult& target : results.targets()) {
      PlannedTarget planned = target.planned;
      planned.name = renamed(planned.name);
      store.put_target(planned);
      for (Batch batch : results.batches(target.planned.name)) {
        batch.number = number++;
        batch.target = planned.name;
        batch.exercised = target.exercised;
        for (Finding& finding : batch.findings) {
          Finding whole = results.finding(finding.id);
          whole.id = finding_id(planned.name, whole.graded, finding.id);
          whole.target = planned.name;
          whole.cause = renamed(whole.cause);
          whole.cases = finding.cases;
          if (store.wants_reproducer(whole.id, batch.number))
            whole.reproducer = results.reproducer(finding.id);
          if (whole.reproducer.contains("repro.c")) whole.reproducer["repro.c"] += "// " + whole.id;
          finding = std::move(whole);
        }
        store.add(std::move(batch));
      }
    }
  }
  store.close(true);
}
