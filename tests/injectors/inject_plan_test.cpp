#include <rapidcheck.h>

#include <algorithm>

#include "injectors/inject/plan.h"
#include "tests/testing.h"

using namespace robust;
using namespace robust::inject;

TEST_CASE("a sample is bounded, has each site's ends, and names every case once") {
  const FaultModel model{{{"read", false, {Operation::read}}},
                         {{"EIO", "io", Operation::read, {Medium::file}, Effect::fail, EIO}}};
  rc::detail::TestParams seeded;
  seeded.seed = 1;
  const auto property = [&] {
    Trace trace;
    std::vector<std::uint32_t> counts(*rc::gen::inRange<size_t>(1, 40));
    for (size_t file = 0; file < counts.size(); ++file) {
      const std::string path = std::to_string(file);
      trace.series.push_back({{"1", 1, false, 0, Operation::read, path}, "tool", path, Medium::file});
    }
    std::map<std::uint32_t, std::vector<Visit>> sites;
    for (int left = *rc::gen::inRange(1, 400); left > 0; --left) {
      const auto file = static_cast<std::uint32_t>(*rc::gen::inRange<size_t>(0, counts.size()));
      trace.visits.push_back({file, ++counts[file], *rc::gen::inRange(0U, 3U)});
      sites[trace.visits.back().site].push_back(trace.visits.back());
    }
    const Plan plan = plan_sweep(model, trace, {}, {.sample = 4}, *rc::gen::arbitrary<std::uint64_t>());
    const auto has = [&](const Visit& visit) {
      return std::ranges::any_of(plan.cases, [&](const FaultCase& one) {
        return one.place.path == std::to_string(visit.series) && one.occurrence == visit.occurrence;
      });
    };
    for (const auto& [site, visits] : sites) RC_ASSERT(has(visits.front()) && has(visits.back()));
    RC_ASSERT(plan.cases.size() <= sites.size() * (2 * 4 + 2));
    RC_ASSERT(plan.sampled.empty() == (plan.cases.size() == trace.visits.size()));
    RC_ASSERT(plan_sweep(model, trace, {}, {.sample = 0}, 1).cases.size() == trace.visits.size());
  };
  CHECK(rc::detail::checkTestable(property, rc::detail::TestMetadata{}, seeded)
            .is<rc::detail::SuccessResult>());
}
