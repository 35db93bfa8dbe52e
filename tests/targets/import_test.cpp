// The importer's pure parts: words, sentences, and the merge with a user's edits.
#include <fmt/core.h>

#include <random>

#include "targets/import/document.h"
#include "targets/import/table.h"
#include "targets/import/vocabulary.h"
#include "tests/testing.h"
#include "typevalues/toml_file.h"

namespace robust::import {
namespace {

using testing::contains;

std::string replaced(std::string text, const std::string& from, const std::string& to) {
  REQUIRE(contains(text, from));
  return text.replace(text.find(from), from.size(), to);
}

TEST_CASE("names are split into words, and comments into sentences") {
  CHECK(words_in("XML_ParserCreate2") == Words{"xml", "parser", "create"});
  CHECK(words_in("zSQLText_v2") == Words{"z", "sql", "text", "v"});
  const std::vector<Sentence> sentences = sentences_in(
      "/**\n * Opens it. Or\n * fails.\n * @param[in] name A name. May be NULL.\n * @return 0\n */");
  REQUIRE(sentences.size() == 5);
  CHECK(sentences[1].text == "Or fails.");
  CHECK(sentences[3].parameter == "name");
  CHECK(sentences[4].parameter.empty());
}

TEST_CASE("a merge keeps what the user changed, added and deleted, however the file was saved") {
  const std::string old =
      "skip = []\n\n[f]\nsignature = 'int (box a)'\nuses = [\n  'x', # ]\n]\n\n[g]\nsignature = 'int "
      "()'\n\n[type.box]\nvalues.one = 'made()'\n\n[code]\nmade = '''\n[g]\n# C\n'''\n";
  const std::string newer =
      "skip = []\n\n[g]\nsignature = 'long ()'\n\n[h]\nsignature = 'int ()'\n\n[code]\n";
  const std::string written = merge("", old).text;
  CHECK(merge(written, newer).text == merge("", newer).text);

  std::string edited =
      replaced(replaced(written, "[f]\n", "[f]\nmacro = true\n"), "[g]\nsignature = 'int ()'\n", "");
  const Merged merged = merge(edited, newer);
  CHECK(merged.stale == Words{"f"});
  for (const char* kept : {"macro = true", "[type.box]", "made = '''\n[g]\n# C\n'''", "[h]"})
    CHECK(contains(merged.text, kept));
  CHECK(!contains(merged.text, "long ()"));
  CHECK(merge(merged.text, newer).text == merged.text);

  for (size_t at = edited.find('\n'); at != std::string::npos; at = edited.find('\n', at + 2))
    edited.insert(at, "\r");
  CHECK(merge("\xef\xbb\xbf" + edited, newer).text == merged.text);
}

TEST_CASE("any text survives a table and a merge") {
  const TemporaryFolder folder;
  const std::string letters = "a '\"\\\n\r\t#[]{}=\x01";
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same texts in every run.
  Table table("t");
  Words texts(300);
  for (size_t i = 0; i < texts.size(); ++i) {
    while (random() % 8 != 0) texts[i].append(1 + random() % 3, letters[random() % letters.size()]);
    table.comment(std::to_string(i) + texts[i]);
    table.text(fmt::format("k{}", i), texts[i]);
  }
  const Merged again = merge(merge("", table.toml()).text, table.toml());
  CHECK(again.edits == 0);
  write_file(folder / "t.toml", again.text);
  Words read;
  for (const Toml& item : Toml::read(folder / "t.toml").items("t")) read.push_back(item.text());
  CHECK(read == texts);
}

}  // namespace
}  // namespace robust::import
