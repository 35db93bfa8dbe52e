#include <rapidcheck.h>

#include <algorithm>
#include <set>

#include "tests/testing.h"
#include "typevalues/streams/fuzz_stream.h"
#include "typevalues/streams/mutation.h"
#include "typevalues/streams/shrinking.h"
#include "typevalues/streams/tokens.h"

using namespace robust;
using testing::contains;

namespace {

using Words = std::vector<std::string>;

std::filesystem::path built_in() { return testing::checkout() / "typevalues/streams/grammars"; }

Grammar grammar_of(const std::string& text) {
  const TemporaryFolder folder;
  write_file(folder / "own.toml", text);
  return Grammar::read(folder / "own.toml", built_in());
}

}  // namespace

TEST_CASE("a stream has exactly the bytes of its kind") {
  const auto bytes_of = [](bool printable, bool nul) {
    const std::string stream = fuzz_stream({.length = 100'000, .printable = printable, .nul = nul});
    return std::set<unsigned char>(stream.begin(), stream.end());
  };
  CHECK(bytes_of(false, true).size() == 256);
  CHECK((bytes_of(false, false).size() == 255 && !bytes_of(false, false).contains(0)));
  CHECK((bytes_of(true, true).size() == 96 && bytes_of(true, true).contains(0)));
  CHECK((*bytes_of(true, false).begin() == ' ' && *bytes_of(true, false).rbegin() == '~'));
  CHECK(fuzz_stream({.length = 50, .seed = 1}) != fuzz_stream({.length = 50, .seed = 2}));
  for (std::uint64_t seed = 0; seed < 500; ++seed) REQUIRE(any_fuzz_stream(seed, seed).size() <= seed);
}

TEST_CASE("a grammar's sentences are of its language, however deep") {
  const Grammar grammar =
      grammar_of("[rules]\nstart = ['<nest><x0a>']\nnest = ['(<nest>)', '<lt><nest*>>', 'x<2']\n");
  Random random(1);
  size_t longest = 0;
  for (int i = 0; i < 200; ++i) {
    const std::string text =
        i % 2 == 0 ? grammar.sentence({random, {}}) : grammar.extreme_sentence({random, {}}, 5000);
    REQUIRE(std::ranges::count(text, '(') == std::ranges::count(text, ')'));
    REQUIRE(std::ranges::count(text, '<') == std::ranges::count(text, '>') + std::ranges::count(text, 'x'));
    REQUIRE(text.ends_with('\n'));
    longest = std::max(longest, text.size());
  }
  CHECK((longest > 5000 && longest < 8000));
  CHECK(grammar.expand("-t=<token>", {random, Words{"word"}}) == "-t=word");
}

TEST_CASE("a faulty grammar is refused with its line") {
  const auto refusal = [](const std::string& text) { return testing::error_of([&] { grammar_of(text); }); };
  CHECK(contains(refusal("uses = 'values'\n[rules]\nstart = '<numbr>'\n"),
                 "own.toml:3: unknown rule <numbr> (did you mean \"number\"?)"));
  CHECK(contains(refusal("[rules]\nstart = ['a<start>']\n"), "own.toml:2: <start> never comes to an end"));
  CHECK(contains(refusal("[rules]\nstart = []\n"), "no alternatives"));
  CHECK(contains(refusal("[rules]\nbegin = 'a'\n"), "no rule named \"start\""));
  CHECK(contains(refusal("uses = 'own.toml'\n[rules]\n"), "in a circle"));
  CHECK(contains(refusal("uses = 'jsn'\n[rules]\n"), "did you mean \"json\""));
}

TEST_CASE("every built-in grammar gives varied, short sentences, and mutations stay near their parent") {
  const Grammar values = Grammar::read("values", built_in());
  for (const std::string& name : Grammar::names_in(built_in())) {
    INFO(name);
    const Grammar grammar = Grammar::read(name, built_in());
    Random random(1);
    std::set<std::string> sentences, mutations;
    std::string parent;
    for (int i = 0; i < 300; ++i) {
      const std::string child = mutated(parent, {{}, {}, values, grammar, parent}, random);
      REQUIRE(child.size() <= parent.size() + 8 * 512);
      mutations.insert(child);
      parent = *sentences.insert(grammar.sentence({random, {}})).first;
      REQUIRE(parent.size() < 4096);
    }
    CHECK(sentences.size() > 100);
    CHECK(mutations.size() > 200);
  }
}

TEST_CASE("shrinking leaves just what is needed") {
  CHECK(rc::check([](const std::string& before, const std::string& between, const std::string& after) {
    const std::string least = shrunk(before + "<<" + between + ">" + after, [](const std::string& bytes) {
      return bytes.find('>', bytes.find("<<")) != std::string::npos ? Trial::holds : Trial::fails;
    });
    RC_ASSERT(least == "<<>");
  }));
  int trials = 0;
  CHECK(shrunk(std::string(1 << 20, 'a') + "b" + std::string(1 << 20, 'a'),
               [&trials](const std::string& bytes) {
                 ++trials;
                 return contains(bytes, "b") ? Trial::holds : Trial::fails;
               }) == "b");
  CHECK(trials < 70);
  CHECK(shrunk("abcd", [](const std::string&) { return Trial::no_more; }) == "abcd");
}

TEST_CASE("tokens, options and variables are read from a program") {
  using namespace std::string_view_literals;
  CHECK(tokens_in("\0if\0\x01zq\0cannot open the file\0%s: x\0TAB_SIZE\0if\0tail"sv) ==
        Words{"TAB_SIZE", "if"});
  CHECK(variables_among({"TAB_SIZE", "if", "LD_PRELOAD"}) == Words{"TAB_SIZE=<value>"});
  CHECK(options_in("Usage: x [-ab] FILE\n  -w, --width=N  how wide, non-zero\n  -k KEY  Sort\n  --all  Do "
                   "all\n  --help\n") ==
        Words{"--all", "--width=<value>", "-ab", "-k <value>", "-w <value>"});
}
