// Writes a failed case as a C program that needs only a compiler.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <span>
#include <string>

#include "classifiers/call_verdict.h"
#include "classifiers/finding.h"
#include "injectors/calls/runner.h"
#include "injectors/calls/runner_build.h"

namespace robust {

struct FailedCase {
  const CallJudge& judge;
  const CallVerdict& verdict;
  const Observation& seen;
  std::span<const Choice* const> values;  // One for each parameter.
  std::string prelude;                    // Of a sequence: the statements of its earlier steps.
};

// How to run a case again in a guest.
struct GuestRerun {
  std::filesystem::path kernel;  // Empty if the run has no guest.
  // Of `robust run`, from the current folder, but for --kernel, --only and --plan.
  std::vector<std::string> arguments;
  // The text of a plan that has only the finding's example, which is a case of that form.
  std::function<std::string(const Finding& finding, const std::string& form)> plan_of;
};

class ReproducerWriter {
 public:
  ReproducerWriter(const Support& support, const BuiltRunner& built, const Toolchain& toolchain,
                   const Launch& launch, GuestRerun rerun, const std::filesystem::path& data);

  // File name to content.
  std::map<std::string, std::string> files(const Finding& finding, const FailedCase& failed) const;

 private:
  std::string settings(const FailedCase& failed) const;
  std::string script(const Contract& contract) const;
  std::string guest_script(const Finding& finding) const;

  const Support& support_;
  const BuiltRunner& built_;
  const Toolchain& toolchain_;
  const Launch& launch_;
  GuestRerun rerun_;
  Support instruments_;
  std::set<std::string, std::less<>> interposed_;  // Those of plain.h's functions that the preload may have.
  std::map<std::string, std::string> fixed_files_;
  std::string script_;
};

}  // namespace robust
