// A folder to run `robust inject` in, and ways to read what it found.
#pragma once

#include <algorithm>
#include <set>

#include "reports/results.h"
#include "tests/testing.h"

namespace robust::testing::injecting {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;
using Names = std::set<std::string>;

inline std::string built(const std::string& name, const std::string& variant = "", const Words& flags = {}) {
  static const TemporaryFolder programs;
  const fs::path program = programs / ("build" + variant) / name;
  if (fs::create_directories(program.parent_path()) || !fs::exists(program)) {
    Words all{"-g", "-w", "-pthread"};
    all.insert(all.end(), flags.begin(), flags.end());
    compile("harness/" + name + ".c", program, all);
  }
  return program;
}

inline Words without_namespaces() {
  static const TemporaryFolder folder;
  static const std::string refuse = compile("sandbox/without_namespaces.c", folder / "refuse", {"-lseccomp"});
  return {refuse};
}

struct Folder {
  TemporaryFolder root;
  fs::path path = root / "folder";
  fs::path results = root / "results.db";
  Words wrapper;  // A command that starts `robust`.
  std::string input = std::string(150, 'a');

  Folder() {
    fs::create_directory(path);
    write_file(path / "in", input);
  }

  ToolOutput attempt(Words options, const Words& command = {}) const {
    options.insert(options.begin(), {"inject", "--jobs", "1", "-o", results});
    if (std::ranges::count(options, "--resume") == 0) options.emplace_back("--overwrite");
    if (!command.empty()) options.emplace_back("--");
    options.insert(options.end(), command.begin(), command.end());
    options.insert(options.begin(), robust_program());
    options.insert(options.begin(), wrapper.begin(), wrapper.end());
    return run_tool(options, path);
  }

  Results inject(const Words& options, const Words& command = {}) const {
    const ToolOutput output = attempt(options, command);
    INFO(output.err);
    REQUIRE(output.status == 0);
    Results found(results);
    CHECK(found.totals().cases() > 0);
    return found;
  }

  std::string refusal(const Words& options, const Words& command = {}) const {
    const ToolOutput output = attempt(options, command);
    CHECK(output.status == 2);
    CHECK(!fs::exists(results));
    return output.err;
  }

  std::string cases() const { return robust({"report", results, "--format", "csv", "--cases"}, path).out; }
};

inline Names defects(const Results& results) {
  Names found;
  for (const Finding& finding : results.findings()) {
    if (finding.defect) found.insert(std::string(name_of(finding.graded)) + ": " + finding.when);
  }
  return found;
}

inline Note note(const Results& results, const std::string& title) {
  const auto found = std::ranges::find(results.notes(), title, &Note::title);
  REQUIRE(found != results.notes().end());
  return *found;
}

}  // namespace robust::testing::injecting
