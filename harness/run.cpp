// robust run SUITE: calls C functions with values from the dictionaries, and grades what they do.
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <memory>
#include <mutex>
#include <shared_mutex>

#include "harness/call_schedule.h"
#include "harness/call_setup.h"
#include "harness/data_folder.h"
#include "harness/progress.h"
#include "harness/replay.h"
#include "harness/sequence_schedule.h"
#include "harness/stored_suite.h"
#include "harness/subcommands.h"
#include "injectors/calls/launch.h"
#include "injectors/calls/runner_cache.h"
#include "sandbox/elf_file.h"
#include "sandbox/files.h"
#include "targets/suite.h"
#include "typevalues/random.h"

namespace robust {
namespace {

using namespace std::chrono_literals;

struct RunOptions {
  std::string suite;
  std::string profile = "linux";
  std::vector<std::string> only;
  std::string plan;
  std::string strength;
  std::uint64_t random = 0;
  bool no_derived = false;
  std::chrono::milliseconds search_time{0};
  std::string algorithm{algorithm_names[static_cast<size_t>(best_algorithm)]};
  std::string isolation = "auto";
  std::string preload;
  std::string compiler = "cc";
  std::string sysroot;
  std::string libc_build;
  std::string kernel;
  std::string kernel_arguments;
  std::string cflags;
  std::string ldflags;
  CampaignOptions campaign{.timeout = 2s, .memory = 1 << 30};
};

SearchOptions search_of(const RunOptions& options) {
  if (options.no_derived && options.search_time.count() > 0)
    throw std::runtime_error("--for searches for derived conditions, which --no-derived leaves out");
  const auto place = std::ranges::find(algorithm_names, options.algorithm) - algorithm_names.begin();
  return {options.search_time, static_cast<Algorithm>(place), options.campaign.seed};
}

// The plan decides which cases there are, and what their random values are made from.
std::optional<CasePlan> adopt_plan(RunOptions& options) {
  if (options.plan.empty()) return std::nullopt;
  if (!options.strength.empty() || options.random > 0 || options.no_derived ||
      options.search_time.count() > 0)
    throw std::runtime_error(
        "--plan names the cases to run: leave out --strength, --random, --no-derived and --for");
  CasePlan plan(options.plan);
  options.random = plan.random.count;
  if (options.random > 0) options.campaign.seed = plan.random.seed;
  return plan;
}

Toolchain toolchain_of(const RunOptions& options, const Suite& suite, const std::filesystem::path& data) {
  Toolchain toolchain{split_words(options.compiler),
                      split_words(options.cflags),
                      split_words(options.ldflags),
                      {},
                      environment_for_cases(options.campaign.environment())};
  if (toolchain.compiler.empty()) throw std::runtime_error("--cc names no compiler");
  if (!options.sysroot.empty() && !options.libc_build.empty())
    throw std::runtime_error("--sysroot and --libc-build each name the C library: give one");
  if (!options.sysroot.empty())
    toolchain.system = stage_system("sysroot", options.sysroot, toolchain.compiler, data);
  if (!options.libc_build.empty())
    toolchain.system = stage_system("libc-build", options.libc_build, toolchain.compiler, data);
  toolchain.cflags.insert(toolchain.cflags.end(), suite.cflags().begin(), suite.cflags().end());
  if (!options.preload.empty()) {
    std::error_code error;
    toolchain.preload = std::filesystem::canonical(options.preload, error);
    if (error) throw std::system_error(error, "cannot read " + options.preload);
  }
  return toolchain;
}

std::map<std::string, std::string> settings_of(const RunOptions& options, const Suite& suite,
                                               const std::optional<CasePlan>& plan) {
  return {{"the suite's content", fmt::format("{:016x}", suite_digest(suite))},
          {"--os-profile", options.profile},
          {"--only", fmt::format("{}", fmt::join(options.only, ","))},
          {"--plan", plan ? fmt::format("{:016x}", plan->digest) : ""},
          {"--strength", options.strength},
          {"--random", std::to_string(options.random)},
          {"--no-derived", options.no_derived ? "given" : ""},
          {"--cflags", options.cflags},
          {"--ldflags", options.ldflags}};
}

GuestRerun rerun_of(const RunOptions& options) {
  if (options.kernel.empty()) {
    if (!options.kernel_arguments.empty()) throw std::runtime_error("--kernel-args needs --kernel");
    return {};
  }
  std::error_code error;
  GuestRerun rerun{std::filesystem::canonical(options.kernel, error), {options.suite}};
  if (error) throw std::system_error(error, "--kernel: cannot read " + options.kernel);
  const CampaignOptions& common = options.campaign;
  std::vector<std::pair<const char*, std::string>> given{
      {"--os-profile", options.profile},
      {"--seed", std::to_string(common.seed)},
      {"--preload", options.preload},
      {"--cc", options.compiler},
      {"--sysroot", options.sysroot},
      {"--libc-build", options.libc_build},
      {"--kernel-args", options.kernel_arguments},
      {"--cflags", options.cflags},
      {"--ldflags", options.ldflags},
      {"--timeout", fmt::format("{}ms", common.timeout.count())},
      {"--memory", std::to_string(common.memory)}};
  for (const std::string& variable : common.environment()) given.emplace_back("--env", variable);
  for (const std::string& path : common.read) given.emplace_back("--read", path);
  for (const auto& [option, value] : given) {
    if (!value.empty()) rerun.arguments.push_back(fmt::format("{}={}", option, value));
  }
  // By name, since no plan need have the example: it may have been searched for, or shrunk.
  rerun.plan_of = [suite = options.suite, random = RandomSource{options.random, common.seed}](
                      const Finding& finding, const std::string& form) {
    KeptCase one{finding.target, finding.example, finding.id};
    if (const std::string named = "form=" + form; !form.empty() && one.values.starts_with(named)) {
      one.contract += '/' + form;
      one.values.erase(0, named.size() + 1);
    }
    return case_plan_text(suite, random, {one});
  };
  return rerun;
}

int run(RunOptions options) {
  const std::optional<CasePlan> named = adopt_plan(options);
  const CampaignOptions& common = options.campaign;
  if (options.random > RandomStreams::max_count)
    throw std::runtime_error(fmt::format("--random: the limit is {}", RandomStreams::max_count));
  if (common.timeout < 100ms || common.timeout > 24h)
    throw std::runtime_error("--timeout: give between 100ms and 24h");
  const PlanOptions plan{Strength::named(options.strength), options.random, common.seed, !options.no_derived};
  const SearchOptions search = search_of(options);
  const Isolation isolation = options.isolation == "fork" ? Isolation::fork : Isolation::cheapest;
  const GuestRerun rerun = rerun_of(options);
  const std::filesystem::path data = data_folder();
  Suite suite(options.suite, options.profile, data);
  std::vector<Contract> compiled = suite.contracts_and_properties(options.only);
  const std::vector<Machine> machines = suite.machines(options.only);
  const size_t own = compiled.size();
  std::ranges::move(compiled_steps(machines), std::back_inserter(compiled));
  const std::span<const Contract> contracts(compiled.data(), own);
  const Toolchain toolchain = toolchain_of(options, suite, data);
  const BuiltRunner built = cached_runner(suite, compiled, toolchain, data, common.jobs,
                                          show_compiling("the runner against this system's headers"));
  const auto replay = named ? std::optional(Replay(*named, contracts, machines, options.only)) : std::nullopt;
  // The longest batches go first.
  std::vector<CaseSource> sources = replay ? replay->sources() : sequence_sources(machines, plan);
  if (!replay) std::ranges::move(planned_sources(contracts, plan), std::back_inserter(sources));
  std::vector<PlannedTarget> targets = targets_of(contracts, built);
  for (const Machine& machine : machines) targets.push_back(planned_target(machine, built));

  Launch launch = launch_of(built.program, toolchain, common.readable(), common.memory, common.timeout);
  if (!rerun.kernel.empty()) {
    use_guest(launch, toolchain, rerun.kernel, options.kernel_arguments);
  } else if (read_elf(built.program).value_or(ElfFile{}).machine !=
             read_elf("/proc/self/exe").value_or(ElfFile{}).machine) {
    throw std::runtime_error("the runner is for another architecture: name a kernel for it with --kernel");
  }
  auto first_runner = std::make_unique<Runner>(launch);
  const Greeting greeting = first_runner->greeting();
  const LoadedCode loaded(greeting, launch);
  Campaign campaign(common, {.job = "run",
                             .subject = options.suite,
                             .settings = settings_of(options, suite, named),
                             .system = system_of(greeting, loaded, toolchain, rerun.kernel),
                             .targets = std::move(targets)});
  store_suite(campaign.store(), suite, options.suite, options.profile, built.inputs);
  const Constants constants = constants_of(built, greeting);
  const ReproducerWriter reproducers(suite.support(), built, toolchain, launch, rerun, data);
  Survey survey(built, {options.random, common.seed}, isolation);
  const CallRun shared{campaign, built, constants, loaded, reproducers, survey, isolation};
  if (replay) replay->record_gaps(campaign, built);
  CallSchedule schedule(std::move(sources), search, shared);
  if (!campaign.store().open_at_reboot().empty())
    spdlog::warn("the machine went down during this run: what was under way is run a case at a time");
  std::shared_mutex turn;
  campaign.work([&](unsigned worker) {
    std::unique_ptr<Runner> runner = worker == 0 ? std::move(first_runner) : nullptr;
    std::optional<CallSchedule::Due> batch = schedule.next();
    if (!batch) return;
    if (!runner) runner = std::make_unique<Runner>(launch);
    const std::stop_callback kill(campaign.stop_token(), [&] { runner->kill(); });
    for (; batch; batch = schedule.next()) {
      // Should the machine go down again, only one case may have been under way.
      const bool is_suspect = campaign.store().open_at_reboot().contains(batch->number);
      std::unique_lock alone(turn, std::defer_lock);
      std::shared_lock together(turn, std::defer_lock);
      is_suspect ? alone.lock() : together.lock();
      schedule.run(*batch, *runner);
    }
  });
  return campaign.end();
}

}  // namespace

Action declare_run(Options& options) {
  const auto given = std::make_shared<RunOptions>();
  options.text("SUITE", "posix|FILE", given->suite, "posix, or a .toml file");
  options.require("SUITE");
  options.text("--os-profile", "linux|posix|FILE", given->profile,
               "linux (the default) adds Linux's own functions and accepts what its manual documents");
  options.list("--only", "GLOB,...", given->only, "Only the functions of these names");
  options.text("--plan", "FILE", given->plan, "Only the cases that `robust reduce` kept, the best first");
  options.text("--strength", "N|all", given->strength,
               "Every N-way combination of values, or every combination");
  options.count("--random", given->random,
                "Also N random streams as values of each string, buffer and integer");
  options.flag("--no-derived", given->no_derived,
               "Leave out the cases derived from the contracts' conditions");
  options.duration("--for", given->search_time, "Then search beyond the dictionaries for this long");
  options.choice("--search", {algorithm_names.begin(), algorithm_names.end()}, given->algorithm,
                 "The algorithm of that search");
  options.choice("--isolation", {"auto", "fork"}, given->isolation, "fork: a fresh process for every case");
  options.text("--preload", "LIB", given->preload, "Test with this library interposed");
  options.text("--cc", "CC", given->compiler, "The compiler for the runner, and so the C library: musl-gcc");
  options.text("--sysroot", "DIR", given->sysroot, "Test the release that is unpacked there");
  options.text("--libc-build", "DIR", given->libc_build, "Test the glibc or musl that was built there");
  options.text("--kernel", "IMAGE", given->kernel, "Test this kernel, in a QEMU guest");
  options.text("--kernel-args", "TEXT", given->kernel_arguments, "More for that kernel's command line");
  options.text("--cflags", "FLAGS", given->cflags, "For compiling the runner");
  options.text("--ldflags", "FLAGS", given->ldflags, "For linking the runner");
  given->campaign.declare(options);
  return [given] { return run(*given); };
}

}  // namespace robust
