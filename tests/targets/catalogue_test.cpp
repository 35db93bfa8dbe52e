#include "targets/utilities/catalogue.h"

#include <set>

#include "tests/testing.h"
#include "typevalues/streams/grammar.h"

using namespace robust;
using testing::contains;

TEST_CASE("the catalogue has a hundred programs, and all that it names exists") {
  const auto grammars = testing::checkout() / "typevalues/streams/grammars";
  const Grammar values = Grammar::read("values", grammars);
  Random random(1);
  std::set<std::string> programs;
  for (const Utility& utility : read_catalogue(testing::checkout() / "targets/utilities")) {
    INFO(utility.place);
    programs.insert(utility.command.front());
    for (const std::string& name : utility.traits.grammars)
      CHECK(std::filesystem::exists(grammars / (name + ".toml")));
    for (const auto& patterns : {utility.options.value_or(std::vector<std::string>{}), utility.variables}) {
      for (const std::string& pattern : patterns) CHECK_NOTHROW(values.expand(pattern, {random, {}}));
    }
    CHECK((utility.dir.empty() || std::filesystem::is_directory(utility.dir)));
  }
  CHECK(programs.size() >= 100);
}

TEST_CASE("a command is matched with the entry that is most like it") {
  const std::vector<Utility> catalogue = read_catalogue(testing::checkout() / "targets/utilities");
  const auto like = [&](const std::vector<std::string>& command) {
    const Utility* entry = entry_like(catalogue, {command.front()}, command);
    return entry != nullptr ? entry->name : "";
  };
  CHECK(like({"sed", "s/a/b/"}) == "sed");
  CHECK(like({"sed", "-f", "@@", "/dev/null"}) == "sed-script");
  CHECK(like({"jq", ".a"}) == "jq");
  CHECK(like({"sh"}) == "dash");
  CHECK(like({"unheard-of"}).empty());
}

TEST_CASE("a faulty suite is refused with its line") {
  const auto refusal = [](const std::string& text) {
    const TemporaryFolder folder;
    write_file(folder / "suite.toml", text);
    return testing::error_of([&] { read_catalogue(folder / "suite.toml"); });
  };
  CHECK(contains(refusal("[a]\ncommand = 'a'\nobey = 'x'\n"), "suite.toml:3: unknown key \"obey\""));
  CHECK(contains(refusal("[a]\ncommand = 'sed \"s/a b//\"'\n"), "list of words"));
  CHECK(contains(refusal("[a]\ncommand = 'a'\nobeys = '('\n"), "no regular expression"));
  CHECK(contains(refusal("[a]\ncommand = 'a @@ @@ @@'\n"), "two files"));
  CHECK(contains(refusal("[a]\ncommand = 'a'\nvia = 'argument'\n"), "one @@"));
  CHECK(contains(refusal("[a]\ncommand = 'a'\nfile = '../a'\n"), "plain name"));
  CHECK(contains(refusal(""), "no utility"));
}
