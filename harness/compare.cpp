// `robust compare`: sets results side by side, and says what changed from the first to the last.
#include <memory>

#include "harness/gating.h"
#include "harness/subcommands.h"
#include "injectors/quoting.h"
#include "reports/comparison_text.h"
#include "reports/html.h"
#include "reports/json.h"
#include "reports/output.h"

namespace robust {
namespace {

struct CompareOptions {
  std::vector<std::string> results;
  std::string format;
  std::string output;
  std::vector<std::string> fail_on;
};

int compare(const CompareOptions& options) {
  if (options.results.size() < 2) throw std::runtime_error("compare needs two results files or more");
  check_gates(options.fail_on, true);
  const std::unique_ptr<Output> out = report_output(options.output);
  const std::vector<Results> runs(options.results.begin(), options.results.end());
  std::vector<const Results*> compared;
  std::vector<std::string> files;
  for (const Results& run : runs) {
    compared.push_back(&run);
    files.push_back(shell_word(run.path().string()));
  }
  const Comparison comparison(compared);
  const std::string format = options.format.empty() ? format_by_ending(options.output) : options.format;
  *out << (format == "json"   ? comparison_json(comparison)
           : format == "html" ? comparison_html(comparison, files)
                              : comparison_text(comparison));
  out->commit();
  return apply_gates(options.fail_on, evidence_of(runs.back(), novelties_in(comparison)));
}

}  // namespace

Action declare_compare(Options& options) {
  const auto given = std::make_shared<CompareOptions>();
  options.texts("RESULTS", "FILE", given->results, "Two or more results of one job, the oldest first");
  options.choice("--format", {"text", "html", "json"}, given->format,
                 "Default: by the ending of the output file, else text");
  options.text("-o,--output", "FILE", given->output, "Default: stdout");
  declare_fail_on(options, given->fail_on);
  return [given] { return compare(*given); };
}

}  // namespace robust
