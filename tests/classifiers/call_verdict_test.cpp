#include "classifiers/call_verdict.h"

#include <cerrno>
#include <csignal>

#include "classifiers/call_finding.h"
#include "tests/testing.h"
#include "typevalues/random.h"

namespace robust {
namespace {

using Kind = Clause::Kind;
using Ending = Observation::Ending;
using Phase = Observation::Phase;

constexpr ClauseSet undefined = 1, bad_fd = 2, invalid = 4, no_memory = 8, blocks = 16, slow = 32,
                    broken_pipe = 64, exits = 128, counted = 256, documented = 512;

const Contract contract{
    .function = "f",
    .parameters = {{.name = "buf"}},
    .keeps_errno = true,
    .clauses = {{.kind = Kind::undefined, .name = "wild"},
                {.kind = Kind::shall_fail, .name = "closed", .names = {"EBADF"}},
                {.kind = Kind::shall_fail, .name = "negative", .names = {"EINVAL"}},
                {.kind = Kind::may_fail, .name = "memory", .names = {"ENOMEM"}},
                {.kind = Kind::blocks, .name = "empty"},
                {.kind = Kind::slow, .name = "large"},
                {.kind = Kind::may_raise, .name = "pipe", .names = {"SIGPIPE"}},
                {.kind = Kind::ends, .name = "exit"},
                {.kind = Kind::ensures, .name = "counted"},
                {.kind = Kind::documented, .name = "known", .covers = {.clauses = {"closed"}}}}};
const Constants constants{{"EBADF", EBADF}, {"EINVAL", EINVAL}, {"ENOMEM", ENOMEM}, {"SIGPIPE", SIGPIPE}};

Observation returned(ClauseSet holds) { return {.holds = holds, .phase = Phase::checking}; }
Observation failed(ClauseSet holds, int error) {
  return {.holds = holds, .phase = Phase::checking, .code = error, .failed = true};
}
Observation ended(ClauseSet holds, Ending ending, int code = 0) {
  return {.holds = holds, .ending = ending, .code = code};
}

TEST_CASE("a zero of the wrong sign is another finding than a wrong value") {
  const Contract sine{
      .function = "sin",
      .clauses = {{.kind = Kind::reference, .name = "value", .reference = {"sin", {nullptr}, {nullptr}, 1}}}};
  CallJudge judge(sine, constants);
  const auto id_where_sine_of_zero_is = [&](const Real& result) {
    const std::vector<Real> reals{{.digits = 53}, result};
    const Observation seen{.holds = 1, .phase = Phase::checking, .reals = reals};
    const CallVerdict verdict = judge.verdict(seen);
    return verdict.graded == Class::pass ? "" : call_finding(judge, verdict, seen, {}).id;
  };
  const std::set<std::string> ids{
      id_where_sine_of_zero_is({.digits = 53}), id_where_sine_of_zero_is({.negative = true, .digits = 53}),
      id_where_sine_of_zero_is({.low = 1, .kind = Real::Kind::finite, .digits = 53})};
  CHECK(ids.size() == 3);
  CHECK(ids.contains(""));
}

TEST_CASE("a call's class follows from its contract") {
  struct Row {
    Observation seen;
    Expected expected;
    Class graded;
    bool defect;
  };
  const std::vector<Row> table{
      {returned(0), Expected::succeed, Class::pass, false},
      {failed(0, EBADF), Expected::succeed, Class::hindering, true},
      {returned(bad_fd), Expected::fail, Class::silent, true},
      {failed(bad_fd, EINVAL), Expected::fail, Class::hindering, true},
      {failed(bad_fd, 0), Expected::fail, Class::hindering, true},
      {failed(bad_fd | invalid, EINVAL), Expected::fail, Class::pass, false},
      {failed(bad_fd | no_memory, ENOMEM), Expected::fail, Class::pass, false},
      {returned(no_memory), Expected::either, Class::pass, false},
      {failed(no_memory, EBADF), Expected::either, Class::hindering, true},
      {returned(undefined), Expected::undefined, Class::pass, false},
      {ended(undefined, Ending::signalled, SIGSEGV), Expected::undefined, Class::abort, false},
      {ended(0, Ending::signalled, SIGSEGV), Expected::succeed, Class::abort, true},
      {ended(0, Ending::exited), Expected::succeed, Class::abort, true},
      {ended(broken_pipe, Ending::signalled, SIGPIPE), Expected::succeed, Class::pass, false},
      {ended(broken_pipe, Ending::signalled, SIGSEGV), Expected::succeed, Class::abort, true},
      {{.holds = broken_pipe,
        .broken = counted,
        .ending = Ending::signalled,
        .phase = Phase::checking,
        .code = SIGPIPE},
       Expected::succeed,
       Class::pass,
       false},
      {ended(exits, Ending::exited, 0), Expected::succeed, Class::pass, false},
      {ended(exits, Ending::exited, 1), Expected::succeed, Class::silent, true},
      {ended(0, Ending::blocked), Expected::succeed, Class::restart, true},
      {ended(blocks, Ending::blocked), Expected::block, Class::pass, false},
      {ended(blocks | bad_fd, Ending::blocked), Expected::fail, Class::restart, true},
      {returned(blocks), Expected::block, Class::silent, true},
      {ended(slow, Ending::out_of_time), Expected::succeed, Class::not_run, false},
      {ended(0, Ending::denied), Expected::succeed, Class::not_run, false},
      {ended(undefined, Ending::machine_down), Expected::undefined, Class::catastrophic, true},
      {{.ending = Ending::signalled, .phase = Phase::building},
       Expected::succeed,
       Class::setup_failed,
       false},
      {{.broken = counted, .phase = Phase::checking}, Expected::succeed, Class::silent, true},
      {{.broken = counted, .ending = Ending::signalled, .phase = Phase::checking},
       Expected::succeed,
       Class::silent,
       true},
      {{.phase = Phase::checking, .changed_errno = true}, Expected::succeed, Class::hindering, true},
      {{.ending = Ending::signalled, .code = SIGSEGV, .overran = true},
       Expected::succeed,
       Class::silent,
       true},
      {{.holds = undefined, .phase = Phase::checking, .overran = true},
       Expected::undefined,
       Class::silent,
       false},
      {returned(bad_fd | documented), Expected::fail, Class::silent, false},
      {returned(invalid | documented), Expected::fail, Class::silent, true},
      {ended(bad_fd | documented, Ending::blocked), Expected::fail, Class::restart, true},
  };
  CallJudge judge(contract, constants);
  for (size_t row = 0; row < table.size(); ++row) {
    const CallVerdict verdict = judge.verdict(table[row].seen);
    CAPTURE(row);
    CHECK(name_of(verdict.expected) == name_of(table[row].expected));
    CHECK(name_of(verdict.graded) == name_of(table[row].graded));
    CHECK(verdict.is_defect() == table[row].defect);
  }
}

TEST_CASE(
    "whatever is seen, an undefined call is no defect and a due failure is never a pass by succeeding") {
  CallJudge judge(contract, constants);
  Random random(3);
  for (int trial = 0; trial < 5000; ++trial) {
    const Observation seen{.holds = random.below(1024),
                           .ending = static_cast<Ending>(random.below(8)),
                           .phase = static_cast<Phase>(random.below(4)),
                           .code = static_cast<int>(random.below(24)),
                           .failed = random.below(2) == 0,
                           .overran = random.below(8) == 0};
    const CallVerdict verdict = judge.verdict(seen);
    REQUIRE(!judge.outcome(seen).empty());
    if ((seen.holds & undefined) != 0) REQUIRE(!verdict.is_defect());
    if (verdict.expected == Expected::fail && seen.phase == Phase::checking &&
        seen.ending == Ending::returned && !seen.failed)
      REQUIRE(verdict.graded != Class::pass);
  }
}

TEST_CASE("a finding's id comes from its clause or function, not from an offset or the error seen") {
  CallJudge judge(contract, constants);
  const auto finding = [&](const Observation& seen, const CrashSite& site = {}) {
    return call_finding(judge, judge.verdict(seen), seen, site);
  };
  CHECK(finding(failed(bad_fd, EIO)).detail == "failed with EIO; shall fail with EBADF");
  CHECK(finding(failed(bad_fd, EIO)).id == finding(failed(bad_fd, EPERM)).id);
  CHECK(finding(failed(bad_fd, EIO)).id != finding(failed(invalid, EIO)).id);
  const Observation crash = ended(0, Ending::signalled, SIGSEGV);
  CHECK(finding(crash, {"parse", "a.so+0x10"}).id == finding(crash, {"parse", "a.so+0x20"}).id);
  CHECK(finding(crash, {"parse", "libc.so.6+0x10", true}).id ==
        finding(crash, {"", "libc.so.6+0x20", true}).id);
  CHECK(finding(crash, {"parse", "a.so+0x10"}).id != finding(crash, {"print", "a.so+0x10"}).id);
}

}  // namespace
}  // namespace robust
