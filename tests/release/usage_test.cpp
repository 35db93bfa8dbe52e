// The installed manual page and completions, in the real programs that read them.
#include <algorithm>
#include <set>
#include <sstream>

#include "tests/release/installed.h"

using namespace robust;
using namespace robust::testing;
namespace fs = std::filesystem;

namespace {

using Words = std::set<std::string>;

Words words_in(const std::string& text) {
  std::istringstream stream(text);
  Words words;
  for (std::string word; stream >> word;) words.insert(word);
  return words;
}

// The names that start the entries of a help text, after `heading`.
Words entries_of(const std::vector<std::string>& command, const std::string& heading) {
  const std::string help = testing::robust(command, "/").out;
  std::istringstream lines(help.substr(help.rfind(heading + ":\n")));
  Words names;
  for (std::string line, name; std::getline(lines, line);) {
    if (!line.starts_with("  ") || line.starts_with("    ")) continue;
    std::istringstream(line) >> name;
    names.insert(name.substr(name.rfind(',') + 1));
  }
  return names;
}

const TemporaryFolder& desk() {
  static const TemporaryFolder folder;
  fs::create_directory(folder / "folder");
  write_file(folder / "found.db", "");
  return folder;
}

Words bash_offers(const std::string& line) {
  const char* script =
      R"(source "$0"; read -ra COMP_WORDS <<<"${1//=/ = }"; [[ $1 != *" " ]] || COMP_WORDS+=("")
                          COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); _robust; echo "${COMPREPLY[@]##*,}")";
  return words_in(
      run_tool({"bash", "-c", script, installation() / "share/bash-completion/completions/robust", line},
               desk().path())
          .out);
}

Words zsh_offers(const std::string& line) {
  return words_in(run_tool({"timeout", "120", "zsh", "-f", checkout() / "tests/release/complete.zsh",
                            installation() / "share/zsh/site-functions", line},
                           desk().path())
                      .out);
}

}  // namespace

TEST_CASE("the manual page and bash know every subcommand and option that the help shows") {
  const fs::path page = installation() / "share/man/man1/robust.1";
  const ToolOutput rendered = run_tool({"groff", "-man", "-ww", "-Tascii", "-P-cbou", page});
  CHECK(rendered.err.empty());
  const Words subcommands = entries_of({"--help"}, "Subcommands");
  REQUIRE(subcommands.contains("run"));
  for (const std::string& subcommand : subcommands) {
    INFO(subcommand);
    CHECK(bash_offers("robust ").contains(subcommand));
    const Words options = entries_of({subcommand, "--help"}, "Options");
    Words long_options = options;
    std::erase_if(long_options, [](const std::string& option) { return !option.starts_with("--"); });
    CHECK(bash_offers("robust " + subcommand + " --") == long_options);
    CHECK(std::ranges::includes(bash_offers("robust " + subcommand + " -"), options));
    const size_t section = rendered.out.find("\n   robust " + subcommand + "\n");
    REQUIRE(section != std::string::npos);
    const Words words =
        words_in(rendered.out.substr(section, rendered.out.find("\n   robust ", section + 1) - section));
    for (const std::string& option : options) CHECK((words.contains(option) || option == "--help"));
  }
}

TEST_CASE("both shells complete subcommands, options, fixed words, files and commands") {
  for (const auto offers : {bash_offers, zsh_offers}) {
    INFO((offers == bash_offers ? "bash" : "zsh"));
    CHECK(offers("robust repo") == Words{"report"});
    CHECK(offers("robust run posix --iso") == Words{"--isolation"});
    CHECK(offers("robust run --jobs 2 po") == Words{"posix"});
    CHECK(offers("robust run posix --isolation ") == Words{"auto", "fork"});
    CHECK(offers("robust report --format=ht") == Words{"html"});
    CHECK(offers("robust report --fail-on new,de") == Words{"defect"});
    CHECK(offers("robust show fou") == Words{"found.db"});
    CHECK(offers("robust run posix --sysroot fo") == Words{"folder"});
    CHECK(offers("robust inject -- sha256s").contains("sha256sum"));
    CHECK(offers("robust inject -- sha256sum fou") == Words{"found.db"});
  }
}
