// Derived conditions and the search, on a real runner.
#include <fmt/core.h>

#include <algorithm>

#include "targets/goals/solver.h"
#include "tests/injectors/on_runner.h"
#include "tests/testing.h"

namespace robust::testing {
namespace {

// The cases that the solver finds for the one function of a suite, and what it leaves unreached.
struct Solved {
  explicit Solved(const std::string& contract) {
    const TemporaryFolder folder;
    write_file(folder / "suite.toml", "header = \"stdlib.h\"\n[abs]\n" + contract);
    OnRunner on(folder / "suite.toml", {}, checkout());
    const Goals goals(on.contracts.at(0));
    Arguments arguments(goals.contract(), on.survey, on.runner);
    std::optional<Pursuit> pursuit = pursuit_on(arguments, goals);
    if (!pursuit) throw std::runtime_error("no values");
    solve(*pursuit, 1);
    for (const Point& point : pursuit->witnesses(false)) {
      std::string name;
      for (size_t i = 0; i < pursuit->space().size(); ++i)
        name += (i == 0 ? "" : " ") + pursuit->space()[i].entries()[point[i]].name;
      cases.insert(name);
    }
    unreached = pursuit->account().unreached;
  }

  std::set<std::string> cases;
  std::vector<std::string> unreached;
};

TEST_CASE("each comparison gets a case at its boundary and one to either side") {
  const Solved solved(R"toml(
    signature = "int (int x, size n)"
    call = "abs(x)"
    only.n = ["one"]
    may_fail.large  = "x > 70001"
    may_fail.scaled = "3 * x == -3003"
  )toml");
  for (const char* name : {"int(70000) one", "int(70001) one", "int(70002) one", "int(-1001) one"})
    CHECK(solved.cases.contains(name));
  CHECK(solved.unreached.empty());
}

TEST_CASE("a boundary in a length is reached with a made text") {
  const Solved solved(R"toml(
    signature = "int (string s)"
    call = "abs(*s)"
    uses = ["string(s)"]
    may_fail.long = "s.length >= 777"
  )toml");
  for (const size_t length : {776U, 777U, 778U}) {
    CHECK(std::ranges::any_of(solved.cases, [&](const std::string& name) {
      return made_data({RandomValues::Stream::text}, name).value_or("").size() == length;
    }));
  }
}

TEST_CASE("a term is shown to decide alone, even where that takes five particular values") {
  const Solved solved(R"toml(
    signature = "int (boolean a, boolean b, boolean c, boolean d, boolean e)"
    call = "abs(a)"
    may_fail.all = "a != 0 && b != 0 && c != 0 && d != 0 && e != 0"
  )toml");
  for (const char* name : {"yes yes yes yes yes", "no yes yes yes yes", "yes no yes yes yes",
                           "yes yes no yes yes", "yes yes yes no yes", "yes yes yes yes no"})
    CHECK(solved.cases.contains(name));
}

TEST_CASE("a term that crashes without its guard spoils no other") {
  const Solved solved(R"toml(
    signature = "int (string s, int x)"
    call = "abs(x)"
    undefined.wild = "!s.terminated || s[0] == 'a' || 100 / x == 7"
    may_fail.large = "x == 4321"
  )toml");
  CHECK(std::ranges::any_of(solved.cases,
                            [](const std::string& name) { return name.ends_with(" int(4321)"); }));
  CHECK(std::ranges::any_of(solved.cases, [](const std::string& name) { return name.starts_with("null "); }));
}

TEST_CASE("conditions that no value reaches are named, with the reason") {
  const Solved solved(R"toml(
    signature = "int (boolean a, int x)"
    call = "abs(x)"
    may_fail.two       = "a == 2"
    may_fail.redundant = "x > 0 && x > 5"
  )toml");
  CHECK(solved.unreached ==
        std::vector<std::string>{"may_fail.two: a == 2 is never true",
                                 "may_fail.redundant: x > 0 never decides by being false"});
}

TEST_CASE("the search covers every condition and decision of the two classics") {
  const TemporaryFolder folder;
  const auto library = compile("injectors/classics.c", folder / "libclassics.so", {"-shared", "-fPIC"});
  OnRunner on(checkout() / "tests/injectors/classics.toml", {}, checkout(), library);
  REQUIRE(on.contracts.size() == 2);
  for (const Contract& contract : on.contracts) {
    for (const Algorithm algorithm :
         {Algorithm::annealing, Algorithm::adaptive, Algorithm::genetic, Algorithm::hybrid}) {
      INFO(contract.function << " by " << algorithm_names.at(static_cast<size_t>(algorithm)));
      CHECK(cover_classic(on, contract, library, {algorithm, 1, 60000, 16}).share == 1);
    }
    CHECK(cover_classic(on, contract, library, {Algorithm::random, 1, 1000, 16}).share < 1);
  }
}

}  // namespace
}  // namespace robust::testing
