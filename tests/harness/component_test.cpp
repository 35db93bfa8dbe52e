// `robust observe` and `robust inject --suite`, on a component and an application that are flawed on demand.
#include <csignal>

#include "tests/harness/inject_folder.h"

using namespace robust;
using namespace testing::injecting;
using testing::contains;

namespace {

struct Component {
  TemporaryFolder folder;
  std::string suite = folder / "ledger.toml";
  std::string application = folder / "bookkeeper";

  explicit Component(const std::string& flag = "-g") {
    fs::permissions(folder.path(), fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
    for (const char* name : {"ledger.h", "ledger.toml"})
      fs::copy_file(testing::checkout() / "tests/harness" / name, folder / name);
    const fs::path library =
        testing::compile("harness/ledger.c", folder / "libledger.so", {"-shared", "-fPIC", flag});
    testing::compile("harness/bookkeeper.c", application, {"-g", "-w", "-fno-builtin", library});
  }

  void robust(const Words& arguments) const {
    const ToolOutput output = testing::robust(arguments, folder.path());
    INFO(output.err);
    REQUIRE(output.status == 0);
    CHECK(!contains(output.out, "does not compile"));
  }

  ToolOutput observed(const Words& command, const std::string& setting = "ROBUST_OBSERVE=") const {
    Words words{"env", setting, "LD_PRELOAD=" + (folder / "seen.so").string()};
    words.insert(words.end(), command.begin(), command.end());
    return run_tool(words, folder.path());
  }
};

}  // namespace

TEST_CASE("an observer logs the application's calls, and changes nothing") {
  const Component component;
  component.robust({"observe", "ledger.toml", "-o", "seen.so"});
  const ToolOutput plain = run_tool({component.application, "negative"}, component.folder.path());
  const ToolOutput seen = component.observed({component.application, "negative"});
  INFO(seen.err);
  CHECK(seen.out == plain.out);
  CHECK(contains(seen.err, ", -2) = 4, LEDGER_BAD_AMOUNT\n"));
  CHECK(contains(seen.err, R"(bookkeeper: ledger_name_length("a \"b\"\x0a") = 6)"));
  // The component's own call of ledger_total is not among them.
  CHECK(contains(seen.err, "calls: 10, faults of the application: 0, of the component: 0\n"));

  const ToolOutput crashed = component.observed({component.application, "nameless"}, "ROBUST_OBSERVE=faults");
  CHECK(crashed.status == 128 + SIGSEGV);
  CHECK(crashed.err.starts_with(
      "robust observe: bookkeeper: application's fault: ledger_name_length(NULL) from bookkeeper+0x"));
  CHECK(std::ranges::count(crashed.err, '\n') == 1);

  CHECK(component.observed({component.application}, "ROBUST_OBSERVE_LOG=log").err.empty());
  CHECK(contains(read_file(component.folder / "log"), "ledger_new() = 0x"));
}

TEST_CASE("an observer tells which clauses the component breaks") {
  const Component component("-DFAULTY");
  component.robust({"observe", "ledger.toml", "-o", "seen.so"});
  const std::string log =
      component.observed({component.application, "negative"}, "ROBUST_OBSERVE=faults").err;
  INFO(log);
  for (const char* clause : {"no clause allows its error", "shall_fail.negative", "ensures.length"})
    CHECK(contains(log, clause));
  CHECK(contains(log, "faults of the application: 0, of the component: 3\n"));
}

TEST_CASE("with an imported suite, an observer sees a handle that is used once it is freed") {
  const Component component;
  component.robust({"import", "ledger.h", "--lib", "./libledger.so", "-o", "imported.toml"});
  component.robust({"observe", "imported.toml", "-o", "seen.so"});
  CHECK(contains(component.observed({component.application, "reuses"}).err,
                 "application's fault: ledger_lock(0x"));
  CHECK(contains(component.observed({component.application}).err, "faults of the application: 0,"));
  const std::string log = component.observed({component.application, "nameless"}).err;
  CHECK(contains(log, "perhaps undefined: ledger_name_length(NULL)"));
  CHECK(!contains(log, "'s fault"));
}

TEST_CASE("real programs keep the contracts of POSIX under an observer") {
  const Component component;
  component.robust(
      {"observe", "posix", "--only",
       "str[lcnrd]*,mem*,*stat*,fcntl,open*,read,write,fgets,sendto,mbsinit,setlocale,textdomain", "-o",
       "seen.so"});
  const Words command{"sh", "-c",
                      "ls -l ledger.h; sort ledger.toml | grep -c e; tar cf - ledger.h | wc -c; echo "
                      "'\\303\\251' | LC_ALL=C.UTF-8 sed s/./x/"};
  const ToolOutput seen = component.observed(command, "ROBUST_OBSERVE_LOG=log");
  CHECK(seen.out == run_tool(command, component.folder.path()).out);
  const std::string log = read_file(component.folder / "log");
  CHECK(contains(log, "ls: strlen(\""));
  CHECK(!contains(log, "'s fault"));
}

TEST_CASE("a component's calls fail only in ways that they can") {
  const Component component;
  const Folder folder;
  const Results results = folder.inject({"--suite", component.suite}, {component.application});
  CHECK(results.findings().empty());
  CHECK(results.totals()[Class::not_run] == 0);
  const std::string cases = folder.cases();
  INFO(cases);
  for (const char* one : {"ledger_new path=none occurrence=1 fault=malloc_ENOMEM",
                          "ledger_add path=none occurrence=3 fault=malloc_ENOMEM",
                          "ledger_lock path=none occurrence=1 fault=LEDGER_BUSY",
                          "ledger_save path=none occurrence=1 fault=write_ENOSPC"})
    CHECK(contains(cases, one + std::string(",either,pass,reported")));
  for (const char* never : {"BAD_AMOUNT", "LEDGER_IO_ERROR", "call=ledger_total", "call=write"})
    CHECK(!contains(cases, never));
  CHECK(contains(note(results, "Spared").text, "--guesses makes ledger_total fail"));
}

TEST_CASE("an application that does not cope with a component's failures is found out") {
  const Component component;
  Folder folder;
  const Words careless{component.application, "ignores_new,ignores_add,ignores_save,gives_up"};
  const Results results = folder.inject({"--suite", component.suite, "--guesses"}, careless);
  CHECK(defects(results) == Names{"abort: malloc during ledger_new fails with ENOMEM",
                                  "silent: malloc during ledger_add fails with ENOMEM",
                                  "silent: ledger_lock fails with LEDGER_BUSY",
                                  "silent: write during ledger_save fails with ENOSPC"});
  const auto finding = [&](const std::string& when) {
    const auto found = std::ranges::find(results.findings(), when, &Finding::when);
    REQUIRE(found != results.findings().end());
    return *found;
  };
  CHECK(finding("ledger_total fails").suspected);
  const Finding lost = finding("malloc during ledger_add fails with ENOMEM");
  CHECK(lost.detail.ends_with("; ledger_add reported LEDGER_NO_MEMORY"));
  CHECK(contains(lost.site, "main at bookkeeper.c:"));

  const fs::path repro = folder.root / "repro";
  component.robust({"repro", folder.results, lost.id, "-o", repro});
  const Words script{"env", "ROBUST=" + testing::robust_program().string(), repro / "run.sh"};
  CHECK(run_tool(script).status == 1);
  testing::compile("harness/bookkeeper.c", component.application,
                   {"-w", "-DMENDED", component.folder / "libledger.so"});
  CHECK(run_tool(script).status == 0);
}

TEST_CASE("imported and built-in suites give faults too, and what gives none is refused") {
  const Component component;
  Folder folder;
  CHECK(contains(folder.refusal({"--suite", component.suite}, {"cat", "in"}),
                 "calls none of the suite's functions"));
  CHECK(contains(folder.refusal({"--suite", "posix", "--only", "strlen"}, {"cat", "in"}),
                 "none of these functions can fail"));
  CHECK(contains(folder.refusal({"--only", "read"}, {"cat", "in"}), "need a --suite"));
  CHECK(defects(folder.inject({"--suite", "posix", "--only", "strdup"},
                              {component.application, "ignores_strdup"})) ==
        Names{"silent: malloc during strdup fails with ENOMEM"});
  folder.inject({"--suite", "posix", "--only", "mkostemp,mkstemp"}, {"sed", "-i", "s/a/b/", "in"});
  CHECK(contains(folder.cases(), "occurrence=1 fault=EMFILE,either,pass,reported"));
  component.robust({"import", "ledger.h", "--lib", "./libledger.so", "-o", "imported.toml"});
  folder.wrapper = without_namespaces();
  CHECK(defects(folder.inject({"--suite", component.folder / "imported.toml"},
                              {component.application, "ignores_add"})) ==
        Names{"silent: malloc during ledger_add fails with ENOMEM"});
}
