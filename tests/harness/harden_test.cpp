#include <csignal>
#include <map>
#include <sstream>

#include "tests/testing.h"

namespace robust::testing {
namespace {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

ToolOutput succeeding(const Words& arguments, const fs::path& folder) {
  ToolOutput output = robust(arguments, folder);
  if (output.status != 0) throw std::runtime_error(output.err);
  return output;
}

ToolOutput under(const fs::path& wrapper, const fs::path& program, const std::string& scenario,
                 const Words& more = {}) {
  Words command{"env", "LD_PRELOAD=" + wrapper.string()};
  command.insert(command.end(), more.begin(), more.end());
  command.insert(command.end(), {program, scenario});
  return run_tool(command, program.parent_path());
}

void check_scenario(const fs::path& wrapper, const fs::path& program, const std::string& scenario) {
  const ToolOutput output = under(wrapper, program, scenario);
  CAPTURE(program, scenario, output.err);
  CHECK(output.status == 0);
}

const std::string posix_functions =
    "strlen,strncmp,strtok,strtol,memcpy,memcmp,memchr,mbrtowc,fgets,fopen,fclose,getcwd,realpath,snprintf,"
    "sprintf,"
    "sscanf,tsearch";

struct Posix {
  TemporaryFolder folder;
  fs::path wrapper = folder / "posix.so";
  fs::path user = compile("harness/harden/posix_user.c", folder / "user",
                          {"-D_GNU_SOURCE", "-fno-builtin", "-w", "-pthread"});

  Posix() {
    succeeding({"run", "posix", "--only", posix_functions, "--strength", "2", "-o", "bare.db"},
               folder.path());
    succeeding({"harden", "bare.db", "-o", "posix.so", "--keep-going"}, folder.path());
  }
};

const Posix& posix() {
  static const Posix made;
  return made;
}

struct Brittle {
  TemporaryFolder folder;
  fs::path library =
      compile("harness/harden/brittle.c", folder / "libbrittle.so",
              {"-shared", "-fPIC", "-Wl,-soname,libbrittle.so",
               "-Wl,--version-script=" + (checkout() / "tests/harness/harden/brittle.map").string()});
  fs::path user = compile("harness/harden/brittle_user.c", folder / "user",
                          {"-Wl,--no-as-needed", library, "-Wl,-rpath," + folder.path().string()});
  std::string summary;

  // The suite and its header are gone by the time of hardening.
  Brittle() {
    for (const char* name : {"brittle.toml", "brittle.h"})
      fs::copy(checkout() / "tests/harness/harden" / name, folder / name);
    succeeding({"run", "brittle.toml", "--timeout", "100ms", "-o", "brittle.db"}, folder.path());
    for (const char* name : {"brittle.toml", "brittle.h"}) fs::remove(folder / name);
    summary = succeeding({"harden", "brittle.db", "-o", "libhard.so"}, folder.path()).out;
  }
};

const Brittle& brittle() {
  static const Brittle made;
  return made;
}

// "target,case" to "expected,class,outcome".
std::map<std::string, std::string> cases_of(const std::string& results, const fs::path& folder) {
  std::istringstream lines(succeeding({"report", results, "--format", "csv", "--cases"}, folder).out);
  std::map<std::string, std::string> cases;
  for (std::string line; std::getline(lines, line);) {
    const size_t cut = line.rfind(',', line.rfind(',', line.rfind(',') - 1) - 1);
    cases[line.substr(0, cut)] = line.substr(cut + 1);
  }
  return cases;
}

TEST_CASE("a wrapper takes most Aborts away, and changes no defined case that passed") {
  const fs::path& folder = posix().folder.path();
  succeeding({"run", "posix", "--only", posix_functions, "--strength", "2", "--preload", "posix.so", "-o",
              "hard.db"},
             folder);
  const std::map<std::string, std::string> after = cases_of("hard.db", folder);
  size_t aborts_before = 0;
  size_t aborts_after = 0;
  Words changed;
  for (const auto& [name, was] : cases_of("bare.db", folder)) {
    const std::string& is = after.at(name);
    aborts_before += contains(was, ",abort,");
    aborts_after += contains(is, ",abort,");
    if (contains(was, ",pass,") && !was.starts_with("undefined") && is != was) changed.push_back(name);
  }
  CHECK(changed == Words{});
  CHECK(aborts_before > 1000);
  CHECK(aborts_after * 10 < aborts_before);
}

TEST_CASE("a wrapper refuses bad calls under each name of a function") {
  const fs::path fortified = compile("harness/harden/posix_user.c", posix().folder / "fortified",
                                     {"-D_GNU_SOURCE", "-O2", "-fno-builtin", "-D_FORTIFY_SOURCE=2",
                                      "-D_FILE_OFFSET_BITS=64", "-w", "-pthread"});
  for (const char* name : {"__memcpy_chk", "__snprintf_chk", "fopen64", "_sscanf"})
    CHECK(contains(read_file(fortified), name));
  for (const fs::path& program : {posix().user, fortified}) {
    check_scenario(posix().wrapper, program, "bad_calls");
    check_scenario(posix().wrapper, program, "many_arguments");
  }
  CHECK(under("", posix().user, "bad_calls").status == 128 + SIGSEGV);
}

TEST_CASE("a wrapper does not get in an application's way") {
  for (const char* scenario : {"calls_that_work", "random_ranges", "no_system_calls", "own_fault_handler",
                               "threads_signals_and_forks", "start_up"}) {
    check_scenario(posix().wrapper, posix().user, scenario);
  }
}

TEST_CASE("ROBUST_HARDEN reports and counts") {
  const Posix& made = posix();
  const ToolOutput quiet = under(made.wrapper, made.user, "many_arguments");
  CHECK(quiet.err.empty());
  const ToolOutput logged = under(made.wrapper, made.user, "overstated", {"ROBUST_HARDEN=log"});
  CHECK(logged.status == 0);
  CHECK(contains(logged.err, "user: would refuse getcwd: too_small"));
  const ToolOutput refused =
      under(made.wrapper, made.user, "overstated", {"ROBUST_HARDEN=verbose,count", "ROBUST_HARDEN_LOG=log"});
  CHECK(refused.status == 1);
  CHECK(contains(read_file(made.folder / "log"), "refused getcwd: too_small"));
  CHECK(contains(read_file(made.folder / "log"), "getcwd: 1 checked, 1 refused"));
  CHECK(
      contains(under(made.wrapper, made.user, "many_arguments", {"ROBUST_HARDEN=lgo"}).err, "ignoring: lgo"));
}

TEST_CASE("a library's own errors, handles and versions are honoured") {
  for (const char* scenario : {"own_errors", "handles", "versions"})
    check_scenario(brittle().folder / "libhard.so", brittle().user, scenario);
  CHECK(contains(read_file(brittle().folder / "libhard.c"), "// undefined.backwards when steps < 0"));
}

TEST_CASE("a wrapper can be linked in") {
  const fs::path& folder = brittle().folder.path();
  const fs::path linked = compile(
      "harness/harden/brittle_user.c", folder / "linked",
      {"-Wl,--no-as-needed", "-L" + folder.string(), "-lhard", "-lbrittle", "-Wl,-rpath," + folder.string()});
  check_scenario("", linked, "own_errors");
}

TEST_CASE("guesses are never checked, and functions that cannot report only with --keep-going") {
  const Brittle& made = brittle();
  CHECK(contains(made.summary, "--keep-going guards them.\n  name_length\n"));
  CHECK(contains(made.summary, "as the clause is a guess"));
  CHECK(contains(made.summary, "maybe_text: abort"));
  CHECK(under(made.folder / "libhard.so", made.user, "cannot_report").status == 128 + SIGSEGV);
  succeeding({"harden", "brittle.db", "-o", "going.so", "--keep-going"}, made.folder.path());
  check_scenario(made.folder / "going.so", made.user, "cannot_report");
  CHECK(under(made.folder / "going.so", made.user, "guessed").status == 128 + SIGSEGV);
}

TEST_CASE("harden says what is wrong, and replaces only its own files") {
  const fs::path& folder = brittle().folder.path();
  write_file(folder / "mine.c", "precious");
  const std::vector<std::pair<Words, std::string>> refusals{
      {{"brittle.db", "-o", "mine.so"}, "mine.c exists"},
      {{"brittle.db", "-o", "libbrittle.so"}, "libbrittle.so exists"},
      {{"brittle.db", "-o", "wrapper"}, "end it in .so"},
      {{"brittle.db", "-o", "absent/a.so"}, "there is no folder"},
      {{"mine.c", "-o", "a.so"}, "mine.c"}};
  for (auto [arguments, message] : refusals) {
    arguments.insert(arguments.begin(), "harden");
    const ToolOutput output = robust(arguments, folder);
    CAPTURE(output.err);
    CHECK(output.status == 2);
    CHECK(contains(output.err, message));
  }
  CHECK(read_file(folder / "mine.c") == "precious");
  CHECK(robust({"harden", "brittle.db", "-o", "libhard.so"}, folder).status == 0);
}

}  // namespace
}  // namespace robust::testing
