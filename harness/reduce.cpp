// `robust reduce`: the few cases of some runs that show all that they showed, as a plan.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <memory>

#include "harness/subcommands.h"
#include "reports/case_plan.h"
#include "reports/output.h"
#include "reports/results.h"
#include "reports/terminal_text.h"
#include "reports/wording.h"
#include "targets/contract.h"
#include "typevalues/number.h"

namespace robust {
namespace {

struct ReduceOptions {
  std::vector<std::string> results;
  std::string output;
  std::uint64_t successes = 4;
  bool overwrite = false;
};

using Runs = std::vector<const Results*>;

void check(const Results& run, const ReduceOptions& options) {
  const std::string name = run.path().string();
  if (std::error_code absent; std::filesystem::equivalent(name, options.output, absent))
    throw std::runtime_error(name + " cannot be both results and the plan");
  if (run.run().job != "run")
    throw std::runtime_error(
        fmt::format("{} is of `robust {}`: only a `run` can be reduced", name, run.run().job));
  if (!run.finished())
    fmt::print(stderr, "robust: {} is unfinished, so the plan lacks what it did not reach\n",
               terminal_text(name));
}

RandomSource random_source_of(const std::vector<Results>& runs) {
  RandomSource common;
  for (const Results& run : runs) {
    const auto number = [&](const std::string& option) {
      const auto found = run.run().settings.find(option);
      return found == run.run().settings.end() ? 0 : number_in<std::uint64_t>(found->second).value_or(0);
    };
    if (number("--random") == 0) continue;
    if (common.count > 0 && common.seed != number("--seed"))
      throw std::runtime_error("these runs have --random values from different seeds: reduce them apart");
    common = {std::max<std::uint64_t>(common.count, number("--random")), number("--seed")};
  }
  return common;
}

std::vector<Runs> by_system(const std::vector<Results>& runs) {
  std::vector<Runs> systems;
  for (const Results& run : runs) {
    const auto tested = [](const Results& one) {
      const System& system = one.run().system;
      return std::tie(system.kernel, system.libc, system.arch, system.sandbox, system.loaded);
    };
    auto same =
        std::ranges::find_if(systems, [&](const Runs& system) { return tested(*system[0]) == tested(run); });
    if (same == systems.end()) same = systems.emplace(same);
    same->push_back(&run);
  }
  return systems;
}

std::vector<KeptCase> kept_cases(const std::vector<Results>& runs, size_t successes) {
  const std::vector<Runs> systems = by_system(runs);
  std::vector<SystemCases> seen(systems.size());
  std::set<std::string> targets;
  for (size_t at = 0; at < systems.size(); ++at) {
    for (const Results* run : systems[at]) {
      for (const TargetResult& target : run->targets()) targets.insert(target.planned.name);
      for (const Finding& finding : run->findings()) {
        if (finding.defect) seen[at].defects.insert(finding.id);
        // A machine's finding is named after what its first sequence shrank to; others may shrink elsewhere.
        if (is_machine(finding.target)) seen[at].founders.try_emplace(finding.id, finding.example);
      }
    }
  }
  std::vector<KeptCase> kept;
  for (const std::string& target : targets) {
    for (size_t at = 0; at < systems.size(); ++at) {
      std::vector<Batch> batches;
      for (const Results* run : systems[at])
        std::ranges::move(run->batches(target), std::back_inserter(batches));
      seen[at].cases = TargetCases(batches);
    }
    std::ranges::move(reduced(target, seen, successes), std::back_inserter(kept));
  }
  prioritise(kept);
  return kept;
}

int reduce(const ReduceOptions& options) {
  if (options.successes == 0) throw std::runtime_error("--successes: give at least 1");
  const std::vector<Results> runs(options.results.begin(), options.results.end());
  std::uint64_t cases = 0;
  for (const Results& run : runs) {
    check(run, options);
    cases += run.totals().cases();
  }
  if (!options.overwrite && std::filesystem::is_regular_file(options.output) &&
      !std::filesystem::is_empty(options.output))
    throw std::runtime_error(options.output + " exists: name another file, or give --overwrite");
  const std::unique_ptr<Output> out = report_output(options.output);
  const RandomSource random = random_source_of(runs);
  const std::vector<KeptCase> kept = kept_cases(runs, options.successes);
  if (kept.empty()) throw std::runtime_error("no case was run, so there is nothing to keep");
  *out << case_plan_text(runs[0].run().subject, random, kept);
  out->commit();
  fmt::print(stderr, "robust: kept {} of {} ({})\n", with_commas(kept.size()), counted(cases, "case"),
             percent(static_cast<double>(kept.size()) / static_cast<double>(cases)));
  return 0;
}

}  // namespace

Action declare_reduce(Options& options) {
  const auto given = std::make_shared<ReduceOptions>();
  options.texts("RESULTS", "RESULTS", given->results,
                "Of `run`: one, its shards, or those of several systems");
  options.require("RESULTS");
  options.text("-o,--output", "FILE", given->output, "The plan to write, for `run --plan` (default: stdout)");
  options.flag("--overwrite", given->overwrite, "Replace it if it exists");
  options.count("--successes", given->successes, "Keep N successful calls under each clause");
  return [given] { return reduce(*given); };
}

}  // namespace robust
