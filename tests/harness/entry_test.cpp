// `robust fuzz` on a suite's functions, and on targets for libFuzzer.
#include <algorithm>
#include <map>

#include "injectors/fuzz/clang.h"
#include "reports/results.h"
#include "tests/testing.h"

using namespace robust;
using testing::contains;
namespace fs = std::filesystem;

namespace {

using Words = std::vector<std::string>;

const fs::path sources = testing::checkout() / "tests/harness/entry";

// The faults, and the least input for each.
const std::map<std::string, std::string> magic{
    {"by_bytes", "bytes(%89Qz%07%d1~%1a%b3)"},
    {"by_loop", "bytes(%d0%cf%11%e0%a1%b1%1a%e1)"},
    {"by_word", "bytes(%28%b5/%fd)"},
    {"by_long_word", "bytes(O@%90/%3bj%e1%9a)"},
    {"by_memcmp", "bytes(%8b%00K%e7%01%20qq%20%f4%0d%0a)"},
    {"by_inline_memcmp", "bytes(%abKTX%2020%bb%0d%0a%1a%0av)"},
    {"by_strncmp", "text(%23%21quux/v2%3b%20ok)"},
    {"by_all", "bytes(ZORKFILE%ed%fe%01%7c%7b%271%cb%97%5c%c8%a5%c3%7d)"}};

Words stripped() { return {"cc", "-O2", "-s"}; }
Words instrumented() { return {find_clang("").program, "-O2", "-g", "-fsanitize=fuzzer-no-link,address"}; }

struct Desk {
  TemporaryFolder folder;

  Desk() {
    fs::permissions(folder.path(), fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
    for (const char* name : {"magic.h", "magic.toml", "target.c"}) fs::copy(sources / name, folder / name);
  }

  void build(Words command, const Words& more) const {
    command.insert(command.end(), more.begin(), more.end());
    const ToolOutput built = run_tool(command, folder.path());
    INFO(built.err);
    REQUIRE(built.status == 0);
  }
  void build_magic(const Words& compiler, const std::string& flag = "-w") const {
    build(compiler, {flag, "-shared", "-fPIC", sources / "magic.c", "-o", "libmagic.so"});
  }

  ToolOutput robust(const Words& arguments) const { return testing::robust(arguments, folder.path()); }

  Results fuzz(const std::string& results, Words words) const {
    words.insert(words.begin(), {"fuzz", "--hang-after", "1s", "-o", results, "--resume"});
    if (std::ranges::count(words, "--jobs") == 0) words.insert(words.begin() + 1, {"--jobs", "1"});
    const ToolOutput output = robust(words);
    INFO(output.err);
    REQUIRE(output.status == 0);
    return Results(folder / results);
  }

  // In instalments, as how many runs it takes depends on chance.
  Results search(size_t findings, Words words, const std::string& runs = "50000") const {
    words.insert(words.begin(), {"--runs", runs});
    for (int round = 0;; ++round) {
      Results results = fuzz("search.db", words);
      if (results.findings().size() >= findings || round == 200) return results;
    }
  }

  int reproduce(const Results& results, const Finding& finding) const {
    fs::remove_all(folder / "repro");
    REQUIRE(robust({"repro", results.path(), finding.id, "-o", "repro"}).status == 0);
    return run_tool({folder / "repro/run.sh"}, folder.path()).status;
  }

  std::string refusal(Words words) const {
    words.insert(words.begin(), "fuzz");
    const ToolOutput output = robust(words);
    CHECK(output.status == 2);
    return output.err;
  }
};

const Finding& finding_with(const Results& results, std::string_view example) {
  const auto found = std::ranges::find_if(
      results.findings(), [&](const Finding& finding) { return contains(finding.example, example); });
  INFO(example);
  REQUIRE(found != results.findings().end());
  return *found;
}

void cracks_magic(const Desk& desk) {
  const Results results = desk.search(magic.size(), {"magic.toml", "--only", "by_*"});
  CHECK(results.findings().size() == magic.size());
  for (const auto& [function, least] : magic) {
    const Finding& finding = finding_with(results, "=" + least);
    CHECK((finding.target == function && finding.defect && finding.graded == Class::abort));
  }
}

}  // namespace

TEST_CASE("magic prefixes of every kind are cracked in a stripped library") {
  const Desk desk;
  desk.build_magic(stripped());
  cracks_magic(desk);
}

TEST_CASE("magic prefixes of every kind are cracked in an instrumented library") {
  const Desk desk;
  desk.build_magic(instrumented());
  cracks_magic(desk);
}

TEST_CASE("the search goes on after a crash, checks the contract, and its reproducers see the fix") {
  const Desk desk;
  desk.build_magic(stripped());
  const Results results = desk.search(4, {"magic.toml", "--only", "parser_feed"});
  CHECK(results.findings().size() == 4);
  CHECK(finding_with(results, "parser=fresh data=bytes(%3ctoofar%3e) size=int(8)").graded == Class::silent);
  CHECK(contains(finding_with(results, "%3cgiveup%3e").detail, "SIGABRT"));
  const Finding& crash = finding_with(results, "%3cheader%3e");
  CHECK(crash.site != finding_with(results, "%3cending%3e").site);
  CHECK(contains(desk.robust({"show", results.path(), crash.id}).out, "libmagic.so+0x"));
  for (const Finding& finding : results.findings()) CHECK(desk.reproduce(results, finding) == 1);

  const Words replay{"magic.toml", "--only", "parser_feed", "--baseline", "search.db", "--runs", "0"};
  CHECK(desk.fuzz("same.db", replay).findings().size() == 4);
  desk.build_magic(stripped(), "-DFIXED");
  CHECK(desk.reproduce(results, crash) == 0);
  CHECK(desk.fuzz("fixed.db", replay).totals()[Class::pass] == 4);
}

TEST_CASE("no undefined call is made, and what earlier calls caused is no finding") {
  const Desk desk;
  desk.build_magic(stripped());
  const Results sums =
      desk.fuzz("sums.db", {"magic.toml", "--only", "sum_of", "--runs", "30000", "--jobs", "2"});
  CHECK(sums.totals()[Class::pass] == 30000);
  CHECK(sums.findings().empty());
  CHECK(desk.fuzz("calls.db", {"magic.toml", "--only", "counts_its_calls", "--runs", "3000"})
            .findings()
            .empty());
}

TEST_CASE("a loop is confirmed, and a failure that rests on a guess is only suspected") {
  const Desk desk;
  desk.build_magic(stripped());
  write_file(desk.folder / "magic.toml", read_file(sources / "magic.toml") + "guessed = [\"data\"]\n");
  fs::create_directory(desk.folder / "seeds");
  write_file(desk.folder / "seeds/loop", "   %% and more");
  write_file(desk.folder / "seeds/crash", "<header> and more");
  const Results results = desk.fuzz(
      "out.db", {"magic.toml", "--only", "skip_blanks,parser_feed", "--seeds", "seeds", "--runs", "0"});
  const Finding& loop = finding_with(results, "text=text(%25%25)");
  CHECK((loop.graded == Class::restart && loop.defect));
  const Finding& crash = finding_with(results, "bytes(%3cheader%3e)");
  CHECK((crash.suspected && !crash.defect));
  CHECK(results.totals().cases() == 4);
}

TEST_CASE("the sanitizers of Clang and of GCC find what does not crash") {
  for (const Words& compiler : {instrumented(), Words{"cc", "-O1", "-g", "-fsanitize=address"}}) {
    const Desk desk;
    desk.build_magic(compiler);
    const Results results = desk.search(1, {"magic.toml", "--only", "copy_name"}, "3000");
    const Finding& finding = finding_with(results, "text(name%3d");
    CHECK(contains(finding.detail, "heap-buffer-overflow in copy_name"));
    CHECK(desk.reproduce(results, finding) == 1);
  }
}

TEST_CASE("breakpoints in the C library guide the search of posix") {
  const Desk desk;
  const Results results = desk.fuzz("out.db", {"posix", "--only", "inet_pton,strcmp", "--runs", "5000"});
  CHECK(results.totals().cases() == 10000);
  CHECK(results.blobs("corpus/inet_pton").size() > 3);
  CHECK(contains(desk.robust({"report", "out.db"}).out, "breakpoints in libc.so"));
}

TEST_CASE("a target for libFuzzer runs as a source, a program and a library") {
  const std::string clang = find_clang("").program;
  const std::map<std::string, Words> forms{
      {"target.c", {}},
      {"./built", {clang, "-O1", "-fsanitize=fuzzer", "target.c", "-o", "built"}},
      {"libguided.so",
       {clang, "-O1", "-fsanitize=fuzzer-no-link", "-shared", "-fPIC", "target.c", "-o", "libguided.so"}},
      {"libplain.so", {"cc", "-O1", "-s", "-shared", "-fPIC", "target.c", "-o", "libplain.so"}}};
  for (const auto& [name, command] : forms) {
    INFO(name);
    const Desk desk;
    if (!command.empty()) desk.build(command, {});
    const Results results = desk.search(2, {name}, command.empty() || command[0] == clang ? "3000" : "500");
    CHECK(results.findings().size() == 2);
    finding_with(results, "printf SIZE >");
    const Finding& crash = finding_with(results, "printf colour >");
    CHECK(desk.reproduce(results, crash) == 1);
    if (!command.empty()) continue;
    CHECK(contains(crash.site, "read_colour at target.c"));
    write_file(desk.folder / "target.c", "#define FIXED\n" + read_file(sources / "target.c"));
    CHECK(desk.reproduce(results, crash) == 0);
  }
}

TEST_CASE("what cannot be fuzzed is refused with the remedy") {
  const Desk desk;
  desk.build_magic({"cc", "-fsanitize-coverage=trace-pc"});
  CHECK(contains(desk.refusal({"magic.toml"}), "-fsanitize=fuzzer-no-link"));
  CHECK(contains(desk.refusal({"libmagic.so"}), "robust import"));
  CHECK(contains(desk.refusal({"posix", "--only", "getpid"}), "`robust run`"));
  CHECK(contains(desk.refusal({"posix", "--only", "strlen", "--cc", "cc"}), "has no libFuzzer: install"));
  CHECK(contains(desk.refusal({"posix", "--sysroot", "/"}), "--sysroot does not apply"));
  write_file(desk.folder / "broken.c", "int LLVMFuzzerTestOneInput( {");
  CHECK(contains(desk.refusal({"broken.c"}), "cannot build broken.c"));
  const ToolOutput bare =
      run_tool({"env", "PATH=/nowhere", testing::robust_program(), "fuzz", "target.c"}, desk.folder.path());
  CHECK(contains(bare.err, "install clang and libclang-rt-dev"));
}
