// A suite's contracts on a real runner, for the tests and the benchmark of goals.
#pragma once

#include <dlfcn.h>

#include <filesystem>
#include <string>
#include <vector>

#include "injectors/calls/launch.h"
#include "injectors/calls/runner_cache.h"
#include "injectors/calls/scale.h"
#include "targets/goals/search.h"
#include "typevalues/made_value.h"

namespace robust::testing {

struct OnRunner {
  // `library`, if it is not empty, has the suite's functions.
  OnRunner(const std::string& name, const std::vector<std::string>& only, const std::filesystem::path& data,
           const std::filesystem::path& library = {})
      : suite(name, "linux", data),
        contracts(suite.contracts_and_properties(only)),
        toolchain{.cflags = suite.cflags(),
                  .ldflags = library.empty() ? std::vector<std::string>() : link_words(library),
                  .environment = case_environment},
        built(cached_runner(suite, contracts, toolchain, data, 2, [](size_t, size_t) {})),
        launch(launch_of(built.program, toolchain, {}, 1 << 30, std::chrono::seconds(2))),
        runner(launch),
        survey(built, {}, Isolation::cheapest) {}

  Suite suite;
  std::vector<Contract> contracts;
  Toolchain toolchain;
  BuiltRunner built;
  Launch launch;
  Runner runner;
  Survey survey;
};

struct Covered {
  double share = 0;
  size_t points = 0;
};

// Searches for the conditions of a contract of classics.toml, and calls that function of `library` at each
// point, until it says that all its own outcomes are covered.
inline Covered cover_classic(OnRunner& on, const Contract& contract, const std::filesystem::path& library,
                             const SearchOrder& order) {
  void* code = dlopen(library.c_str(), RTLD_NOW);
  const auto triangle = reinterpret_cast<int (*)(int, int, int)>(dlsym(code, "triangle"));
  const auto hexadecimal = reinterpret_cast<long (*)(const char*)>(dlsym(code, "hexadecimal"));
  const auto share = reinterpret_cast<double (*)(int)>(dlsym(code, "covered"));
  reinterpret_cast<void (*)()>(dlsym(code, "forget_outcomes"))();

  const Goals goals(contract);
  Arguments arguments(contract, on.survey, on.runner);
  std::optional<Pursuit> pursuit = pursuit_on(arguments, goals);
  if (!pursuit) return {};
  std::vector<size_t> wanted;
  for (size_t i = 0; i < goals.all().size(); ++i) {
    if (goals.all()[i].kind <= Goal::Kind::impact) wanted.push_back(i);
  }
  Covered covered;
  search(*pursuit, wanted, order, [&](const Sighting& one) {
    const auto data = [&](size_t i) { return pursuit->space()[i].entries()[one.point[i]].data.value_or(""); };
    const auto side = [&](size_t i) { return static_cast<int>(integer_in(data(i))); };
    const bool is_triangle = contract.function == "triangle";
    is_triangle ? triangle(side(0), side(1), side(2)) : hexadecimal(data(0).c_str());
    covered = {share(is_triangle ? 1 : 0), covered.points + 1};
    return covered.share < 1;
  });
  dlclose(code);
  return covered;
}

}  // namespace robust::testing
