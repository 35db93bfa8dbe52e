// robust run SUITE: calls C functions with values from the dictionaries, and grades what they do.
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <memory>

#include "harness/call_worker.h"
#include "harness/data_folder.h"
#include "harness/subcommands.h"
#include "injectors/calls/launch.h"
#include "injectors/calls/runner_cache.h"
#include "sandbox/elf_file.h"
#include "targets/suite.h"

namespace robust {
namespace {

using namespace std::chrono_literals;

struct RunOptions {
  std::string suite;
  std::string profile = "linux";
  std::vector<std::string> only;
  std::string strength;
  std::uint64_t random = 0;
  std::string isolation = "auto";
  std::string preload;
  std::string compiler = "cc";
  std::string sysroot;
  std::string libc_build;
  std::string cflags;
  std::string ldflags;
  CampaignOptions campaign{.timeout = 2s, .memory = 1 << 30};
};

Strength strength_of(const std::string& text) {
  if (text.empty()) return {};
  if (text == "all") return {Strength::all};
  if (text.size() > 2 || text.find_first_not_of("0123456789") != std::string::npos || std::stoi(text) == 0) {
    throw std::runtime_error(
        fmt::format("--strength: \"{}\" is neither a number from 1 to 99 nor \"all\"", text));
  }
  return {static_cast<unsigned>(std::stoi(text))};
}

Toolchain toolchain_of(const RunOptions& options, const Suite& suite, const std::filesystem::path& data) {
  Toolchain toolchain{split_words(options.compiler),
                      split_words(options.cflags),
                      split_words(options.ldflags),
                      {},
                      options.campaign.environment()};
  if (toolchain.compiler.empty()) throw std::runtime_error("--cc names no compiler");
  if (!options.sysroot.empty() && !options.libc_build.empty())
    throw std::runtime_error("--sysroot and --libc-build each name the C library: give one");
  if (!options.sysroot.empty())
    toolchain.system = stage_system("sysroot", options.sysroot, toolchain.compiler, data);
  if (!options.libc_build.empty())
    toolchain.system = stage_system("libc-build", options.libc_build, toolchain.compiler, data);
  for (const std::filesystem::path& folder : suite.own_folders())
    toolchain.cflags.push_back("-I" + folder.string());
  if (!options.preload.empty()) {
    std::error_code error;
    toolchain.preload = std::filesystem::canonical(options.preload, error);
    if (error) throw std::system_error(error, "cannot read " + options.preload);
  }
  for (const std::string& usual : case_environment) {
    const auto overrides = [&](const std::string& given) {
      return given.starts_with(usual.substr(0, usual.find('=') + 1));
    };
    if (std::ranges::none_of(toolchain.environment, overrides)) toolchain.environment.push_back(usual);
  }
  return toolchain;
}

std::vector<PlannedTarget> targets_of(std::span<const Contract> contracts, const BuiltRunner& built) {
  std::map<std::string, PlannedTarget> targets;
  for (const Contract& contract : contracts) {
    PlannedTarget& target =
        targets
            .try_emplace(contract.function,
                         PlannedTarget{contract.function, contract.header, {}, built.why_missing(contract)})
            .first->second;
    if (const std::string why = built.why_unusable(contract); target.missing.empty() && !why.empty())
      spdlog::warn("{}", why);
    for (const Clause& clause : contract.clauses) {
      if (clause.kind != Clause::Kind::documented) target.clauses.push_back(clause_name(contract, clause));
    }
  }
  std::vector<PlannedTarget> listed;
  listed.reserve(targets.size());
  for (auto& [name, target] : targets) listed.push_back(std::move(target));
  return listed;
}

System system_of(const Greeting& greeting, const LoadedCode& loaded, const Toolchain& toolchain) {
  System system{greeting.kernel, loaded.libc_name(), greeting.machine, sandbox_kind()};
  for (const LoadedCode::Object& library : loaded.libraries())
    system.loaded.push_back({library.host, build_id(library.host)});
  if (toolchain.system) loaded.check_origin(*toolchain.system, toolchain.preload);
  if (toolchain.preload.empty()) return system;
  const auto preload = std::ranges::find(system.loaded, toolchain.preload.string(), &LoadedObject::path);
  if (preload == system.loaded.end())
    throw std::runtime_error("the loader could not load " + toolchain.preload.string());
  std::rotate(system.loaded.begin(), preload, preload + 1);
  return system;
}

std::map<std::string, std::string> settings_of(const RunOptions& options, const Suite& suite) {
  return {{"the suite's content", fmt::format("{:016x}", suite_digest(suite))},
          {"--os-profile", options.profile},
          {"--only", fmt::format("{}", fmt::join(options.only, ","))},
          {"--strength", options.strength},
          {"--random", std::to_string(options.random)},
          {"--cflags", options.cflags},
          {"--ldflags", options.ldflags}};
}

Constants constants_of(const BuiltRunner& built, const Greeting& greeting) {
  Constants constants;
  for (const auto& [name, number] : built.index.constants) {
    if (!built.left_out.contains(constant_key(name))) constants[name] = greeting.constants.at(number);
  }
  return constants;
}

int run(const RunOptions& options) {
  const CampaignOptions& common = options.campaign;
  if (options.random > RandomStreams::max_count)
    throw std::runtime_error(fmt::format("--random: the limit is {}", RandomStreams::max_count));
  if (common.timeout < 100ms || common.timeout > 24h)
    throw std::runtime_error("--timeout: give between 100ms and 24h");
  const PlanOptions plan{strength_of(options.strength), options.random, common.seed};
  const Isolation isolation = options.isolation == "fork" ? Isolation::fork : Isolation::cheapest;
  const std::filesystem::path data = data_folder();
  Suite suite(options.suite, options.profile, data);
  const std::vector<Contract> contracts = suite.contracts(options.only);
  const Toolchain toolchain = toolchain_of(options, suite, data);
  const BuiltRunner built = cached_runner(suite, contracts, toolchain, data, common.jobs, [&] {
    spdlog::info("compiling the runner against this system's headers; it is kept for later runs");
  });
  CallSchedule schedule(contracts, built, plan);

  const Launch launch = launch_of(built.program, toolchain, common.readable(), common.memory, common.timeout);
  auto first_runner = std::make_unique<Runner>(launch);
  const Greeting greeting = first_runner->greeting();
  const LoadedCode loaded(greeting, launch);
  Campaign campaign(common, {.job = "run",
                             .subject = options.suite,
                             .settings = settings_of(options, suite),
                             .system = system_of(greeting, loaded, toolchain),
                             .targets = targets_of(contracts, built)});
  const Constants constants = constants_of(built, greeting);
  const ReproducerWriter reproducers(suite.support(), built, toolchain, launch, data);
  Survey survey(built, {options.random, common.seed}, isolation);
  const CallRun shared{campaign, built, constants, loaded, reproducers, survey, isolation};
  schedule.start(campaign);
  campaign.work([&](unsigned worker) {
    std::unique_ptr<Runner> runner = worker == 0 ? std::move(first_runner) : nullptr;
    std::optional<CallBatch> batch = schedule.next(campaign);
    if (!batch) return;
    if (!runner) runner = std::make_unique<Runner>(launch);
    const std::stop_callback kill(campaign.stop_token(), [&] { runner->kill(); });
    for (; batch; batch = schedule.next(campaign)) campaign.add(run_batch(*batch, *runner, shared));
  });
  return campaign.end();
}

}  // namespace

Action declare_run(Options& options) {
  const auto given = std::make_shared<RunOptions>();
  options.text("SUITE", "", given->suite, "posix, or a .toml file");
  options.require("SUITE");
  options.text("--os-profile", "linux|posix|FILE", given->profile,
               "linux (the default) adds Linux's own functions and accepts what its manual documents");
  options.list("--only", "GLOB,...", given->only, "Only the functions of these names");
  options.text("--strength", "N|all", given->strength,
               "Every N-way combination of values, or every combination");
  options.count("--random", given->random,
                "Also N random streams as values of each string, buffer and integer");
  options.choice("--isolation", {"auto", "fork"}, given->isolation, "fork: a fresh process for every case");
  options.text("--preload", "LIB", given->preload, "Test with this library interposed");
  options.text("--cc", "CC", given->compiler, "The compiler for the runner, and so the C library: musl-gcc");
  options.text("--sysroot", "DIR", given->sysroot, "Test the release that is unpacked there");
  options.text("--libc-build", "DIR", given->libc_build, "Test the glibc or musl that was built there");
  options.text("--cflags", "FLAGS", given->cflags, "For compiling the runner");
  options.text("--ldflags", "FLAGS", given->ldflags, "For linking the runner");
  given->campaign.declare(options);
  return [given] { return run(*given); };
}

}  // namespace robust
