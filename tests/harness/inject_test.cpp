#include "tests/harness/inject_folder.h"
#include "tests/sandbox/canaries.h"

using namespace robust;
using namespace testing::injecting;
using testing::contains;

namespace {

std::string careless() { return built("careless"); }
std::string mended() { return built("careless", "-mended", {"-DMENDED"}); }

Names sweep(const std::string& flaws, const Words& options = {}) {
  return defects(Folder().inject(options, {careless(), flaws}));
}

}  // namespace

TEST_CASE("a careful program has no findings, whatever the faults") {
  for (const char* way : {"plain", "replaces", "removes", "thread", "handles"}) {
    const Results results =
        Folder().inject({"--faults", "io,memory,process,network,signal"}, {careless(), way});
    CHECK(results.findings().empty());
    CHECK(results.totals()[Class::not_run] == 0);
  }
}

TEST_CASE("each kind of carelessness gets its class") {
  CHECK(sweep("ignores_read") == Names{"silent: read of in fails with EIO"});
  CHECK(sweep("ignores_read,removes") == Names{"catastrophic: read of in fails with EIO"});
  CHECK(sweep("ignores_write,replaces") ==
        Names{"catastrophic: writev to a temporary file fails with ENOSPC"});
  CHECK(sweep("crashes", {"--call", "read"}) == Names{"abort: read of in fails with EIO"});
  CHECK(sweep("crashes,catches", {"--call", "read"}) == Names{"abort: read of in fails with EIO"});
  CHECK(sweep("mute", {"--call", "read"}) == Names{"hindering: read of in fails with EIO"});
  CHECK(sweep("blames", {"--call", "read"}) == Names{"hindering: read of in fails with EIO"});
  CHECK(sweep("blocks", {"--call", "close", "--timeout", "200ms"}) ==
        Names{"restart: close of out fails with EIO"});
}

TEST_CASE("a warning excuses wrong output, and slowness is no hang") {
  const Results warned = Folder().inject({"--call", "read"}, {careless(), "warns"});
  CHECK(warned.totals()[Class::silent] > 0);
  CHECK(defects(warned).empty());
  CHECK(Folder().inject({"--call", "close"}, {careless(), "dawdles"}).findings().empty());
}

TEST_CASE("a loop on sched_yield is a hang, also on a core that is busy") {
  Folder folder;
  folder.wrapper = {"taskset", "--cpu-list", std::to_string(sched_getcpu())};
  CHECK(defects(folder.inject({"--call", "close", "--timeout", "500ms", "--load", "cpu"},
                              {careless(), "yields"})) == Names{"restart: close of out fails with EIO"});
}

TEST_CASE("a command may succeed with another status") {
  CHECK(Folder().inject({"--status", "1"}, {"grep", "-c", "absent", "in"}).findings().empty());
}

TEST_CASE("faults have real effects") {
  CHECK(sweep("ignores_short") == Names{"silent: writev to out is cut short by a full disk"});
  CHECK(sweep("ignores_close") == Names{"silent: close of out fails with EIO"});
  // Only a disk that stays full keeps it retrying.
  CHECK(sweep("retries", {"--call", "writev", "--occurrence", "last", "--fault", "ENOSPC,EIO", "--timeout",
                          "200ms"}) == Names{"restart: writev to out fails with ENOSPC"});
}

TEST_CASE("static programs, threads and children are followed") {
  const Folder folder;
  const std::string fixed = built("careless", "-static", {"-static"});
  CHECK(defects(folder.inject({}, {fixed, "ignores_read"})) == Names{"silent: read of in fails with EIO"});
  CHECK(folder.inject({"--faults", "io,memory"}, {fixed, "plain"}).findings().empty());
  CHECK(sweep("ignores_read,thread") == Names{"silent: read of in fails with EIO"});
  CHECK(defects(folder.inject({"--call", "read"}, {careless(), "child,crashes"})) ==
        Names{"abort: read of in fails with EIO"});
  CHECK(contains(folder.cases(), "process=careless[1.1] call=read path=in occurrence=2 fault=EIO"));
}

TEST_CASE("the other families find their faults") {
  CHECK(sweep("child", {"--faults", "process"}) == Names{"silent: clone fails with EAGAIN"});
  CHECK(sweep("ignores_malloc,mute", {"--faults", "memory", "--call", "malloc"})
            .contains("hindering: malloc fails with ENOMEM"));
  const Words interrupted{"--faults", "signal", "--stdin", "in"};
  CHECK(sweep("stdin,handles,ignores_read", interrupted) == Names{"silent: read of stdin fails with EINTR"});
  CHECK(sweep("stdin,handles,obeys", interrupted).empty());
  for (const char* immune : {"stdin,ignores_read", "stdin,handles,restarts,ignores_read"}) {
    CHECK(contains(Folder().refusal(interrupted, {careless(), immune}), "no fault is possible"));
  }
}

TEST_CASE("a site with many calls is sampled, and a site among them is not lost") {
  const Folder folder;
  write_file(folder.path / "in", std::string(64 * 500, 'a'));
  const Results results = folder.inject({"--fault", "EIO"}, {careless(), "ignores_trailer"});
  CHECK(defects(results) == Names{"silent: write to out fails with EIO"});
  CHECK(results.totals().cases() < 30);
  // An old return address that is left on the stack can make a site of its own of the first call.
  const Words sampled = note(results, "Sampled").rows.front();
  CHECK(sampled == Words{"careless", "read", "in", sampled.at(3) == "500" ? "500" : "501", "8"});
  CHECK(contains(folder.cases(), "call=read path=in occurrence=1 "));
  CHECK(contains(folder.cases(), "call=read path=in occurrence=501 "));
}

TEST_CASE("unstable output is reported as such, and never as a failure") {
  const Results results = Folder().inject({}, {careless(), "stamps"});
  CHECK(results.findings().empty());
  CHECK(contains(note(results, "Unstable").text, "<stdout>"));
}

TEST_CASE("a program that behaves otherwise when it is forked is neither unstable nor at fault") {
  const Results results = Folder().inject({}, {careless(), "notices_forks"});
  CHECK(results.findings().empty());
  CHECK(std::ranges::count(results.notes(), "Unstable", &Note::title) == 0);
}

TEST_CASE("each run gets the same folder at the same path, and the real one is untouched") {
  Folder folder;
  if (GENERATE(false, true)) folder.wrapper = without_namespaces();
  // Enough files for the folder to be watched in place of scanned.
  const int files = GENERATE(3, 150);
  fs::create_directories(folder.path / "sub/deep");
  fs::create_directory(folder.path / ".git");
  for (int number = 0; number < files; ++number)
    write_file(folder.path / "sub" / std::to_string(number), "x");
  fs::create_symlink("in", folder.path / "link");
  REQUIRE(run_tool({"touch", "-d", "@1000000000", "in"}, folder.path).status == 0);
  const std::string script =
      "set -e; test \"$(pwd -P)\" = \"$0\"; test ! -e .gi?; test ! -e $TMPDIR/left; test $(stat -c %Y in) = "
      "1000000000;"
      "ls -UR; cat link sub/1; rm -r sub/1 sub/deep \"$0/in\"; echo y >>sub/2; cat sub/2; mkdir -m 0 shut; : "
      ">$TMPDIR/left";
  const Results results =
      folder.inject({"--process", "cat"}, {"sh", "-c", script, fs::canonical(folder.path)});
  CHECK(results.findings().empty());
  CHECK(results.totals()[Class::not_run] == 0);
  CHECK(std::ranges::count(results.notes(), "Unstable", &Note::title) == 0);
  CHECK(read_file(folder.path / "in") == folder.input);
  CHECK(read_file(folder.path / "sub/2") == "x");
}

TEST_CASE("where namespaces are refused, the Landlock sandbox gives the same verdicts") {
  const Folder usual;
  Folder fenced;
  fenced.wrapper = without_namespaces();
  const Words all{"--faults", "io,memory,process,signal", "--timeout", "300ms"};
  const std::vector<Words> commands{{careless(), "ignores_close,ignores_short,handles,removes"},
                                    {careless(), "child,crashes"},
                                    {careless(), "thread,ignores_write,replaces"},
                                    {"gzip", "in"},
                                    {"sed", "-i", "s/a/b/", "in"}};
  for (const Words& command : commands) {
    INFO(command.back());
    const Words options = command.front() == careless() ? all : Words{"--check", "ls -l in* | cut -c-10"};
    const Results results = fenced.inject(options, command);
    CHECK(results.run().system.sandbox == "landlock");
    CHECK(results.totals()[Class::not_run] == 0);
    CHECK(defects(results) == defects(usual.inject(options, command)));
    if (command.front() != careless()) CHECK(fenced.cases() == usual.cases());
  }
  fs::remove(fenced.results);
  CHECK(contains(fenced.refusal({"--scenario", "redis"}), "needs namespaces"));
  const std::string hidden = fenced.root / "hidden";
  write_file(hidden, "x");
  CHECK(contains(fenced.refusal({}, {"cat", "/." + hidden}), "--read " + hidden));
}

TEST_CASE("in the Landlock sandbox, a command that knows where the real files are cannot change them") {
  Folder folder;
  folder.wrapper = without_namespaces();
  const fs::path real = folder.path / "in";
  for (const fs::path& path : {folder.root.path(), folder.path, real}) fs::permissions(path, fs::perms::all);
  fs::create_symlink(real, folder.path / "link");
  const auto state = [&] { return testing::state_of(real) + testing::state_of(folder.path); };
  const std::string before = state();
  // A path that does not begin its argument is not rewritten. Each attempt must fail, and work on the copy.
  const std::string script =
      "for how in 'chmod 600' 'touch -d @5' \"chown $(id -u)\" 'truncate -s 1' 'tee -a'; do "
      "  $how in || exit 1; for name in link '" +
      real.string() +
      "'; do $how \"$name\" && exit 2; done; "
      "done 2>/dev/null; rm -f '" +
      real.string() + "' 2>/dev/null && exit 3; cat in";
  folder.inject({"--process", "cat", "--read", folder.root.path()}, {"sh", "-c", script});
  CHECK(state() == before);
  CHECK(read_file(real) == folder.input);
}

TEST_CASE("--check judges a file that is updated in place") {
  const Folder folder;
  write_file(folder.path / "db", "first\n");
  const Words update{"sh", "-c", "set -e; read line <db; echo begin >>db; echo commit >>db"};
  const Words writes{"--call", "write", "--fault", "EIO"};
  const Results unchecked = folder.inject(writes, update);
  CHECK(unchecked.totals()[Class::catastrophic] == 1);
  CHECK(defects(unchecked).empty());
  Words checked = writes;
  checked.insert(checked.end(), {"--check", "test \"$(tail -n 1 db)\" != begin"});
  CHECK(defects(folder.inject(checked, update)) == Names{"catastrophic: write to db fails with EIO"});
  checked.back() = "grep -q first db";
  CHECK(folder.inject(checked, update).findings().empty());
}

TEST_CASE("what cannot be tested is refused, with the reason") {
  const Folder folder;
  CHECK(contains(folder.refusal({}, {"cat", "absent"}), "exits 1 without any fault: \"cat: absent: No such"));
  CHECK(contains(folder.refusal({"--timeout", "100ms"}, {"sleep", "100"}), "does not end within --timeout"));
  CHECK(contains(folder.refusal({"--check", "false"}, {"cat", "in"}), "the check fails"));
  CHECK(contains(folder.refusal({}, {"true"}), "makes no call"));
  CHECK(contains(folder.refusal({"--faults", "memroy"}, {"true"}), "did you mean \"memory\""));
  CHECK(contains(folder.refusal({}), "give either a command"));
  const std::string hidden = folder.root / "hidden";
  write_file(hidden, "x");
  CHECK(contains(folder.refusal({}, {"cat", hidden}), "--read " + hidden));
  write_file(folder.path / "huge", "");
  fs::resize_file(folder.path / "huge", 1ULL << 30);
  CHECK(contains(folder.refusal({}, {"cat", "in"}), "too large to copy"));
}

TEST_CASE("a reproducer tells a faulty build from a mended one, and holds only what was opened") {
  const Folder folder;
  write_file(folder.path / "secret", "not for the results");
  const std::string odd = "ignores_read,removes '$(exit 9)\n";
  const Finding finding = folder.inject({}, {careless(), odd}).findings().at(0);
  CHECK(contains(finding.site, "copy at careless.c:"));
  CHECK(contains(finding.stack, "in main"));
  CHECK(finding.detail ==
        "the input in is deleted, out has 0 bytes instead of 150, and the exit status is 0");
  const fs::path repro = folder.root / "repro";
  REQUIRE(testing::robust({"repro", folder.results, finding.id, "-o", repro}, folder.path).status == 0);
  CHECK(fs::exists(repro / "files/in"));
  CHECK(!fs::exists(repro / "files/secret"));
  const auto status = [&](Words arguments) {
    arguments.insert(arguments.begin(),
                     {"env", "ROBUST=" + testing::robust_program().string(), repro / "run.sh"});
    return run_tool(arguments, folder.path).status;
  };
  CHECK(status({}) == 1);
  CHECK(status({built("careless", "-stripped", {"-s"})}) == 1);
  CHECK(status({mended()}) == 0);
  CHECK(status({"false"}) == 125);
  CHECK(read_file(folder.path / "in") == folder.input);
}

TEST_CASE("results can be gated, compared, resumed and split") {
  const Folder folder;
  const Words command{careless(), "ignores_read"};
  CHECK(folder.attempt({"--fail-on", "defect"}, command).status == 1);
  const std::string whole = folder.cases();
  const std::string before = folder.root / "before.db";
  fs::copy_file(folder.results, before);
  CHECK(folder.attempt({"--resume"}, command).status == 0);
  CHECK(folder.cases() == whole);
  CHECK(contains(folder.attempt({"--resume", "--call", "read"}, command).err, "--call"));
  CHECK(folder.attempt({"--baseline", before, "--fail-on", "new"}, command).status == 0);
  CHECK(folder.attempt({"--fail-on", "defect"}, {mended(), "ignores_read"}).status == 0);
  CHECK(contains(testing::robust({"compare", before, folder.results, "--format", "json"}, folder.path).out,
                 "\"fixed\""));

  Words merge{"merge", "-o", folder.results};
  for (const std::string index : {"1", "2"}) {
    folder.inject({"--shard", index + "/2"}, command);
    fs::rename(folder.results, merge.emplace_back(folder.root / ("shard" + index)));
  }
  REQUIRE(testing::robust(merge, folder.path).status == 0);
  CHECK(folder.cases() == whole);
}

TEST_CASE("bit flips are seeded tallies") {
  const Folder folder;
  const Words flips{"--flips", "registers,memory,disk", "--runs", "12", "--load", "cpu,memory,io"};
  const Results results = folder.inject(flips, {careless(), "plain"});
  CHECK(results.totals().cases() == 36);
  CHECK(results.totals()[Class::silent] > 0);
  CHECK(defects(results).empty());
  CHECK(note(results, "Outcomes").rows.size() == 3);
  const Words on_disk{"--flips", "disk", "--runs", "12"};
  folder.inject(on_disk, {careless(), "plain"});
  const std::string first = folder.cases();
  folder.inject(on_disk, {careless(), "plain"});
  CHECK(folder.cases() == first);
}

TEST_CASE("a service test tells its four outcomes apart") {
  const Folder folder;
  const std::string greeter = built("greeter");
  const auto scenario = [&](int restarts) {
    write_file(folder.root / "greeter.toml",
               "faults = 'network'\n[server]\ncommand = ['" + greeter +
                   "', 'serve']\nport = 7000\nrestarts = " + std::to_string(restarts) +
                   "\n[client]\ncommand = '" + greeter + " ask'\npatience_ms = 100\n");
    return Words{"--scenario", folder.root / "greeter.toml"};
  };
  const Results results = folder.inject(scenario(1));
  CHECK(defects(results) == Names{"restart: write to <connection> fails with ECONNRESET"});
  const std::string cases = folder.cases();
  CHECK(contains(cases,
                 "call=read path=<connection> occurrence=1 fault=ECONNRESET "
                 "phase=serving,either,pass,served_after_retry"));
  CHECK(contains(
      cases, "call=read path=<connection> occurrence=1 fault=short phase=serving,either,pass,unaffected"));
  CHECK(contains(cases, "fault=EADDRINUSE phase=starting,either,pass,served_after_restart"));
  Words unaided = scenario(0);
  unaided.insert(unaided.end(), {"--call", "bind"});
  folder.inject(unaided);
  CHECK(contains(folder.cases(), ",failed"));
}

TEST_CASE("the examples for Redis and nginx work") {
  // Installing nginx would start it, so scripts/test only unpacks it.
  const fs::path unpacked = testing::robust_program().parent_path() / "unpacked/usr/sbin/nginx";
  const Words redis{"--scenario", "redis"};
  const Words nginx{"--scenario", "nginx", "--program", fs::exists(unpacked) ? unpacked : "/usr/sbin/nginx"};
  for (Words options : {redis, nginx}) {
    const Folder folder;
    options.insert(options.end(), {"--call", "accept,listen,read", "--fault", "E*,argument_1_all_ones"});
    CHECK(note(folder.inject(options), "Outcomes").rows.size() == 3);
    for (const char* outcome : {",unaffected", ",served_after_retry", ",served_after_restart"})
      CHECK(contains(folder.cases(), outcome));
  }
}
