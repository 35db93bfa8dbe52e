#include "sandbox/program.h"

#include <algorithm>
#include <csignal>
#include <thread>

#include "sandbox/symbols.h"
#include "tests/sandbox/confined.h"
#include "tests/testing.h"

using namespace robust;
using namespace robust::testing;
namespace fs = std::filesystem;

namespace {

void write_script(const fs::path& path, const std::string& text) {
  fs::create_directories(path.parent_path());
  write_file(path, text);
  fs::permissions(path, fs::perms::owner_all);
}

void build_greeter(const fs::path& program, const fs::path& libraries, const std::string& link_flag) {
  fs::create_directories(program.parent_path());
  fs::create_directories(libraries);
  compile("sandbox/greeting.c", libraries / "libgreeting.so", {"-shared", "-fPIC"});
  compile("sandbox/greeting.c", program, {"-DPROGRAM", "-L", libraries, "-lgreeting", link_flag});
}

std::string output_of(const fs::path& command) {
  const Program program = find_command(command);
  return run_confined({.visible = program.visible}, {{program.path}, {"PATH=" + program.search_path}}).output;
}

// The functions of a stack that lie in the test's own program.
std::string own_functions(const std::vector<CodePlace>& stack) {
  std::string names;
  for (const CodePlace& place : stack) {
    if (place.source.starts_with("stuck.c:")) names += place.function + " ";
  }
  return names;
}

}  // namespace

TEST_CASE("a tool's streams, status and folder are its own") {
  const ToolOutput output = run_tool({"sh", "-c", "pwd; cat; echo oops >&2; exit 3"}, "/usr");
  CHECK(output.status == 3);
  CHECK(output.out == "/usr\n");
  CHECK(output.err == "oops\n");
  CHECK(contains(error_of([] { run_tool({"no-such-tool"}); }), "no-such-tool"));
  CHECK(contains(error_of([] { run_tool({"sh"}, "/no/such/folder"); }), "/no/such/folder"));
}

TEST_CASE("a tool inherits no ignored signal and no descriptor") {
  const Descriptor stray(dup2(0, 77));
  const auto before = std::signal(SIGPIPE, SIG_IGN);
  CHECK(run_tool({"sh", "-c", "kill -PIPE $$"}).status == 128 + SIGPIPE);
  CHECK(run_tool({"test", "-e", "/proc/self/fd/77"}).status == 1);
  std::signal(SIGPIPE, before);
}

TEST_CASE("a system's program needs nothing more") {
  const Program program = find_command("sh");
  CHECK(program.visible.empty());
  CHECK(program.file == fs::canonical("/bin/sh"));
  CHECK(contains(error_of([] { find_command("no-such-program"); }), "no-such-program"));
}

TEST_CASE("a program in a private folder runs with its library, also through a link") {
  const TemporaryFolder home;
  build_greeter(home / "build/tool", home / "deps", "-Wl,-rpath,$ORIGIN/../deps");
  fs::create_symlink("build/tool", home / "alias");
  CHECK(output_of(home / "build/tool") == "hello\n");
  CHECK(output_of(home / "alias") == "hello\n");
}

TEST_CASE("a wrapper script brings the code that it names, and no data") {
  const TemporaryFolder home;
  build_greeter(home / "real/tool", home / "deps", "-g");
  write_file(home / "secret", "secret\n");
  write_script(home / "scripts/wrapper",
               "#!/usr/bin/env sh\nhere=$(dirname \"$0\")\ncat \"$here/../secret\" 2>/dev/null\n"
               "LD_LIBRARY_PATH=\"$here/../deps\" exec \"$here/../real/tool\"\n");
  CHECK(output_of(home / "scripts/wrapper") == "hello\n");
  CHECK(find_command(home / "scripts/wrapper").executable == fs::canonical("/bin/sh"));
}

TEST_CASE("a script that cannot start is refused with the cause") {
  const TemporaryFolder home;
  const auto error_for = [&](const std::string& text) {
    write_script(home / "script", text);
    return error_of([&] { find_command(home / "script"); });
  };
  CHECK(contains(error_for("#!/no/such/shell\n"), "/no/such/shell"));
  CHECK(contains(error_for("#!/bin/sh\r\n"), "CRLF"));
  CHECK(contains(error_for("#!" + (home / "script").string() + "\n"), "circle"));
}

TEST_CASE("the build id is the linker's, and a damaged file has none") {
  const TemporaryFolder folder;
  const fs::path program = compile("sandbox/stuck.c", folder / "stuck", {"-Wl,--build-id=0x00c0ffee"});
  CHECK(build_id(program) == "00c0ffee");
  write_file(folder / "cut", read_file(program).substr(0, 100));
  CHECK(build_id(folder / "cut").empty());
  CHECK_FALSE(read_elf(checkout() / "CMakeLists.txt"));
}

TEST_CASE("the stack of a confined program is named, asleep or running") {
  const TemporaryFolder folder;
  const fs::path program =
      compile("sandbox/stuck.c", folder / "stuck", {"-g", "-O1", "-fomit-frame-pointer"});
  for (const bool spins : {false, true}) {
    const Pipe input = make_pipe();
    const Pipe output = make_pipe();
    Command command{.arguments = {"/stuck"}, .descriptors = {{0, input.read.get()}, {1, output.write.get()}}};
    if (spins) command.arguments.emplace_back("spin");
    const Sandbox sandbox({.visible = {{program, "/stuck"}}}, command);
    char ready = 0;
    REQUIRE(read(output.read.get(), &ready, 1) == 1);
    const pid_t process = sandbox.processes().at(0);

    const std::vector<CodePlace> stack = sample_stack(process);
    REQUIRE(own_functions(stack) == "innermost middle main ");
    if (!spins) {
      std::vector<CodePlace> undisturbed;
      while ((undisturbed = stack_of(process)).empty()) std::this_thread::yield();
      CHECK(undisturbed[0].module.filename().string().starts_with("libc"));
    }

    const CodePlace middle = *std::ranges::find(stack, "middle", &CodePlace::function);
    CHECK(middle.module == "/stuck");
    CHECK(middle.source == "stuck.c:11");
    REQUIRE(run_tool({"strip", program, "-o", folder / "stripped"}).status == 0);
    const CodePlace stripped = find_place(folder / "stripped", middle.offset);
    CHECK(stripped.function.empty());
    CHECK(stripped.routine == middle.routine);
  }
}
