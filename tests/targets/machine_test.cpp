// Machines without a runner: their reader, their models, the planner and the shrinker.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "targets/machines/planning.h"
#include "targets/machines/shrinking.h"
#include "targets/suite.h"
#include "tests/testing.h"
#include "typevalues/random.h"

namespace robust {
namespace {

using testing::contains;

class Written {
 public:
  explicit Written(const std::string& text) {
    write_file(folder_ / "suite.toml", "header = \"a.h\"\n" + text);
    suite_.emplace(folder_ / "suite.toml", "posix", testing::checkout());
  }

  std::vector<Machine> machines(const std::string& glob = "*") { return suite_->machines({glob}); }

 private:
  TemporaryFolder folder_;
  std::optional<Suite> suite_;
};

// For each state and step, the next state, or '-' if the step is not allowed.
struct Table {
  std::vector<std::string> next;  // By step, then by state.

  static Table random(std::uint64_t seed) {
    Random random(seed);
    const std::uint64_t states = 1 + random.below(7);
    Table table;
    table.next.resize(1 + random.below(6));
    for (std::string& row : table.next) {
      while (row.size() < states)
        row += random.below(3) == 0 ? '-' : static_cast<char>('0' + random.below(states));
    }
    return table;
  }

  std::string toml(const std::string& name, const std::string& coverage) const {
    std::string text = fmt::format("[machine.{}]\nmodel.at = 0\ncover.{} = [\"at\"]\n", name, coverage);
    for (size_t step = 0; step < next.size(); ++step) {
      text += fmt::format(
                  R"~(step.s{0} = {{ call = "f()", when = '"{1}"[at] != 45', then.at = '"{1}"[at] - 48' }})~",
                  step, next[step]) +
              "\n";
    }
    return text;
  }

  // The states that the sequence passes through, the first included. Empty if a step is not allowed.
  std::vector<size_t> states_of(const Sequence& sequence) const {
    std::vector<size_t> states{0};
    for (const size_t step : sequence) {
      if (next[step][states.back()] == '-') return {};
      states.push_back(static_cast<size_t>(next[step][states.back()] - '0'));
    }
    return states;
  }
};

// Each is a state and then so many steps.
using Runs = std::set<std::vector<size_t>>;

Runs all_runs(const Table& table, size_t steps) {
  std::map<size_t, Sequence> ways{{0, {}}};
  for (size_t round = 0; round < table.next[0].size(); ++round) {
    for (const auto& [state, way] : std::map(ways)) {
      for (size_t step = 0; step < table.next.size(); ++step) {
        Sequence longer = way;
        longer.push_back(static_cast<std::uint16_t>(step));
        if (const auto states = table.states_of(longer); !states.empty())
          ways.try_emplace(states.back(), longer);
      }
    }
  }
  Runs runs;
  const auto extend = [&](const auto& self, const std::vector<size_t>& run, const Sequence& way) -> void {
    if (table.states_of(way).empty()) return;
    if (run.size() == steps + 1) return static_cast<void>(runs.insert(run));
    for (size_t step = 0; step < table.next.size(); ++step) {
      auto [longer_run, longer_way] = std::pair(run, way);
      longer_run.push_back(step);
      longer_way.push_back(static_cast<std::uint16_t>(step));
      self(self, longer_run, longer_way);
    }
  };
  for (const auto& [state, way] : ways) extend(extend, {state}, way);
  return runs;
}

Runs runs_in(const Table& table, const std::vector<Sequence>& sequences, size_t steps) {
  Runs runs;
  if (steps == 0) runs.insert({0});
  for (const Sequence& sequence : sequences) {
    const std::vector<size_t> states = table.states_of(sequence);
    REQUIRE(states.size() == sequence.size() + 1);
    for (size_t first = 0; first + steps <= sequence.size(); ++first) {
      std::vector<size_t> run{states[first]};
      for (size_t i = 0; i < steps; ++i) run.push_back(sequence[first + i]);
      runs.insert(run);
    }
  }
  return runs;
}

constexpr std::uint64_t random_machines = 60;

std::string random_suite(const std::string& coverage) {
  std::string text;
  for (std::uint64_t seed = 0; seed < random_machines; ++seed)
    text += Table::random(seed).toml(fmt::format("m{}", seed), coverage);
  return text;
}

bool holds_in_order(const Sequence& sequence, const Sequence& part) {
  size_t matched = 0;
  for (const std::uint16_t step : sequence)
    matched += matched < part.size() && part[matched] == step ? 1U : 0U;
  return matched == part.size();
}

// A system with a fault for each trigger: its last step goes wrong once the others have come, in order.
Shrinker::Trial system_with(const std::vector<Sequence>& triggers,
                            const std::function<bool(const Sequence&)>& is_allowed) {
  return [=](std::span<const Sequence> sequences) {
    std::vector<std::optional<SequenceFault>> faults;
    for (const Sequence& sequence : sequences) {
      REQUIRE(is_allowed(sequence));
      std::optional<SequenceFault>& fault = faults.emplace_back();
      for (Sequence begun; !fault && begun.size() < sequence.size();) {
        begun.push_back(sequence[begun.size()]);
        if (std::ranges::any_of(triggers,
                                [&](const Sequence& trigger) { return holds_in_order(begun, trigger); }))
          fault = {begun.size() - 1};
      }
    }
    return faults;
  };
}

TEST_CASE("plans reach every state, transition and pair of random machines, and only by allowed steps") {
  const std::array<std::string, 3> coverages{"states", "transitions", "pairs"};
  for (size_t steps = 0; steps < coverages.size(); ++steps) {
    const std::vector<Machine> machines = Written(random_suite(coverages.at(steps))).machines();
    REQUIRE(machines.size() == random_machines);
    for (std::uint64_t seed = 0; seed < random_machines; ++seed) {
      CAPTURE(steps, seed);
      const Table table = Table::random(seed);
      const SequencePlan plan = covering_sequences(machines[seed], machines[seed].covers[0]);
      for (size_t fewer = 0; fewer <= steps; ++fewer)
        CHECK(runs_in(table, plan.sequences, fewer) == all_runs(table, fewer));
      CHECK(plan.states == all_runs(table, 0).size());
      CHECK(plan.transitions == all_runs(table, 1).size());
      if (steps == 2) CHECK(plan.pairs == all_runs(table, 2).size());
    }
  }
}

TEST_CASE("a walk is allowed, depends on its seed and number alone, and can be had from its name") {
  const std::vector<Machine> machines = Written(random_suite("states")).machines();
  size_t different = 0;
  for (std::uint64_t seed = 0; seed < random_machines; ++seed) {
    const Machine& machine = machines[seed];
    const Sequence walk = random_walk(machine, 1, seed);
    CHECK(Table::random(seed).states_of(walk).size() == walk.size() + 1);
    CHECK(walk.size() <= machine.walk_length);
    CHECK(walk == random_walk(machine, 1, seed));
    different += walk != random_walk(machine, 2, seed) ? 1U : 0U;
    if (!walk.empty()) CHECK(sequence_named(machine, name_of(machine, walk)) == walk);
    CHECK(!sequence_named(machine, name_of(machine, walk) + "+absent"));
  }
  CHECK(different > random_machines / 3);
}

TEST_CASE("a shrunk sequence still fails, and can spare no step") {
  const std::vector<Machine> machines = Written(random_suite("states")).machines();
  size_t shrunk = 0;
  for (std::uint64_t seed = 0; seed < 5 * random_machines; ++seed) {
    CAPTURE(seed);
    const Machine& machine = machines[seed % random_machines];
    const Table table = Table::random(seed % random_machines);
    const Sequence walk = random_walk(machine, 7, seed);
    if (walk.size() < 8) continue;
    Random random(seed);
    const auto is_allowed = [&](const Sequence& sequence) { return !table.states_of(sequence).empty(); };
    const Shrinker::Trial trial =
        system_with({{walk[random.below(4)], walk[4 + random.below(3)], walk.back()}}, is_allowed);
    const auto fails = [&](const Sequence& sequence) {
      return is_allowed(sequence) && trial({&sequence, 1})[0];
    };
    const Sequence simplest = Shrinker(machine, trial).simplest(walk, *trial({&walk, 1})[0]);
    CHECK(fails(simplest));
    for (size_t spared = 0; spared < simplest.size(); ++spared) {
      Sequence shorter = simplest;
      shorter.erase(shorter.begin() + static_cast<std::ptrdiff_t>(spared));
      CHECK(!fails(shorter));
    }
    ++shrunk;
  }
  CHECK(shrunk > 100);
}

TEST_CASE("one cause shrinks to one sequence, and a common fault does not swallow a rare one") {
  const Machine machine = Written(R"~(
    [machine.m]
    cover.states = []
    probes = ["close"]
    step."read_{n}" = { each = [{ n = 1 }, { n = 2 }], kind = "read", call = "f()" }
    step."{name}" = { each = [{ name = "unget" }, { name = "flush" }, { name = "seek" }, { name = "close" }], call = "f()" }
  )~")
                              .machines()[0];
  std::vector<Sequence> triggers;
  for (const char* name :
       {"read_1+close", "read_2+close", "unget+flush+read_1", "unget+flush+read_2", "read_1+seek+unget"})
    triggers.push_back(*sequence_named(machine, name));
  const Shrinker::Trial trial = system_with(triggers, [](const Sequence&) { return true; });
  std::set<std::string> forms;
  for (std::uint64_t number = 0; number < 200; ++number) {
    const Sequence walk = random_walk(machine, 1, number);
    if (const std::optional<SequenceFault> fault = trial({&walk, 1})[0])
      forms.insert(name_of(machine, Shrinker(machine, trial).simplest(walk, *fault)));
  }
  CHECK(forms == std::set<std::string>{"read_1+close", "read_1+seek+unget", "unget+flush+read_1"});
}

TEST_CASE("the model computes with numbers and texts, and refuses to wrap") {
  const std::vector<std::pair<std::string, std::string>> rows{
      {R"~(overwrite("abc", 5, "x") == "abc\0\0x" && overwrite("abc", 1, "x") == "axc")~", ""},
      {R"~(part("abcdef", 4, 9) == "ef" && part("abc", 7, 1) == "" && join("a", byte(0x62)) != "ac")~", ""},
      {R"~(find("abc", 99) == 2 && find("abc", 0) == 3 && "\xff"[0] == 0377 && "a"[1] == -1)~", ""},
      {R"~(length(repeat("ab", 3)) == 6 && min(2, -1) == -1 && max(7 / 2, 7 % 4) == 3 && (5 >> 1 | 8) == 10)~",
       ""},
      {"(false => 1 / 0 == 1) && (true ? 2 : 1 / 0) in [1, 2]", ""},
      {"1 / 0 == 0", "divides by zero"},
      {"0x7fffffffffffffff + 1 > 0", "more than 64 bits"},
      {R"~(repeat("ab", 0x7fffffffffffffff) == "")~", "a text of more than"}};
  std::string text;
  for (size_t i = 0; i < rows.size(); ++i)
    text += fmt::format("[machine.m{}]\ncover.states = []\nstep.s = {{ call = \"f()\", when = '{}' }}\n", i,
                        rows[i].first);
  const std::vector<Machine> machines = Written(text).machines();
  for (size_t i = 0; i < rows.size(); ++i) {
    CAPTURE(rows[i].first);
    bool holds = false;
    const std::string error = testing::error_of([&] { holds = Model(machines[i]).allows(Sequence{0}); });
    CHECK(
        (rows[i].second.empty() ? holds : contains(error, rows[i].second) && contains(error, "suite.toml:")));
  }
}

TEST_CASE("a mistake in a machine is named, with its line") {
  const std::vector<std::pair<std::string, std::string>> mistakes{
      {R"~(step.s = { call = "f()", when = "cuont > 0" })~",
       R"~(unknown name "cuont" (did you mean "count"?))~"},
      {R"~(step.s = { call = "f()", when = "count == EOF" })~", R"~(cannot know "EOF")~"},
      {R"~(step.s = { call = "f()", then.count = "result" })~", R"~(cannot know "result")~"},
      {R"~(step.s = { call = "f()", then.conut = 1 })~", R"~(no variable "conut" (did you mean "count"?))~"},
      {R"~(step.s = { call = "f()", then.count = '"text"' })~", "must stay what it starts as"},
      {R"~(step.s = { call = "f()", ensures.a = "length(result) == 1" })~", R"~(cannot know "result")~"},
      {R"~(step.s = { call = "f()", when = "length(count) > 0" })~", R"~("count" is not a text)~"},
      {R"~(step.s = { call = "f()", shall_fail.a = "old(count) > 0" })~", "before the call"},
      {R"~(step.s = { call = "count" })~", "needs a \"call\""},
      {R"~(step.s = { call = "f()", blocks.a = "true" })~", R"~(unknown key "blocks")~"},
      {R"~(step."a+b" = { call = "f()" })~", "not a name"},
      {R"~(objects.count = "int")~", "is taken"},
      {R"~(extends = "absent")~", "unknown machine"},
      {R"~(extends = "m13")~", "in a circle"}};
  std::string text;
  for (size_t i = 0; i < mistakes.size(); ++i)
    text += fmt::format("[machine.m{}]\nmodel.count = 0\ncover.states = []\n{}\n", i, mistakes[i].first);
  Written written(text);
  for (size_t i = 0; i < mistakes.size(); ++i) {
    const std::string error = testing::error_of([&] { written.machines(fmt::format("machine.m{}", i)); });
    CAPTURE(mistakes[i].first, error);
    CHECK(contains(error, mistakes[i].second));
    CHECK(contains(error, fmt::format("suite.toml:{}:", 4 * i + 5)));
  }
}

TEST_CASE("a machine with states beyond count is refused") {
  const Machine machine = Written(R"~(
    [machine.m]
    model.count = 0
    cover.pairs = ["count"]
    step.up = { call = "f()", then.count = "count + 1" }
  )~")
                              .machines()[0];
  CHECK(contains(testing::error_of([&] { covering_sequences(machine, machine.covers[0]); }),
                 "tell fewer models apart"));
}

TEST_CASE("every step of every built-in machine is planned") {
  Suite suite("posix", "linux", testing::checkout());
  for (const Machine& machine : suite.machines({})) {
    std::set<size_t> made;
    for (const Cover& cover : machine.covers) {
      for (const Sequence& sequence : covering_sequences(machine, cover).sequences)
        made.insert(sequence.begin(), sequence.end());
    }
    CAPTURE(machine.name);
    CHECK(made.size() == machine.steps.size());
  }
}

TEST_CASE("the stream machine never reads straight after a write, nor writes straight after a read") {
  Suite suite("posix", "posix", testing::checkout());
  const Machine machine = suite.machines({"machine.stream"}).at(0);
  for (const char* lawful :
       {"open_rplus+putc+flush+getc", "open_rplus+getc+seek_here+putc", "open_wplus+getc+putc"})
    CHECK(sequence_named(machine, lawful));
  for (const char* undefined :
       {"open_rplus+putc+getc", "open_rplus+getc+putc", "open_rplus+getc+flush+putc",
        "open_r+getc+unbuffered", "open_r+getc+fd_read", "open_r+close+getc", "open_r+unget+tell"})
    CHECK(!sequence_named(machine, undefined));
}

}  // namespace
}  // namespace robust
