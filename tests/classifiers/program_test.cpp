#include <rapidcheck.h>

#include <csignal>

#include "classifiers/program_verdict.h"
#include "tests/testing.h"

using namespace robust;
using testing::contains;

namespace {

ProgramFrame own(std::uint64_t routine, const std::string& function = "") {
  return {"tool", routine + 5, routine, function};
}
ProgramFrame libc(const std::string& function) { return {"libc.so.6", 0x905, 0x900, function}; }

ProgramRun crash_at(ProgramStack stack, int signal = SIGSEGV) {
  return {.end = ProgramEnd::signalled,
          .status = signal,
          .crash = ProgramCrash{.signal = signal, .stack = std::move(stack)}};
}

}  // namespace

TEST_CASE("a crash is laid at the program's own innermost function") {
  CHECK(classify_program(crash_at({libc("memcpy"), own(0x10, "copy.part.0"), own(0x20, "main")})).broken ==
        "SIGSEGV in copy");
  CHECK(classify_program(crash_at({libc("strlen"), own(0x10)})).site == "tool+0x15");
  CHECK(classify_program(crash_at({{}})).site == "an address outside all code");
  CHECK(classify_program(crash_at({libc("abort"), libc("free"), own(0x10)}, SIGABRT)).broken ==
        classify_program(crash_at({libc("_int_malloc"), libc("malloc"), own(0x20)})).broken);
}

TEST_CASE("a stack overflow has one site, wherever in the recursion it comes") {
  CHECK(rc::check([] {
    ProgramStack stack(*rc::gen::inRange<size_t>(0, 3), own(0x5, "leaf"));
    const auto phase = *rc::gen::inRange<std::uint64_t>(0, 3);
    for (std::uint64_t i = phase; i < 60; ++i) stack.push_back(own(0x100 * (1 + i % 3)));
    ProgramRun run = crash_at(stack);
    run.crash->stack_overflow = true;
    RC_ASSERT(classify_program(run).broken == "stack overflow in tool+0x100");
  }));
}

TEST_CASE("a stack overflow is excused only if the program handles and reports it") {
  ProgramRun run = crash_at({own(0x10)});
  run.crash->stack_overflow = true;
  run.errors = "tool: stack overflow\n";
  CHECK(classify_program(run).excuse.empty());
  run.crash->caught = true;
  CHECK(contains(classify_program(run).excuse, "handled"));
}

TEST_CASE("a loop is laid at the function that every sample is in") {
  const ProgramRun run{.end = ProgramEnd::out_of_time,
                       .samples = {{own(0x10, "next"), own(0x20, "parse"), own(0x30, "main")},
                                   {libc("strcmp"), own(0x20, "parse"), own(0x30, "main")}}};
  CHECK(classify_program(run).broken == "loop in parse");
  CHECK(classify_program(run, {.to_last = true}).graded == Class::pass);
}

TEST_CASE("a sanitizer's report gives the kind, the file and the line") {
  ProgramRun run{.status = 1,
                 .errors = "SUMMARY: AddressSanitizer: heap-use-after-free /src/list.c:12:5 in pop\n"};
  CHECK(classify_program(run).outcome == "heap-use-after-free");
  CHECK(contains(classify_program(run).site, "list.c:12"));
  run.errors =
      "src/sum.c:7:3: runtime error: signed integer overflow: 1 + 2147483647 cannot be represented\n";
  CHECK(classify_program(run).outcome == "signed integer overflow");
  run.status = 0;
  CHECK(classify_program(run).graded == Class::pass);
  CHECK(rc::check([](const std::string& before, const std::string& after) {
    RC_ASSERT(!sanitizer_report(before + "SUMMARY: " + after).has_value());
  }));
}
