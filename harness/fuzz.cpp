// `robust fuzz`: the command line, and the order of a campaign.
#include <fmt/core.h>

#include <algorithm>
#include <memory>

#include "harness/data_folder.h"
#include "harness/fuzz_functions.h"
#include "harness/fuzz_plan.h"
#include "harness/fuzz_schedule.h"
#include "harness/subcommands.h"
#include "typevalues/toml_file.h"

namespace robust {
namespace {

using namespace std::chrono_literals;

struct FuzzCommand {
  FuzzRequest request;
  std::vector<std::string> words;
  std::chrono::milliseconds time{0};
  std::uint64_t runs = 0;
  bool terminal = false;
  bool argument = false;
};

void refuse(const Options& options, std::initializer_list<const char*> names, std::string_view subject) {
  for (const char* name : names) {
    if (options.was_given(name))
      throw std::runtime_error(fmt::format("{} does not apply to {}", name, subject));
  }
}

void choose_subject(FuzzCommand& given, const Options& options) {
  FuzzRequest& request = given.request;
  if (given.words.empty())
    throw std::runtime_error("say what to fuzz: `robust fuzz -- jq . @@`, or `robust fuzz utilities`");
  const std::string& first = given.words.front();
  if (given.words.size() == 1 && (first == "utilities" || names_toml_file(first) || names_functions(first))) {
    request.suite = first;
    refuse(options, {"--file", "--terminal", "--argument", "--variable", "--options"}, "a suite");
    return;
  }
  if (!request.only.empty())
    throw std::runtime_error("--only chooses among a suite's targets, and this is one command");
  Utility& command = request.command;
  command.command = given.words;
  if (given.terminal && given.argument) throw std::runtime_error("give --terminal or --argument, not both");
  if (!command.variable.empty()) command.way = Way::variable;
  if (given.terminal || given.argument) command.way = given.terminal ? Way::terminal : Way::argument;
  request.settings.is_one_command = true;
  if (command.way == Way::file && command.file.empty() && request.sysroot.empty())
    request.target = fuzz_target_in(given.words, request.compiler, data_folder());
  if (!request.target) return;
  refuse(options, {"--options", "--environment"}, "a target for libFuzzer");
  if (request.target->guides_libfuzzer)
    refuse(options, {"--grammar", "--cover", "--blind", "--dir"}, "a target that guides libFuzzer itself");
}

FuzzBudget budget_of(const FuzzCommand& given, const Options& options) {
  FuzzBudget budget;
  if (options.was_given("--runs")) budget.runs = given.runs;
  if (options.was_given("--for")) budget.time = given.time;
  if (!budget.runs && !budget.time) budget.time = given.request.suite.empty() ? 1min : 10min;
  if (budget.time == 0ms) throw std::runtime_error("--for must be more than 0; --runs 0 only replays");
  return budget;
}

int fuzz_programs(const FuzzRequest& request, const FuzzBudget& budget) {
  FuzzPlan plan(request);
  Campaign campaign(request.campaign, plan.description);
  for (FuzzSubject& subject : plan.subjects) {
    if (campaign.baseline() != nullptr)
      inherit_inputs(subject.given, {subject.name(), subject.name()}, *campaign.baseline());
  }
  if (request.campaign.resume) {
    campaign.store().flush();
    const Results own(campaign.path());
    for (FuzzSubject& subject : plan.subjects) {
      resume_inputs(subject.given, {subject.name(), subject.name()}, own);
      subject.casebook.findings = findings_of(subject.name(), own);
    }
  }
  run_schedule(campaign, request.campaign, request.settings, plan.subjects, budget);
  return campaign.end();
}

int fuzz(FuzzCommand& given, const Options& options) {
  choose_subject(given, options);
  FuzzRequest& request = given.request;
  const FuzzBudget budget = budget_of(given, options);
  request.settings.timeout = request.campaign.timeout;
  request.settings.searches = budget.runs != 0U;
  if (!request.settings.searches && request.seeds.empty() && request.campaign.baseline.empty()) {
    throw std::runtime_error("--runs 0 only replays, so it needs --seeds or --baseline");
  }
  if (request.settings.hang_after == 0ms) throw std::runtime_error("--hang-after must be more than 0");
  if (request.campaign.memory < 1 << 20) throw std::runtime_error("--memory must be at least 1M");
  if (request.suite.empty() || !names_functions(request.suite)) return fuzz_programs(request, budget);
  refuse(options, {"--grammar", "--dir", "--environment", "--sysroot"}, "a suite of functions");
  if (!options.was_given("--hang-after")) request.settings.hang_after = 10s;
  return fuzz_functions(request, budget);
}

}  // namespace

Action declare_fuzz(Options& options) {
  const auto given = std::make_shared<FuzzCommand>();
  FuzzRequest& request = given->request;
  options.texts("COMMAND", "WORD", given->words,
                "After --, a command, in which @@ is the input file (else it is stdin); or a target for "
                "libFuzzer; or `utilities`, `posix` or a .toml suite");
  options.duration("--for", given->time, "How long to search (default: 1m for a command, 10m for a suite)");
  options.count("--runs", given->runs,
                "How many inputs to make for each program, or form of a function; 0 only replays");
  options.texts("--seeds", "PATH", request.seeds,
                "Replay and then mutate this file, or those in this folder");
  options.list("--grammar", "NAME|FILE", request.grammars, "Favour these built-in or .toml grammars");
  options.text("--dir", "DIR", request.dir, "Start each run in a copy of DIR (default: an empty folder)");
  options.list("--only", "GLOB", request.only, "Only these utilities or functions of the suite");
  options.text("--file", "NAME", request.command.file, "The input is a file of this name");
  options.flag("--terminal", given->terminal, "Type the input at a pseudo-terminal");
  options.flag("--argument", given->argument, "@@ is the input itself, one argument for each line");
  options.text("--variable", "NAME", request.command.variable, "The input is this environment variable");
  options.flag("--options", request.varies_options, "Add options too, from the catalogue or from --help");
  options.flag("--environment", request.varies_environment,
               "Set variables too, named by the program's own strings");
  options.list("--cover", "LIBRARY", request.settings.cover,
               "Follow coverage in this library too, such as libc.so");
  options.flag("--blind", request.settings.blind, "Do without coverage");
  options.duration("--hang-after", request.settings.hang_after,
                   "The CPU time after which a run is a hang (default: 30s, or 10s for a call); --timeout "
                   "only makes it a suspect");
  options.text("--sysroot", "DIR", request.sysroot, "Fuzz the programs of the release unpacked in DIR");
  options.text("--os-profile", "linux|posix|FILE", request.profile, "For a suite of functions, as in `run`");
  options.text("--cc", "CLANG", request.compiler, "The Clang that builds entry points (default: the newest)");
  request.campaign.memory = 1 << 30;
  request.campaign.declare(options);
  return [given, &options] { return fuzz(*given, options); };
}

}  // namespace robust
