// --baseline and --fail-on, for every subcommand that has them.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/command_line.h"
#include "reports/baseline.h"

namespace robust {

void declare_fail_on(Options& options, std::vector<std::string>& gates);
void declare_baseline(Options& options, std::string& path);

// Throws at once, before any work, on a gate that is unknown or lacks its baseline.
void check_gates(const std::vector<std::string>& gates, bool has_baseline);
std::optional<Baseline> open_baseline(const std::string& path);  // Nothing if the path is empty.

// Each says on stderr why the gates fail, and returns the exit status.
int apply_gates(const std::vector<std::string>& gates, const Evidence& evidence);
int apply_gates(const std::vector<std::string>& gates, const Results& run,
                const std::optional<Baseline>& baseline);

}  // namespace robust
