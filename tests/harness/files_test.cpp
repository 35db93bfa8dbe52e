// Files as people save them, and files that are past a limit.
#include <fmt/core.h>

#include <functional>
#include <map>

#include "reports/database.h"
#include "reports/packing.h"
#include "reports/results.h"
#include "reports/store.h"
#include "targets/faults/scenario.h"
#include "targets/suite.h"
#include "tests/testing.h"
#include "typevalues/streams/grammar.h"

using namespace robust;
using testing::contains;
using testing::error_of;
namespace fs = std::filesystem;

namespace {

std::string times(size_t count, const std::function<std::string(size_t)>& part) {
  std::string text;
  for (size_t number = 0; number < count; ++number) text += part(number);
  return text;
}

std::string times(size_t count, const std::string& part) {
  return times(count, [&](size_t) { return part; });
}

std::string as_windows_saves(const std::string& text) {
  std::string saved = "\xef\xbb\xbf";
  for (const char letter : text) saved += letter == '\n' ? "\r\n" : std::string(1, letter);
  return saved;
}

// With no built-in dictionary, so that it is quick.
std::string refusal_of(const std::string& text) {
  const TemporaryFolder folder;
  write_file(folder / "suite.toml", "header = 'a.h'\n" + text);
  write_file(folder / "profile.toml", "");
  return error_of([&] {
    Suite suite(folder / "suite.toml", folder / "profile.toml", folder.path());
    const std::vector<Contract> contracts = suite.contracts({});
    Support::Needs(suite.support(), Support()).add(contracts.front().call);
  });
}

const std::map<std::string, std::string> written{
    {"own.h", "static inline int twice(int n) {\n  return 2 * n;\n}\n\n#define SAME(n) \\\n  (n)\n"},
    {"suite.toml", R"toml(header = "stdlib.h"  # Größe, 大小
support = ["own.h"]
[abs]
signature = """int (
  int n)"""
only.n = ["one", "minus_one"]
ensures.same = """twice(result) ==
  twice(SAME(n))"""
)toml"},
    {"profile.toml", R"(extends = "posix"
[documented.sign]
functions = ["abs"]
says = """Знак
пропадает."""
source = "手册"
)"},
    {"model.toml", R"(constraints = ['''os == "мак" =>
  bits != 32''']
[parameters]
os = ['мак', 'a "b"']
bits = [32, 64]
)"},
    {"scenario.toml", R"(faults = ["io"]
[files]
"ä b.txt" = """one
two
"""
[server]
command = ["sh", "-c", "cat 'ä b.txt' > served; exec sleep 100"]
ready = """test -s \
  served"""
[client]
command = """
cmp served 'ä b.txt'
test $(wc -c < served) = 8"""
)"}};

std::string outcome_of(const fs::path& folder, const std::function<std::string(const std::string&)>& save) {
  fs::create_directories(folder);
  for (const auto& [name, text] : written) write_file(folder / name, save(text));
  const auto said = [&](const std::vector<std::string>& words) {
    const ToolOutput output = testing::robust(words, folder.parent_path());
    INFO(output.err);
    REQUIRE(output.status == 0);
    return output.out;
  };
  const fs::path results = folder / "results.db";
  said({"run", folder / "suite.toml", "--os-profile", folder / "profile.toml", "-o", results});
  const Finding finding = Results(results).findings().at(0);
  said({"repro", results, finding.id, "-o", folder / "repro"});
  CHECK(run_tool({folder / "repro/run.sh"}).status == 1);
  const Scenario scenario = load_scenario(folder / "scenario.toml");
  return said({"report", results, "--format", "csv", "--cases"}) + finding.excuse +
         said({"plan", folder / "model.toml"}) + scenario.ready + scenario.client +
         scenario.files.at("ä b.txt");
}

}  // namespace

TEST_CASE("a byte-order mark, CRLF, other scripts and odd paths change nothing") {
  const TemporaryFolder folder;
  fs::permissions(folder.path(), fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
  const std::string clean = outcome_of(folder / "plain", [](const std::string& text) { return text; });
  CHECK(contains(clean, "Знак\nпропадает. (手册)"));
  CHECK(outcome_of(folder / "Мои \"файлы\" it's $HOME, 100%", as_windows_saves) == clean);
}

TEST_CASE("every key that is misspelt is named") {
  const TemporaryFolder folder;
  const std::map<std::string, std::pair<std::vector<std::string>, std::vector<std::string>>> readers{
      {"suite.toml",
       {{"list", "suite.toml", "--clauses"}, {"header", "support", "signature", "only", "ensures"}}},
      {"profile.toml",
       {{"list", "suite.toml", "--os-profile", "profile.toml"},
        {"extends", "documented", "functions", "says"}}},
      {"model.toml", {{"plan", "model.toml"}, {"constraints", "parameters"}}},
      {"scenario.toml",
       {{"inject", "--scenario", "scenario.toml"}, {"faults", "files", "server", "ready", "command"}}}};
  for (const auto& [file, reader] : readers) {
    for (const std::string& key : reader.second) {
      for (const auto& [name, text] : written) write_file(folder / name, text);
      std::string text = written.at(file);
      write_file(folder / file, text.insert(text.find(key) + key.size(), "z"));
      const ToolOutput output = testing::robust(reader.first, folder.path());
      INFO(output.err);
      CHECK((output.status == 2 &&
             contains(output.err, fmt::format("\"{}z\" (did you mean \"{}\"?)", key, key))));
    }
  }
}

TEST_CASE("what is no text, or has no end, is refused") {
  const TemporaryFolder folder;
  write_file(folder / "wide.toml", std::string("\xff\xfe"
                                               "a\0=\0001\0",
                                               8));
  CHECK(contains(error_of([&] { Toml::read(folder / "wide.toml"); }), "save it as UTF-8"));
  CHECK(contains(error_of([&] { Toml::read(folder.path()); }), "Is a directory"));
  CHECK(contains(refusal_of("support = ['/dev/zero']"), "larger than the limit of 16 MiB"));
}

TEST_CASE("keys that nest too deeply are refused, and dots elsewhere are not") {
  CHECK(contains(refusal_of(times(100000, "a.") + "a = 1"),
                 "suite.toml:2: a key has more than the limit of 32"));
  CHECK(contains(refusal_of("[" + times(100000, "\"a\" . ") + "a]"), "limit of 32 parts"));
  CHECK(contains(refusal_of("a = " + times(100000, "[")), "depth of 256"));
  CHECK(contains(refusal_of(times(130000, [](size_t n) { return fmt::format("a{}.b.c = 1\n", n); })),
                 "dotted keys"));
  const std::string dots = times(100, ".");
  const TemporaryFolder folder;
  write_file(
      folder / "dots.toml",
      fmt::format("a = \"\\\"{0}\" # '{0}\nb = '''\n'{0}''''\nc = ['\\', '{0}', {1}]\nd = \"\"\"\"{0}\"\"\"",
                  dots, times(100, "0.5, ")));
  CHECK(Toml::read(folder / "dots.toml").text("b") == "'" + dots + "'");
}

TEST_CASE("a small suite cannot expand without bound") {
  const std::string function = "[f]\nsignature = 'int ()'\n";
  const auto chain = [](const std::string& parents) {
    return "[f]\nsignature = 'int (t0<a> p)'\n[type.t30]\nc = 'int'\nvalues.a = 1\n" +
           times(30, [&](size_t n) {
             return fmt::format("[type.t{}]\ninherits = [{}]\n", n,
                                fmt::format(fmt::runtime(parents), n + 1));
           });
  };
  CHECK(contains(refusal_of(chain("'t{0}<{{T}}{{T}}{{T}}>'")), "expand this file past the limit"));
  CHECK(contains(refusal_of(chain("'t{0}<{{T}}a>', 't{0}<{{T}}b>'")), "expand this file past the limit"));
  CHECK(contains(refusal_of(function + "each = [{ a = '" + times(100000, "a") + "' }]\ncall = '" +
                            times(100000, "{a}") + "'"),
                 "expand this file past the limit"));
  const std::string doubled =
      times(11, [](size_t n) { return fmt::format("let.a{0} = 'a{1} + a{1}'\n", n + 1, n); });
  CHECK(contains(refusal_of(function + "let.a0 = '" + times(100000, "A") + "'\n" + doubled),
                 "more than 4096 terms"));
  CHECK(
      contains(refusal_of(function + "uses = ['g']\n[group.g]\nuses = ['g', 'g']"), "groups use each other"));
  CHECK(contains(refusal_of("[f]\nsignature = 'int (" + times(100000, ",") + ")'"), "at most 8192 bytes"));
  const std::string calls =
      times(20000, [](size_t n) { return fmt::format("int f{}(void) {{ return f{}(); }}\n\n", n, n + 1); });
  CHECK(contains(refusal_of("code.all = '''" + calls + "'''\n" + function + "call = 'f0()'"),
                 "more than 200 deep"));
}

TEST_CASE("a grammar can neither include nor say without end") {
  const TemporaryFolder folder;
  for (size_t n = 0; n < 7; ++n) {
    write_file(folder / fmt::format("g{}.toml", n),
               fmt::format("uses = [{}]\nrules.start = ['a']",
                           times(n == 6 ? 0 : 50, fmt::format("'g{}', ", n + 1))));
  }
  CHECK(contains(error_of([&] { Grammar::read("g0", folder.path()); }), "more than 64 times"));
  write_file(folder / "wide.toml", fmt::format("[rules]\nstart = ['{}']\na = ['{}']\nb = ['{}']",
                                               times(500, "<a>"), times(500, "<b>"), times(100000, "b")));
  Random random(1);
  CHECK(Grammar::read("wide", folder.path()).sentence({random, {}}).size() < 17 << 20);
}

TEST_CASE("a small results file cannot unpack to fill the memory") {
  // A frame that claims 256 MiB, and has one empty block.
  CHECK_FALSE(unpacked_size(std::string("\x28\xb5\x2f\xfd\xa0\0\0\0\x10\x01\0\0", 12)));
  CHECK_FALSE(unpack_rows("\x01\x80\x80\x80\x04" + std::string(8 << 20, '\0')));
  const TemporaryFolder folder;
  Store store(folder / "bomb.db", {.job = "fuzz"}, Store::Opening::create);
  store.close(true);
  Database database(folder / "bomb.db", Database::Access::write);
  const std::string packed = pack_bytes(std::string(64 << 20, '\0'));
  for (int number = 0; number < 40; ++number)
    database.run("INSERT INTO blobs VALUES (?, ?)", fmt::format("corpus/{}", number), Bytes{packed});
  CHECK(contains(error_of([&] { Results(folder / "bomb.db").blobs("corpus/"); }),
                 "more than 1000 times its size"));
}
