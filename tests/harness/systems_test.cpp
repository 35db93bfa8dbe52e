// `robust run` on other systems than this one, and after this one has gone down.
#include <fmt/core.h>
#include <sys/utsname.h>

#include <csignal>
#include <nlohmann/json.hpp>
#include <thread>

#include "reports/database.h"
#include "sandbox/descriptor.h"
#include "sandbox/elf_file.h"
#include "tests/testing.h"

namespace robust {
namespace {

namespace fs = std::filesystem;
using nlohmann::json;
using testing::contains;
using Words = std::vector<std::string>;

std::string processor() {
  utsname host{};
  uname(&host);
  return host.machine;
}

json run(const fs::path& folder, Words words) {
  words.insert(words.begin(), "run");
  words.insert(words.end(), {"-o", "results", "--overwrite"});
  const ToolOutput ran = testing::robust(words, folder);
  INFO(ran.err);
  REQUIRE(ran.status == 0);
  return json::parse(testing::robust({"report", "results", "--format", "json"}, folder).out);
}

void check_refusal(const fs::path& folder, Words words, const std::string& message) {
  words.insert(words.begin(), {"run", "posix", "--only", "abs"});
  const ToolOutput refused = testing::robust(words, folder);
  INFO(refused.err);
  CHECK(refused.status == 2);
  CHECK(contains(refused.err, message));
}

fs::path reproducer_of(const json& report, const fs::path& folder) {
  REQUIRE(report["findings"].size() == 1);
  REQUIRE(testing::robust({"repro", "results", report["findings"][0]["id"], "-o", "repro"}, folder).status ==
          0);
  return folder / "repro/run.sh";
}

// A release as mmdebstrap unpacks one, with absolute links and no /lib. It has a header and a library that
// the host lacks, and lacks the host's libcrypt.
fs::path make_root(const fs::path& root, const std::string& twice) {
  const fs::path libraries = "/usr/lib/" + processor() + "-linux-gnu";
  const fs::path own = root / libraries.relative_path();
  const fs::path loader = read_elf("/bin/true")->interpreter;
  const fs::path loader_link = root / "usr" / loader.relative_path();
  for (const fs::path& folder : {own, root / "usr/bin", loader_link.parent_path()})
    fs::create_directories(folder);
  for (const char* name : {"libc.so", "libc.so.6", "libc_nonshared.a", "Scrt1.o", "crti.o", "crtn.o"})
    fs::copy_file(libraries / name, own / name);
  fs::copy_file(loader, own / loader.filename());
  fs::create_symlink(libraries / loader.filename(), loader_link);
  for (const char* name : {"sh", "true"}) fs::copy_file(fs::path("/bin") / name, root / "usr/bin" / name);
  fs::create_directories(root / "usr/include");
  write_file(root / "usr/include/stdlib.h", "#include_next <stdlib.h>\n");
  write_file(root / "usr/include/own.h", "int twice(int);\n");
  write_file(root / "own.c", "int twice(int n) { return " + twice + "; }\n");
  REQUIRE(run_tool({"cc", "-shared", "-Wl,-soname,libown.so.1", "-o", own / "libown.so.1", root / "own.c"})
              .status == 0);
  fs::create_symlink(libraries / "libown.so.1", own / "libown.so");
  return root;
}

TEST_CASE("a root is tested with its own headers and libraries, and a reproducer takes another") {
  const TemporaryFolder folder;
  fs::permissions(folder.path(), fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
  const fs::path faulty = make_root(folder / "a faulty, one's root", "n == 2 ? 5 : 2 * n");
  const fs::path mended = make_root(folder / "mended", "2 * n");
  write_file(folder / "own.toml", R"toml(header = "own.h"
    headers = ["crypt.h"]
    libraries = ["own", "crypt"]
    [twice]
    signature = "int (small n)"
    ensures.doubled = "result == 2 * n"
    [crypt_preferred_method]
    signature = "const char * ()"
    [type.small]
    c = "int"
    values = { one = 1, two = 2 }
  )toml");
  const std::string other_headers =
      fmt::format("--cflags=-idirafter /usr/include -idirafter /usr/include/{}-linux-gnu", processor());
  const json report = run(folder.path(), {"own.toml", "--sysroot", faulty, other_headers});
  CHECK(report["system"]["loaded"][0]["path"].get<std::string>().starts_with(faulty.string()));
  CHECK(report["totals"]["pass"] == 1);
  CHECK(report["missing"][0]["name"] == "crypt_preferred_method");
  const fs::path script = reproducer_of(report, folder.path());
  CHECK(run_tool({script}).status == 1);
  CHECK(run_tool({script, mended}).status == 0);
  CHECK(run_tool({script, "--host"}).status == 125);
  CHECK(run_tool({script, "--libc-build", mended}).status == 125);

  const fs::path elsewhere = mended / "usr/lib" / (processor() + "-linux-gnu");
  check_refusal(folder.path(),
                {"--sysroot", faulty, other_headers, "--read", elsewhere, "--env",
                 "LD_LIBRARY_PATH=" + elsewhere.string()},
                "the runner loaded " + (elsewhere / "libc.so.6").string());
}

TEST_CASE("a build of musl is tested where it lies, with its own loader") {
  const TemporaryFolder folder;
  const fs::path build = folder / "musl";
  const std::string triplet = processor() + "-linux-musl";
  fs::create_directories(build);
  fs::copy("/usr/lib/" + triplet, build / "lib");
  fs::create_directory_symlink("/usr/include/" + triplet, build / "include");
  write_file(build / "config.mak", "ARCH = " + processor() + "\nsrcdir = .\n");
  write_file(folder / "glibc.toml", R"toml(header = "unistd.h"
    [confstr]
    signature = "size_t ()"
    call = "confstr(_CS_GNU_LIBC_VERSION, 0, 0)"
    ensures.is_glibc = "result > 0"
  )toml");
  const json report = run(folder.path(), {"glibc.toml", "--libc-build", build});
  CHECK(report["system"]["loaded"][0]["path"] == (build / "lib/libc.so").string());
  const fs::path script = reproducer_of(report, folder.path());
  CHECK(run_tool({script}).status == 1);
  CHECK(run_tool({script, "--host"}).status == 0);
  fs::remove(build / "lib/libc.so");
  CHECK(run_tool({script}).status == 125);
}

TEST_CASE("what is no system is refused") {
  const TemporaryFolder folder;
  fs::create_directories(folder / "bare/usr");
  check_refusal(folder.path(), {"--sysroot", "absent"}, "--sysroot: cannot read absent");
  check_refusal(folder.path(), {"--sysroot", "."}, "is not the root of a system");
  check_refusal(folder.path(), {"--sysroot", "bare"}, "has no C headers");
  check_refusal(folder.path(), {"--libc-build", "bare"}, "is not where glibc or musl was built");
  check_refusal(folder.path(), {"--libc-build", "bare", "--sysroot", "bare"}, "give one");
  check_refusal(folder.path(), {"--kernel", "absent"}, "--kernel: cannot read absent");
  check_refusal(folder.path(), {"--kernel-args", "quiet"}, "--kernel-args needs --kernel");
}

// Kills the run once `sign` finds a row in its results, and makes those look as if from the boot `boot`.
void go_down_during(Words words, const fs::path& results, const char* sign, const char* boot) {
  words.insert(words.begin(), testing::robust_program());
  const auto [ours, theirs] = make_socket_pair();
  const auto has_come = [&] {
    return is_database(results) && Database(results, Database::Access::read).number(sign) > 0;
  };
  const ToolOutput killed = run_tool_on(theirs.get(), words, [&](pid_t process) {
    for (int tries = 0; tries < 6000 && !has_come(); ++tries)
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
    kill(process, SIGKILL);
  });
  INFO(killed.err);
  REQUIRE(has_come());
  Database(results, Database::Access::write)
      .run("UPDATE begun SET boot = ? WHERE boot LIKE '%-%'", std::string_view(boot));
}

TEST_CASE("the case during which the host went down is named on --resume, and not run again") {
  const TemporaryFolder folder;
  const fs::path results = folder / "results";
  // The third case stands for one that stops the machine: it outlasts the test.
  write_file(folder / "fatal.toml", R"toml(header = "unistd.h"
    [sleep]
    signature = "unsigned (time seconds)"
    [type.time]
    c = "unsigned"
    values.a_none  = 0
    values.b_none  = 0
    values.c_fatal = 100000
    values.d_none  = 0
  )toml");
  Words words{"run", folder / "fatal.toml", "-o", results, "--timeout", "24h"};
  go_down_during(words, results, "SELECT count(*) FROM begun", "first");
  words.emplace_back("--resume");
  go_down_during(words, results, "SELECT count(*) FROM begun WHERE marked = 2", "second");
  const ToolOutput resumed = testing::robust(words, folder.path());
  INFO(resumed.err);
  REQUIRE(resumed.status == 0);
  CHECK(contains(resumed.out, "c_fatal"));
  const std::string cases =
      testing::robust({"report", results, "--format", "csv", "--cases"}, folder.path()).out;
  CHECK(contains(cases, "seconds=c_fatal,succeed,catastrophic,machine down"));
  for (const char* other : {"a", "b", "d"})
    CHECK(contains(cases, fmt::format("={}_none,succeed,pass", other)));
}

}  // namespace
}  // namespace robust
