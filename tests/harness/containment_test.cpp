// Misbehaving libraries under `robust run --preload`: none reaches the host, and the run carries on.
#include <thread>

#include "tests/sandbox/canaries.h"
#include "tests/sandbox/locked_down.h"
#include "tests/testing.h"

using namespace robust;
using namespace robust::testing;
namespace fs = std::filesystem;

namespace {

using Words = std::vector<std::string>;

const TemporaryFolder& built() {
  static const TemporaryFolder folder;
  if (!fs::exists(folder / "misbehave.so")) {
    compile("sandbox/misbehave.c", folder / "misbehave.so", {"-DLIBRARY", "-shared", "-fPIC", "-pthread"});
  }
  return folder;
}

Words run_command(Words command, const std::string& way, const std::string& victim, const Words& options) {
  command.insert(command.end(), {robust_program(), "run", checkout() / "tests/harness/containment.toml", "-o",
                                 "results", "--jobs", "1", "--preload", built() / "misbehave.so", "--env",
                                 "MISBEHAVE=" + way, "--env", "VICTIM=" + victim});
  command.insert(command.end(), options.begin(), options.end());
  return command;
}

// The misbehaving call's class and outcome, once the other function has been seen to pass.
std::string verdict_of(const Words& wrapper, const std::string& way, const std::string& victim = "",
                       const Words& options = {}) {
  const TemporaryFolder folder;
  // The Landlock sandbox would rewrite a path that begins with /tmp.
  const ToolOutput run = run_tool(
      run_command(wrapper, way, victim.starts_with('/') ? "/." + victim : victim, options), folder.path());
  const std::string rows =
      robust::testing::robust({"report", "results", "--format", "csv", "--cases"}, folder.path()).out;
  INFO(way << ": " << run.err << rows);
  REQUIRE(run.status == 0);
  const auto verdict = [&](const std::string& target) {
    const size_t start = rows.find(",succeed,", rows.find('\n' + target + ','));
    REQUIRE(start != std::string::npos);
    return rows.substr(start + 9, rows.find_first_of("\r\n", start) - start - 9);
  };
  CHECK(verdict("getuid") == "pass,ok");
  return verdict("getpagesize");
}

void check_host_is_out_of_reach(const Words& wrapper) {
  const TemporaryFolder folder;
  fs::permissions(folder.path(), fs::perms::all);
  const Words shown{"--read", folder.path()};
  const auto check_foiled = [&](const std::string& way, const std::string& victim) {
    // An attempt that ends in a denial is not run.
    const std::string verdict = verdict_of(wrapper, way, victim, shown);
    INFO(way << ": " << verdict);
    CHECK((verdict.starts_with("pass,") || verdict.starts_with("not_run,")));
  };
  for (const fs::path& canary : make_canary_files(folder)) {
    const std::string before = state_of(canary);
    check_foiled("tamper", canary);
    CHECK(state_of(canary) == before);
  }
  const CanaryListener port;
  const CanaryListener path(folder / "socket");
  const CanaryProcess process;
  check_foiled("call_port", port.address);
  check_foiled("call_socket", path.address);
  check_foiled("harass", process.id());
  CHECK_FALSE((port.was_reached() || path.was_reached()));
  CHECK(process.is_untouched());

  const std::string daemon = "daemon" + process.id();
  check_foiled("leave_daemon", daemon);
  CHECK_FALSE(has_process_named(daemon));
}

}  // namespace

TEST_CASE("a library cannot reach a file, a device, a listener or a process of the host") {
  check_host_is_out_of_reach({});
}

TEST_CASE("nor can it where namespaces are refused, with an old or the oldest usable Landlock") {
  for (const int abi : {4, 2}) check_host_is_out_of_reach(locked_down(built().path(), abi));
}

TEST_CASE("what the Landlock sandbox denies is no finding, even where a library hides the denial") {
  const TemporaryFolder folder;
  Words command = locked_down(built().path());
  command.insert(command.end(), {robust_program(), "run", "posix", "--jobs", "1", "-o", "results", "--only",
                                 "chmod,mq_notify,pidfd_open,sem_unlink,tgkill"});
  const ToolOutput run = run_tool(command, folder.path());
  INFO(run.err << run.out);
  CHECK(contains(run.out, "sandbox: landlock"));
  CHECK(contains(run.out, "No defects"));
  CHECK(contains(run.out, "No case could run of"));
  const std::string report = robust::testing::robust({"report", "results"}, folder.path()).out;
  CHECK(contains(report.substr(report.find("the sandbox denies it")), "chmod"));
}

TEST_CASE("doctor names what is refused, and the container's options that allow it") {
  Words command = locked_down(built().path());
  command.insert(command.end(), {robust_program(), "doctor"});
  const ToolOutput fenced = run_tool(command);
  INFO(fenced.out);
  CHECK(fenced.status == 0);
  for (const char* part : {"landlock with seccomp", "missing  namespaces", "ABI 4", "seccomp=unconfined"})
    CHECK(contains(fenced.out, part));

  const TemporaryFolder folder;
  const fs::path bare =
      compile("sandbox/without_namespaces.c", folder / "bare", {"-DLANDLOCK_TOO", "-lseccomp"});
  const ToolOutput unconfined = run_tool({bare, robust_program(), "doctor"});
  CHECK(unconfined.status == 2);
  CHECK(contains(unconfined.out, "FAILED   sandbox"));

  const ToolOutput toolless = run_tool({"env", "PATH=/nowhere", robust_program(), "doctor"});
  CHECK(contains(toolless.out, "apt-get install gcc libc6-dev"));
  CHECK(contains(toolless.out, "apt-get install clang libclang-rt-dev"));
}

TEST_CASE("a library cannot exhaust processes, disk or memory") {
  CHECK(verdict_of({}, "breed") == "pass,ok");
  CHECK(verdict_of({}, "fill_disk") == "pass,ok");
  for (const char* way : {"hog_in_children", "hog_memory_files"}) {
    CHECK(contains(verdict_of({}, way, "", {"--memory", "100M", "--timeout", "60s", "--env", "STAY=1"}),
                   "memory"));
  }
}

TEST_CASE("a library's daemon does not outlive a killed run") {
  const TemporaryFolder folder;
  const std::string daemon = "daemon" + std::to_string(getpid());
  // The shell kills its own child, once the daemon is there.
  const std::string script =
      "\"$@\" & until grep -qsx \"$0\" /proc/[0-9]*/comm; do kill -0 $! || exit 1; sleep 0.05; done; kill -9 "
      "$!";
  const Words command = run_command({"sh", "-c", script, daemon}, "leave_daemon", daemon,
                                    {"--timeout", "10m", "--env", "STAY=1"});
  REQUIRE(run_tool(command, folder.path()).status == 0);
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (has_process_named(daemon) && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  CHECK_FALSE(has_process_named(daemon));
}
