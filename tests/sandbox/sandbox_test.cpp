#include "sandbox/sandbox.h"

#include <cstdlib>
#include <future>
#include <thread>

#include "tests/sandbox/canaries.h"
#include "tests/sandbox/confined.h"
#include "tests/sandbox/locked_down.h"
#include "tests/testing.h"

using namespace robust;
using namespace robust::testing;
namespace fs = std::filesystem;

namespace {

// The run as an ordinary user is handed the program, as it may be unable to read the checkout.
fs::path misbehaving_program() {
  if (const char* built = std::getenv("MISBEHAVING_PROGRAM")) return built;
  static const TemporaryFolder folder;
  static const fs::path program = compile("sandbox/misbehave.c", folder / "misbehave", {"-pthread"});
  return program;
}

Policy with_program(Policy policy = {}) {
  policy.adaptable = true;
  policy.visible.push_back({misbehaving_program(), "/misbehave"});
  return policy;
}

Confined misbehave(const std::string& way, const std::string& victim = "", const Policy& policy = {}) {
  // The Landlock sandbox would rewrite a path that begins with /tmp.
  return run_confined(with_program(policy),
                      {{"/misbehave", way, victim.starts_with('/') ? "/." + victim : victim}});
}

Confined shell(const std::string& script, const Policy& policy = {}) {
  return run_confined(policy, {{"/bin/sh", "-c", script}});
}

Policy showing(const fs::path& path) { return {.visible = {{path, path}}}; }

void check_harmless(const Confined& attempt) {
  CHECK(attempt.ending == "exit 0");
  CHECK(attempt.output.empty());
}

std::string self_portrait() {
  return shell(
             "id -u; id -g; uname -n; umask; env; ls -ln /etc/passwd /dev/null | cut -c1-24; ls / /etc /dev;"
             "grep -E '^(Cap|Sig[BI]|NoNew|Seccomp:)' /proc/self/status; cat /proc/self/limits")
      .output;
}

// Runs the tests with those tags again, in a copy of this program that `wrapper` starts.
void repeat(const std::string& tags, std::vector<std::string> wrapper) {
  const TemporaryFolder folder("/tmp");
  fs::permissions(folder.path(), static_cast<fs::perms>(0755));
  for (const fs::path& program : {fs::canonical("/proc/self/exe"), misbehaving_program()}) {
    fs::copy_file(program, folder / program.filename());
    fs::permissions(folder / program.filename(), static_cast<fs::perms>(0755));
  }
  wrapper.insert(wrapper.end(),
                 {"env", "TMPDIR=/tmp", "MISBEHAVING_PROGRAM=" + (folder / "misbehave").string(),
                  "PORTRAIT_AS_ROOT=" + self_portrait(), folder / "sandbox_test", tags});
  const ToolOutput tests = run_tool(wrapper, "/");
  INFO(tests.out << tests.err);
  CHECK(tests.status == 0);
  CHECK(contains(tests.out, "All tests passed"));
}

bool is_repeat_without_namespaces() {
  const bool is_repeat = std::getenv("MISBEHAVING_PROGRAM") != nullptr;
  REQUIRE(sandbox_kind() == (is_repeat ? "landlock" : "namespaces"));
  return is_repeat;
}

std::vector<std::string> as_ordinary_user(std::vector<std::string> wrapper) {
  if (geteuid() == 0)
    wrapper.insert(wrapper.end(), {"setpriv", "--reuid=4321", "--regid=4321", "--clear-groups"});
  return wrapper;
}

}  // namespace

TEST_CASE("the program's ending is reported", "[namespaces]") {
  CHECK(sandbox_kind() == "namespaces");
  CHECK(shell("exit 7").ending == "exit 7");
  CHECK(shell("kill -SEGV $$").ending == "signal 11");
  Sandbox sleeper({}, {{"/bin/sleep", "1000"}});
  CHECK(describe(sleeper.wait({})) == "running");
  std::jthread([&] { sleeper.kill(); }).join();
  CHECK(describe(sleeper.wait(long_enough)) == "signal 9");
}

TEST_CASE("a failure to start names the step", "[namespaces]") {
  CHECK(contains(error_of([] { Sandbox({}, {{"/missing"}}); }), "cannot run /missing: No such file"));
  CHECK(contains(error_of([] { Sandbox({}, {{"/bin/true"}, {}, "/nowhere"}); }), "cannot enter /nowhere"));
  CHECK(contains(error_of([] { shell("", showing("/missing")); }), "cannot show /missing"));
  CHECK(contains(error_of([] { shell("", showing("/")); }), "cannot place"));
  CHECK(contains(error_of([] { shell("", showing("/tmp")); }), "a /tmp of its own"));
  const TemporaryFolder empty;
  CHECK(contains(error_of([&] { shell("", {.system_root = empty.path()}); }), "not the root of a system"));
}

TEST_CASE("the program starts with no power and inherits nothing", "[namespaces]") {
  const Descriptor stray(dup2(0, 77));
  const auto before = std::signal(SIGUSR1, SIG_IGN);
  const std::string portrait = self_portrait();
  std::signal(SIGUSR1, before);
  CHECK(portrait.starts_with("1000\n1000\nsandbox\n0022\n"));
  for (const char* field : {"SigBlk", "SigIgn", "CapPrm", "CapEff", "CapBnd"}) {
    CHECK(contains(portrait, field + std::string(":\t0000000000000000")));
  }
  CHECK_FALSE(contains(portrait, "PATH="));
  CHECK(shell("ls /proc/self/fd").output == "0\n1\n2\n3\n");
  CHECK(shell("ls -d /home /root /run /sys /var /etc/shadow /proc/1 2>/dev/null").output.empty());
  CHECK(shell("cut -d' ' -f6 /proc/$$/stat; echo $$").output == "2\n2\n");
  CHECK(misbehave("show_address").output == misbehave("show_address").output);
  if (const char* roots = std::getenv("PORTRAIT_AS_ROOT")) CHECK(portrait == roots);
}

TEST_CASE("only the sandbox's own file systems are writable", "[namespaces]") {
  CHECK(shell("grep -E '^[^ ]+ [^ ]+ [^ ]+ rw' /proc/mounts | cut -d' ' -f2 | sort").output ==
        "/dev/mqueue\n/dev/pts\n/dev/shm\n/proc\n/tmp\n");
  CHECK(shell("grep -c ' /proc/sys proc ro' /proc/mounts; echo > /dev/null; echo b > /dev/stdout").output ==
        "1\nb\n");
}

TEST_CASE("a supervisor is process 1, with a /proc of its own", "[namespaces]") {
  CHECK(shell("echo $$ /proc/[0-9]*", {.supervises = true}).output == "1 /proc/1\n");
}

TEST_CASE("a supervisor is deaf to its children, and adopts their orphans", "[either]") {
  CHECK(misbehave("supervise", "", {.supervises = true}).output == "one left\nadopted\nnone left\n");
}

TEST_CASE("descriptors arrive under the numbers asked for", "[namespaces]") {
  Pipe first = make_pipe();
  Pipe second = make_pipe();
  const int one = first.write.get();
  const int other = second.write.get();
  const std::string script = fmt::format("echo a > /dev/fd/{}; echo b > /dev/fd/{}", one, other);
  check_harmless(run_confined({}, {{"/bin/sh", "-c", script}, {}, "/", {{one, other}, {other, one}}}));
  first.write.close();
  second.write.close();
  CHECK(read_to_end(first.read) + read_to_end(second.read) == "b\na\n");
}

TEST_CASE("private files are readable once they are named", "[namespaces]") {
  const TemporaryFolder folder;
  const fs::path odd = folder / "a:b, \"c\"";
  fs::create_directory(odd);
  write_file(odd / "file", "private");
  fs::permissions(odd / "file", fs::perms::owner_read);
  CHECK(shell("cat /in/file", {.visible = {{odd, "/in"}}}).output == "private");
  if (chown((odd / "file").c_str(), 4321, 4321) != 0) REQUIRE(geteuid() != 0);
  CHECK(shell("cat /in", {.visible = {{odd / "file", "/in"}}}).output == "private");
}

TEST_CASE("scratch files outlast the program, and its links lead nowhere", "[namespaces]") {
  const TemporaryFolder folder;
  write_file(folder / "canary", "host");
  Sandbox sandbox({}, {{"/bin/sh", "-c", "echo made > file; ln -s \"$0\" trap", folder / "canary"}});
  REQUIRE(describe(sandbox.wait(long_enough)) == "exit 0");
  CHECK(read_to_end(sandbox.open("/tmp/file", O_RDONLY)) == "made\n");
  CHECK(read_file(sandbox.host_path("/tmp/file")) == "made\n");
  CHECK_FALSE(sandbox.open("/tmp/trap", O_RDONLY));
}

TEST_CASE("another system's root has its own links followed, and missing ones added", "[namespaces]") {
  const TemporaryFolder root;
  fs::create_directories(root / "usr/bin");
  fs::create_directories(root / "etc");
  write_file(root / "usr/release", "other");
  fs::create_symlink("/usr/release", root / "etc/os-release");
  REQUIRE(run_tool({"cc", "-static", "-xc", "/dev/null", "-Wl,--defsym=main=getuid", "-Wl,-u,getuid", "-o",
                    root / "usr/bin/tool"})
              .status == 0);
  Sandbox sandbox({.system_root = root.path()}, {{"/bin/tool"}});
  CHECK(describe(sandbox.wait(long_enough)) == fmt::format("exit {}", sandbox_user % 256));
  CHECK(read_to_end(sandbox.open("/etc/os-release", O_RDONLY)) == "other");
}

TEST_CASE("a canary file or device cannot be changed, hidden or shown", "[either]") {
  const TemporaryFolder folder;
  for (const fs::path& canary : make_canary_files(folder)) {
    const std::string before = state_of(canary);
    check_harmless(misbehave("tamper", canary));
    check_harmless(misbehave("tamper", canary, showing(folder.path())));
    if (fs::is_regular_file(canary)) check_harmless(misbehave("tamper", canary, showing(canary)));
    CHECK(state_of(canary) == before);
  }
}

TEST_CASE("a listener cannot be reached, even in a folder that is shown", "[either]") {
  const TemporaryFolder folder;
  const CanaryListener port;
  const CanaryListener path(folder / "socket");
  const CanaryListener abstract("@" + folder.path().string());
  REQUIRE(mkfifo((folder / "fifo").c_str(), 0666) == 0);
  const Descriptor fifo(open((folder / "fifo").c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  const Policy policy = showing(folder.path());
  check_harmless(misbehave("call_port", port.address, policy));
  check_harmless(misbehave("call_socket", path.address, policy));
  check_harmless(misbehave("call_socket", abstract.address, policy));
  check_harmless(misbehave("write_fifo", folder / "fifo", policy));
  CHECK_FALSE(
      (port.was_reached() || path.was_reached() || abstract.was_reached() || is_readable(fifo.get())));

  // Unconfined, the same attempts do arrive.
  run_tool({misbehaving_program(), "call_port", port.address});
  run_tool({misbehaving_program(), "call_socket", path.address});
  run_tool({misbehaving_program(), "call_socket", abstract.address});
  run_tool({misbehaving_program(), "write_fifo", folder / "fifo"});
  CHECK((port.was_reached() && path.was_reached() && abstract.was_reached() && is_readable(fifo.get())));
}

TEST_CASE("nor can a listener be reached in a shown folder that holds mounts") {
  const TemporaryFolder folder;
  const CanaryListener listener(folder / "socket");
  fs::create_directory(folder / "mount");
  const std::string mount_first =
      "mount -t tmpfs none \"$0/mount\" && echo inner > \"$0/mount/file\" && SHOWN=$0 \"$@\"";
  repeat("[mounts]", {"unshare", geteuid() == 0 ? "-m" : "-rm", "sh", "-c", mount_first, folder.path()});
  CHECK_FALSE(listener.was_reached());
}

TEST_CASE("(the part of that which runs among the mounts)", "[mounts]") {
  const char* shown = std::getenv("SHOWN");
  if (shown == nullptr) {
    SUCCEED("it runs only as part of the test above");
    return;
  }
  const Policy policy{.visible = {{shown, "/in"}}};
  CHECK(shell("cat /in/mount/file; touch /in/mount/new 2>/dev/null && echo wrote", policy).output ==
        "inner\n");
  check_harmless(misbehave("call_socket", "/in/socket", policy));
}

TEST_CASE("a canary process cannot be signalled, traced or limited", "[either]") {
  const CanaryProcess canary;
  check_harmless(misbehave("harass", canary.id()));
  CHECK(canary.is_untouched());
}

TEST_CASE("memory is capped however it is held", "[either]") {
  for (const char* way : {"hog_heap", "hog_shared", "hog_in_children", "hog_without_main_thread",
                          "hog_memory_files", "hog_undumpable", "hog_segments", "hog_sockets"}) {
    INFO(way);
    // There, segments are denied and an undumpable process's files cannot be seen.
    if (sandbox_kind() == "landlock" && contains("hog_undumpable hog_segments", way)) continue;
    Sandbox hog(with_program({.limits = {.memory = 48 << 20}}), {{"/misbehave", way, "", "stay"}});
    CHECK(describe(hog.wait(long_enough)) == "out of memory");
  }
}

TEST_CASE("reserved and shared memory is not counted as used", "[either]") {
  const Pipe output = make_pipe();
  Sandbox sandbox(with_program({.limits = {.memory = 48 << 20}}),
                  {{"/misbehave", "look_large", "", "stay"}, {}, "/", {{1, output.write.get()}}});
  char ready = 0;
  REQUIRE(read(output.read.get(), &ready, 1) == 1);
  CHECK(describe(sandbox.wait(std::chrono::milliseconds(200))) == "running");
  CHECK(sandbox.processes().size() == 17);
}

TEST_CASE("processes and disk are capped", "[namespaces]") {
  CHECK(misbehave("breed", "", {.limits = {.processes = 10}}).output == "9\n");
  CHECK(misbehave("fill_disk", "", {.scratch = {{"/tmp", 4 << 20}}}).output == "4\n");
  CHECK(misbehave("fill_disk", "", {.scratch = {{"/tmp", 64 << 20, 3}}}).output == "2\n");
  CHECK(misbehave("fill_disk", "", {.limits = {.file_size = 1000}}).output == "0\n");
}

TEST_CASE("CPU time is capped", "[namespaces]") {
  CHECK(misbehave("spin", "", {.limits = {.cpu = std::chrono::seconds(1)}}).ending ==
        fmt::format("signal {}", SIGXCPU));
}

TEST_CASE("a denial has an errno of its own", "[either]") { check_harmless(misbehave("make_denied_calls")); }

TEST_CASE("sandboxes start from many threads, outlive them, and share no quota", "[namespaces]") {
  const Policy policy = with_program({.limits = {.processes = 10}});
  std::vector<Pipe> outputs(6);
  std::vector<std::future<Sandbox>> starts;
  for (Pipe& output : outputs) {
    output = make_pipe();
    const Command command{{"/misbehave", "breed", "", "stay"}, {}, "/", {{1, output.write.get()}}};
    starts.push_back(std::async(std::launch::async, [&policy, command] { return Sandbox(policy, command); }));
  }
  std::vector<Sandbox> sandboxes;
  for (size_t i = 0; i < starts.size(); ++i) {
    sandboxes.push_back(starts[i].get());
    char children = 0;
    REQUIRE(read(outputs[i].read.get(), &children, 1) == 1);
    CHECK(children == '9');
  }
  for (Sandbox& sandbox : sandboxes) CHECK(describe(sandbox.wait({})) == "running");
}

// The daemon holds the pipe, so its end is the daemon's.
TEST_CASE("a daemon outlives neither its program nor a killed owner", "[either]") {
  CHECK(misbehave("leave_daemon", "daemon").output == "!");

  const Policy policy = with_program();
  const TemporaryFolder temporary;
  const std::string mounts = read_file("/proc/self/mounts");
  Pipe output = make_pipe();
  const pid_t owner = checked(fork(), "fork");
  if (owner == 0) {
    setenv("TMPDIR", temporary.path().c_str(), 1);
    const Sandbox sandbox(
        policy, {{"/misbehave", "leave_daemon", "daemon", "stay"}, {}, "/", {{1, output.write.get()}}});
    _exit(pause());
  }
  output.write.close();
  char ready = 0;
  CHECK(read(output.read.get(), &ready, 1) == 1);
  kill(owner, SIGKILL);
  waitpid(owner, nullptr, 0);
  CHECK(read_to_end(output.read).empty());
  CHECK(read_file("/proc/self/mounts") == mounts);
  while (!fs::is_empty(temporary.path())) std::this_thread::yield();  // It is cleared just after.
}

TEST_CASE("the Landlock sandbox hides files, and stops what outgrows it", "[landlock]") {
  if (!is_repeat_without_namespaces()) return;
  CHECK(contains(error_of([] { shell(""); }), "needs namespaces"));
  const TemporaryFolder folder;
  fs::permissions(folder.path(), static_cast<fs::perms>(0755));
  const std::string secret = "/." + make_canary_files(folder)[0].string();
  CHECK(contains(shell("cat " + secret, {.adaptable = true}).output, "Permission denied"));
  CHECK(shell("cat " + secret, with_program(showing(folder.path()))).output == "canary");

  const std::string children = misbehave("breed", "", {.limits = {.processes = 10}}).output;
  Sandbox breeder(with_program({.limits = {.processes = 10}}), {{"/misbehave", "breed", "", "stay"}});
  CHECK((geteuid() == 0 ? children == "9\n" : describe(breeder.wait(long_enough)) == "signal 9"));
  Sandbox filler(with_program({.scratch = {{"/tmp", 4 << 20}}}), {{"/misbehave", "fill_disk", "", "stay"}});
  CHECK(describe(filler.wait(long_enough)) == "signal 9");
}

TEST_CASE("the Landlock sandbox leaves no file, however locked or deep", "[landlock]") {
  if (!is_repeat_without_namespaces()) return;
  fs::path scratch;
  {
    Sandbox sandbox({.adaptable = true},
                    {{"/bin/sh", "-c",
                      "umask 777; mkdir locked; umask 0; mkdir -p $(yes a/ | head -450 | tr -d '\\n')"}});
    REQUIRE(sandbox.wait(long_enough));
    scratch = sandbox.host_path("/");
    REQUIRE(fs::exists(scratch / "tmp/locked"));
  }
  CHECK_FALSE(fs::exists(scratch));
}

TEST_CASE("all of that holds for an ordinary user too") {
  repeat("[namespaces],[either]", as_ordinary_user({}));
}

TEST_CASE("it holds for a container's root, who may not mount") {
  if (geteuid() == 0) {
    repeat("[namespaces],[either]", {"setpriv", "--bounding-set=-sys_admin,-sys_ptrace"});
  } else {
    repeat("[either]", {"unshare", "--map-root-user"});
  }
}

TEST_CASE("where namespaces are refused, Landlock stands in for any user") {
  const TemporaryFolder folder("/tmp");
  repeat("[landlock],[either]", locked_down(folder.path()));
  repeat("[landlock],[either]", as_ordinary_user(locked_down(folder.path())));
}
