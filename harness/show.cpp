// `robust show`: one finding in full.
#include <memory>

#include "harness/subcommands.h"
#include "injectors/quoting.h"
#include "reports/output.h"
#include "reports/text.h"

namespace robust {
namespace {

struct ShowOptions {
  std::string results;
  std::string id;
};

int show(const ShowOptions& options) {
  const Results results(options.results);
  std::string text;
  for (const Finding& finding : results.findings()) {
    if (finding.target != options.id) continue;
    text += (text.empty() ? "" : "\n") + finding_text(results, finding, shell_word(options.results));
  }
  if (text.empty() && results.target(options.id) != nullptr) text = "No findings.\n";
  if (text.empty()) text = finding_text(results, results.finding(options.id), shell_word(options.results));
  print_text(text);
  return 0;
}

}  // namespace

Action declare_show(Options& options) {
  const auto given = std::make_shared<ShowOptions>();
  options.text("RESULTS", "FILE", given->results, "The results file");
  options.text("ID", "ID", given->id,
               "A finding's id or the start of it, or a target's name for all of its findings");
  options.require("RESULTS");
  options.require("ID");
  return [given] { return show(*given); };
}

}  // namespace robust
