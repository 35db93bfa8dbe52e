// The commands that the manual shows, taken from its pages and run with an installed `robust`.
//
// An example is a ```sh block, or indented lines that begin with `robust`. A page's examples run in order, in
// one folder, with long jobs cut short as shortened/robust says. One that has a word of `out_of_reach` is not
// run, but like every other mention of a command it may use only options that exist.
#include <algorithm>
#include <array>
#include <map>
#include <sstream>

#include "tests/release/installed.h"

using namespace robust;
using namespace robust::testing;
namespace fs = std::filesystem;

namespace {

// They need a download, another system's files, a cluster or root; or they build `robust` itself.
constexpr std::array out_of_reach{"mmdebstrap", "--sysroot", "--libc-build", "--kernel", "git bisect",
                                  "parallel ",  "sbatch",    "sudo ",        "scripts/"};

std::vector<fs::path> pages() {
  std::vector<fs::path> found{checkout() / "README.md"};
  for (const fs::path& file : fs::recursive_directory_iterator(checkout() / "docs")) {
    if (file.extension() == ".md") found.push_back(file);
  }
  std::ranges::sort(found);
  return found;
}

std::vector<std::string> examples_in(const std::string& page) {
  std::vector<std::string> examples{""};
  std::istringstream lines(page);
  std::string fence;
  for (std::string line; std::getline(lines, line);) {
    if (line.starts_with("```")) {
      fence = fence.empty() ? line : "";
    } else if (fence == "```sh" || (fence.empty() && line.starts_with("    robust "))) {
      examples.back() += line.substr(0, line.find("  # ")) + '\n';
      continue;
    }
    if (!examples.back().empty()) examples.emplace_back();
  }
  std::erase_if(examples, [](const std::string& example) { return !contains(example, "robust "); });
  return examples;
}

const std::string& help_of(const std::string& subcommand) {
  static std::map<std::string, std::string> helps;
  const auto [help, is_new] = helps.try_emplace(subcommand);
  if (is_new) help->second = testing::robust({subcommand, "--help"}, "/").out;
  return help->second;
}

// `command` is what follows "robust ", to the end of the line.
void check_options(const std::string& command) {
  std::istringstream words(command.substr(0, command.find_first_of("`#;&|'\"")));
  std::string subcommand;
  words >> subcommand;
  INFO("robust " << command);
  if (subcommand.starts_with('-') || subcommand.empty()) return;
  const std::string& help = help_of(subcommand);
  CHECK(contains(help, "robust " + subcommand));
  for (std::string word; words >> word && word != "--";) {
    if (!word.starts_with("--")) continue;
    const std::string option = word.substr(0, word.find('='));
    CHECK((contains(help, option + ' ') || contains(help, option + '\n')));
  }
}

}  // namespace

TEST_CASE("the manual's examples run") {
  const TemporaryFolder cache;
  size_t count = 0;
  for (const fs::path& page : pages()) {
    std::string script;
    for (const std::string& example : examples_in(read_file(page))) {
      if (std::ranges::any_of(out_of_reach, [&](const char* word) { return contains(example, word); }))
        continue;
      script += example;
      ++count;
    }
    if (script.empty()) continue;
    const TemporaryFolder folder;
    fs::create_directory(folder / "work");
    write_file(folder / "page.sh", script);
    write_file(folder / "refusals", "");
    const ToolOutput ran = run_tool({"env", "INSTALLED=" + (installation() / "bin/robust").string(),
                                     "XDG_CACHE_HOME=" + cache.path().string(),
                                     checkout() / "tests/release/examples.sh", folder / "page.sh"},
                                    folder / "work");
    INFO(page << ":\n" << ran.err);
    CHECK(ran.status == 0);
    CHECK(read_file(folder / "refusals").empty());
  }
  CHECK(count >= 10);
}

TEST_CASE("every command that the manual mentions has that subcommand and those options") {
  for (const fs::path& page : pages()) {
    INFO(page);
    std::string text = read_file(page);
    for (std::string example : examples_in(text)) {
      for (size_t at = 0; (at = example.find("robust ", at)) != std::string::npos; at += 2)
        example.insert(at, "`");
      text += example;
    }
    constexpr std::string_view start = "`robust ";
    for (size_t at = 0; (at = text.find(start, at)) != std::string::npos;) {
      at += start.size();
      check_options(text.substr(at, text.find('\n', at) - at));
    }
  }
}

TEST_CASE("the manual's links lead to files") {
  for (const fs::path& page : pages()) {
    const std::string text = read_file(page);
    for (size_t at = 0; (at = text.find("](", at)) != std::string::npos;) {
      at += 2;
      const std::string link = text.substr(at, text.find_first_of("#)", at) - at);
      INFO(page << ": " << link);
      if (contains(link, ".") && !contains(link, ":")) CHECK(fs::exists(page.parent_path() / link));
    }
  }
}
