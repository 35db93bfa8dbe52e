// `robust observe`: builds a wrapper that logs an application's calls and holds them to their contracts.
#include <fmt/core.h>

#include <memory>

#include "harness/data_folder.h"
#include "harness/subcommands.h"
#include "harness/wrapper_options.h"
#include "injectors/wrappers/observing.h"
#include "reports/output.h"
#include "reports/terminal_text.h"
#include "reports/wording.h"
#include "targets/suite.h"

namespace robust {
namespace {

struct ObserveOptions {
  std::string suite;
  std::string profile = "linux";
  std::vector<std::string> only;
  WrapperOptions wrapper;
};

std::string summary(const ObserverCounts& observed) {
  std::string text =
      fmt::format("It logs {}, and checks {} against the application and {} against the component.\n",
                  counted(observed.functions, "function"), counted(observed.preconditions, "clause"),
                  with_commas(observed.promises));
  if (observed.unchecked > 0)
    text += fmt::format("Not checked, as guesses or beyond what a wrapper can see: {}.\n",
                        counted(observed.unchecked, "clause"));
  std::map<std::string, std::vector<std::string>> by_reason;
  for (const auto& [function, why] : observed.left_out) by_reason[why].push_back(function);
  for (const auto& [why, functions] : by_reason)
    text += terminal_text(fmt::format("Left out, as {}: {}.", why, listed(functions, 6))) + '\n';
  return text;
}

int observe(const ObserveOptions& options) {
  options.wrapper.check_room();
  Suite suite(options.suite, options.profile, data_folder());
  const std::vector<Contract> contracts = suite.contracts(options.only);
  const Toolchain toolchain = options.wrapper.completed({.cflags = suite.cflags()});
  const std::string title =
      fmt::format("{} observe from {}. It was built with:", WrapperOptions::signature, options.suite);
  print_text(summary(build_observer(contracts, suite.support(), toolchain, data_folder(), title,
                                    options.wrapper.path)) +
             '\n' + options.wrapper.advice());
  return 0;
}

}  // namespace

Action declare_observe(Options& options) {
  const auto given = std::make_shared<ObserveOptions>();
  options.text("SUITE", "FILE", given->suite, "`posix`, or a .toml file such as `robust import` writes");
  options.list("--only", "GLOB", given->only, "Only these functions");
  options.text("--os-profile", "linux|posix|FILE", given->profile,
               "What the system documents is no fault (default: linux)");
  given->wrapper.declare(options);
  options.require("SUITE");
  return [given] { return observe(*given); };
}

}  // namespace robust
