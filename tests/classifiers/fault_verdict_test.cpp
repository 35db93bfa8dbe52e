#include "classifiers/fault_verdict.h"

#include <csignal>

#include "classifiers/fault_message.h"
#include "tests/testing.h"

using namespace robust;

namespace {

using Event = FileEvent::Kind;

FileContent file(std::uint64_t version) { return {FileContent::Kind::file, 10, version}; }
const FileContent absent;
const FileContent empty{FileContent::Kind::file};
const Fault io_error{.name = "EIO", .error = EIO};

FaultRun run(int status, FileChanges files, std::string errors = "") {
  return {{.status = status, .errors = std::move(errors)}, std::move(files)};
}

FaultReference reference(FileChanges files, const std::vector<FileEvent>& history = {}) {
  return {run(0, std::move(files)), history, {"*.pyc"}, "tool /tmp/named/out", std::nullopt};
}

std::string outcome(const FaultReference& usual, const FaultRun& faulted) {
  return classify_fault(usual, faulted, io_error).outcome;
}

}  // namespace

TEST_CASE("a deleted input is lost only if its own replacement is wrong") {
  const FileChange a_gone{file(1), absent, true};
  const FileChange b_gone{file(2), absent, true};
  const auto usual =
      reference({{"a", a_gone}, {"b", b_gone}, {"a.gz", {absent, file(3)}}, {"b.gz", {absent, file(4)}}},
                {{Event::read, "1", "a"},
                 {Event::wrote, "1", "a.gz"},
                 {Event::removed, "1", "a"},
                 {Event::read, "1", "b"},
                 {Event::wrote, "1", "b.gz"},
                 {Event::removed, "1", "b"}});
  CHECK(outcome(usual, run(1, {{"a", a_gone}, {"a.gz", {absent, file(3)}}}, "b: failed")) == "reported");
  CHECK(outcome(usual, run(1, {{"a", a_gone}, {"a.gz", {absent, file(9)}}}, "a: failed")) == "data_lost");
  CHECK(outcome(usual, run(1, {{"b", b_gone}, {"a.gz", {absent, file(3)}}}, "b: failed")) == "data_lost");
}

TEST_CASE("an archive that lacks one input has not lost the others") {
  const FileChange gone{file(1), absent, true};
  const auto usual =
      reference({{"a", gone}, {"b", gone}, {"all", {absent, file(3)}}}, {{Event::wrote, "1", "all"},
                                                                         {Event::read, "1", "a"},
                                                                         {Event::read, "1", "b"},
                                                                         {Event::wrote, "1", "all"},
                                                                         {Event::removed, "1", "a"},
                                                                         {Event::removed, "1", "b"}});
  FaultRun partly = run(1, {{"a", gone}, {"all", {absent, file(9)}}}, "b: failed");
  CHECK(outcome(usual, partly) == "reported");
  partly.files["a"].exposed = true;
  CHECK(outcome(usual, partly) == "data_lost");
}

TEST_CASE("a backup, or a complete earlier update, is no loss") {
  const auto usual = reference({{"a", {file(1), file(3), true}}, {"a.bak", {absent, file(1)}}},
                               {{Event::renamed, "1", "t", "a", file(2)}});
  CHECK(outcome(usual, run(1, {{"a", {file(1), empty}}, {"a.bak", {absent, file(1)}}}, "failed")) ==
        "reported");
  CHECK(outcome(usual, run(1, {{"a", {file(1), file(2)}}}, "failed")) == "reported");
  CHECK(outcome(usual, run(1, {{"a", {file(1), empty}}, {"leftover", {absent, file(1)}}}, "failed")) ==
        "data_lost");
}

TEST_CASE("leftovers, caches and unnamed temporary files are no results") {
  const FileChange made{absent, file(1)};
  const auto usual = reference({{"x.pyc", made}, {"/tmp/cache", made}, {"/tmp/named/out", made}});
  CHECK(outcome(usual, run(0, {{"/tmp/named/out", made}, {"leftover", made}})) == "masked");
  CHECK(outcome(usual, run(0, {{"x.pyc", made}, {"/tmp/cache", made}})) == "wrong_output");
}

TEST_CASE("an output that once differs without a fault is never compared again") {
  auto usual = reference({{"out", {absent, file(1)}}});
  const FaultRun later = run(0, {{"out", {absent, file(2)}}});
  CHECK(outcome(usual, later) == "wrong_output");
  usual.learn(run(0, {{"out", {absent, file(3)}}}));
  CHECK(outcome(usual, later) == "unstable");
  CHECK(usual.unstable() == std::vector<std::string>{"out"});
}

TEST_CASE("an abort that names the fault was on purpose") {
  FaultRun aborted{{ProgramEnd::signalled, SIGABRT, ProgramCrash{SIGABRT}, "tool: out of memory"}};
  const Fault no_memory{.error = ENOMEM};
  CHECK(!classify_fault(reference({}), aborted, no_memory).excuse.empty());
  aborted.program.errors = "tool: a.c:1: grow: Assertion `memory != NULL' failed.";
  CHECK(classify_fault(reference({}), aborted, no_memory).excuse.empty());
}

TEST_CASE("a message blames another error only if it gives that as its reason") {
  CHECK(other_error_in("tool: in: Success\n", EIO) == "Success");
  CHECK(other_error_in("OSError: [Errno 2] No such file or directory: 'in'\n", EIO) ==
        "No such file or directory");
  CHECK(other_error_in("Success is not to be had\n", EIO).empty());
  CHECK(other_error_in("in: I/O error\nout: Bad file descriptor\n", EIO).empty());
  CHECK(unusual_lines("17 records in 0.25 s\nfailed\n", "3 records in 1.5 s\n") == "failed\n");
}
