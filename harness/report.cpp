// `robust report`: renders one results file.
#include <memory>

#include "harness/gating.h"
#include "harness/results_folder.h"
#include "harness/subcommands.h"
#include "injectors/quoting.h"
#include "reports/csv.h"
#include "reports/html.h"
#include "reports/json.h"
#include "reports/test_formats.h"
#include "reports/text.h"

namespace robust {
namespace {

struct ReportOptions {
  std::string results;
  std::string format;
  bool cases = false;
  std::string output;
  std::string baseline;
  std::vector<std::string> fail_on;
};

void render(const ReportOptions& options, const Results& results, const std::optional<Baseline>& baseline,
            Output& out) {
  const std::string& format = options.format;
  const std::string file = shell_word(results.path().string());
  if (options.cases) {
    write_cases_csv(results, out);
  } else if (format == "csv") {
    write_targets_csv(results, out);
  } else if (format == "junit" || format == "tap") {
    const auto novelties = baseline ? std::optional(baseline->novelties(results)) : std::nullopt;
    out << (format == "tap" ? report_tap(results, novelties) : report_junit(results, novelties));
  } else if (format == "json") {
    out << report_json(results);
  } else if (format == "html") {
    out << report_html(results, file);
  } else if (format == "accepted") {
    out << accepted_list(results);
  } else {
    out << report_text(results, file);
  }
}

int report(ReportOptions options) {
  if (options.cases && !options.format.empty() && options.format != "csv")
    throw std::runtime_error("--cases needs --format csv");
  if (options.format.empty()) options.format = format_by_ending(options.output);
  check_gates(options.fail_on, !options.baseline.empty());
  const std::unique_ptr<Output> out = report_output(options.output);
  const std::optional<Baseline> baseline = open_baseline(options.baseline);
  const Results results(options.results.empty() ? newest_results() : std::filesystem::path(options.results));
  render(options, results, baseline, *out);
  out->commit();
  return apply_gates(options.fail_on, results, baseline);
}

}  // namespace

Action declare_report(Options& options) {
  const auto given = std::make_shared<ReportOptions>();
  options.text("RESULTS", "FILE", given->results,
               "The results file (default: the newest under robust-results/)");
  options.choice(
      "--format", {"text", "html", "json", "csv", "junit", "tap", "accepted"}, given->format,
      "Default: by the ending of the output file, else text. `accepted` lists the defects for --baseline");
  options.flag("--cases", given->cases, "CSV with a row for each case, not for each target");
  options.text("-o,--output", "FILE", given->output, "Default: stdout");
  declare_baseline(options, given->baseline);
  declare_fail_on(options, given->fail_on);
  return [given] { return report(*given); };
}

}  // namespace robust
