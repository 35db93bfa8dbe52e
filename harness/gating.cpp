#include "harness/gating.h"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>

#include "reports/terminal_text.h"
#include "reports/wording.h"

namespace robust {
namespace {

void say(const std::string& what, const std::vector<std::string>& lines) {
  constexpr size_t most_lines = 20;
  std::fflush(stdout);
  for (size_t at = 0; at < std::min(lines.size(), most_lines); ++at) {
    fmt::print(stderr, "robust: {}: {}\n", what, terminal_text(lines[at]));
  }
  if (lines.size() > most_lines)
    fmt::print(stderr, "robust: {}: and {} more\n", what, lines.size() - most_lines);
}

}  // namespace

void declare_fail_on(Options& options, std::vector<std::string>& gates) {
  options.list("--fail-on", "defect|new|CLASS", gates,
               "Exit 1 on any defect, on one that is new against the baseline, or on any case of a class");
}

void declare_baseline(Options& options, std::string& path) {
  options.text("--baseline", "FILE", path, "Earlier results, or a list of accepted findings");
}

void check_gates(const std::vector<std::string>& gates, bool has_baseline) {
  const std::vector<std::string> known = gate_names();
  for (const std::string& gate : gates) {
    if (std::ranges::count(known, gate) == 0) {
      throw std::runtime_error(
          fmt::format("--fail-on: \"{}\" is not one of {}", gate, listed(known, known.size())));
    }
    if (gate == "new" && !has_baseline)
      throw std::runtime_error("--fail-on new needs a --baseline to tell what is new");
  }
}

std::optional<Baseline> open_baseline(const std::string& path) {
  return path.empty() ? std::nullopt : std::optional<Baseline>(std::in_place, path);
}

int apply_gates(const std::vector<std::string>& gates, const Evidence& evidence) {
  const std::vector<std::string> reasons = objections(gates, evidence);
  say("gate failed", reasons);
  return reasons.empty() ? 0 : 1;
}

int apply_gates(const std::vector<std::string>& gates, const Results& run,
                const std::optional<Baseline>& baseline) {
  if (gates.empty() && !baseline) return 0;
  const Novelties novelties = baseline ? baseline->novelties(run) : Novelties();
  if (baseline && std::ranges::count(gates, "new") == 0) {
    say("against the baseline",
        novelties.defects.empty() ? std::vector<std::string>{"no new defect"} : novelties.defects);
    if (gates.empty()) say("against the baseline", novelties.untested);
  }
  return apply_gates(gates, evidence_of(run, novelties));
}

}  // namespace robust
