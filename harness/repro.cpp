// `robust repro`: writes a finding's reproducer.
#include <fmt/core.h>

#include <memory>

#include "harness/subcommands.h"
#include "injectors/quoting.h"
#include "reports/output.h"
#include "reports/reproducer_files.h"
#include "reports/results.h"
#include "reports/terminal_text.h"

namespace robust {
namespace {

struct ReproOptions {
  std::string results;
  std::string id;
  std::string folder;
  bool overwrite = false;
};

int repro(const ReproOptions& options) {
  const Results results(options.results);
  const Finding& finding = results.finding(options.id);
  const std::map<std::string, std::string> files = results.reproducer(finding.id);
  if (files.empty()) throw std::runtime_error(fmt::format("finding {} has no reproducer", finding.id));
  const std::filesystem::path folder = options.folder.empty() ? "repro-" + options.id : options.folder;
  write_reproducer(files, folder, options.overwrite);
  print_text(
      fmt::format("{} exits 1 while the fault is there, 0 once it is fixed, and 125 if it cannot tell.\n",
                  terminal_text(shell_word((folder / "run.sh").string()))));
  return 0;
}

}  // namespace

Action declare_repro(Options& options) {
  const auto given = std::make_shared<ReproOptions>();
  options.text("RESULTS", "FILE", given->results, "The results file");
  options.text("ID", "ID", given->id, "A finding's id, or the start of it");
  options.text("-o,--output", "DIR", given->folder, "The folder to write it in (default: repro-ID)");
  options.flag("--overwrite", given->overwrite, "Replace files that are there");
  options.require("RESULTS");
  options.require("ID");
  return [given] { return repro(*given); };
}

}  // namespace robust
