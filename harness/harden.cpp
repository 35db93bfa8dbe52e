// `robust harden`: builds a wrapper that refuses the calls that a run saw crash or hang.
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <memory>

#include "classifiers/call_finding.h"
#include "harness/data_folder.h"
#include "harness/stored_suite.h"
#include "harness/subcommands.h"
#include "harness/wrapper_options.h"
#include "injectors/wrappers/hardening.h"
#include "reports/output.h"
#include "reports/terminal_text.h"
#include "reports/wording.h"
#include "sandbox/elf_file.h"

namespace robust {
namespace {

namespace fs = std::filesystem;

struct HardenOptions {
  std::string results;
  bool keep_going = false;
  WrapperOptions wrapper;
};

void warn_of_other_builds(const Results& results, const Hardening& hardening) {
  std::set<std::string> wrapped;
  for (const fs::path& library : hardening.libraries()) wrapped.insert(build_id(library));
  for (const LoadedObject& tested : results.run().system.loaded) {
    const std::string name = fs::path(tested.path).filename();
    const auto is_namesake = [&](const fs::path& library) {
      return fs::weakly_canonical(library).filename() == name;
    };
    if (!wrapped.contains(tested.build_id) && std::ranges::any_of(hardening.libraries(), is_namesake))
      spdlog::warn("the results are of another build of {} than the wrapper is for", terminal_text(name));
  }
}

std::string filled_lines(const std::set<std::string>& words) {
  std::string text;
  std::string line = " ";
  for (const std::string& word : words) {
    if (line.size() + word.size() >= 100) text += std::exchange(line, " ") + "\n";
    line += " " + terminal_text(word);
  }
  return text + line + "\n";
}

std::string summary(const std::vector<const Finding*>& harms, const Hardening& hardening) {
  std::map<std::string, std::vector<const Finding*>> by_reason;
  for (const Finding* finding : harms) by_reason[hardening.why_unguarded(*finding)].push_back(finding);
  std::string text;
  for (const auto& [reason, findings] : by_reason) {
    std::set<std::string> functions;
    std::uint64_t cases = 0;
    std::string lines;
    for (const Finding* finding : findings) {
      functions.insert(finding->target);
      cases += finding->cases;
      lines += fmt::format("  {}  {}\n", terminal_text(finding->id),
                           terminal_text(shortened(headline(*finding), 96)));
    }
    const std::string amount = fmt::format("{} ({}) in {}", counted(findings.size(), "finding"),
                                           counted(cases, "case"), counted(functions.size(), "function"));
    if (reason.empty()) {
      text += fmt::format("Guarded: {}.\n", amount);
    } else if (reason == Hardening::cannot_report) {
      text += fmt::format("\nLeft alone, as {}: {}. --keep-going guards them.\n{}", reason, amount,
                          filled_lines(functions));
    } else {
      text += fmt::format("\nNot guarded, as {}: {}.\n{}", terminal_text(reason), amount, lines);
    }
  }
  return text;
}

int harden(const HardenOptions& options) {
  const Results results(options.results);
  if (results.run().job != "run") {
    throw std::runtime_error(
        fmt::format("{} holds results of `robust {}`: harden needs those of `robust run`", options.results,
                    results.run().job));
  }
  options.wrapper.check_room();
  if (!results.finished()) spdlog::warn("the run did not finish: only what it found so far is guarded");
  std::vector<const Finding*> harms;
  std::set<std::string> functions;
  for (const Finding& finding : results.findings()) {
    if (!is_harm(finding.graded, finding.excuse == undefined_excuse) || !is_c_name(finding.target)) continue;
    harms.push_back(&finding);
    functions.insert(finding.target);
  }
  StoredSuite suite(results);
  std::vector<Contract> contracts = suite.contracts();
  std::erase_if(contracts, [&](const Contract& contract) {
    return !functions.contains(contract.function) && !contract.lifetime.creates &&
           !contract.lifetime.destroys;
  });
  Hardening hardening(contracts, suite.support(), options.wrapper.completed(suite.toolchain()), data_folder(),
                      options.keep_going);
  warn_of_other_builds(results, hardening);
  for (const std::string& function : functions) hardening.guard(function, results.batches(function));
  if (!hardening.has_checks()) spdlog::warn("no finding can be guarded, so the wrapper checks nothing");
  hardening.build(
      fmt::format("{} harden{} from the results of {}. It was built with:", WrapperOptions::signature,
                  options.keep_going ? " --keep-going" : "", results.run().subject),
      options.wrapper.path);
  print_text(summary(harms, hardening) + "\n" + options.wrapper.advice());
  return 0;
}

}  // namespace

Action declare_harden(Options& options) {
  const auto given = std::make_shared<HardenOptions>();
  options.text("RESULTS", "FILE", given->results, "The results of `robust run`");
  options.flag("--keep-going", given->keep_going, "Also guard functions that cannot report an error");
  given->wrapper.declare(options);
  options.require("RESULTS");
  return [given] { return harden(*given); };
}

}  // namespace robust
