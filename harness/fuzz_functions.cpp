#include "harness/fuzz_functions.h"

#include <fmt/format.h>

#include "classifiers/program_site.h"
#include "harness/call_setup.h"
#include "harness/data_folder.h"
#include "harness/fuzz_forms.h"
#include "harness/progress.h"
#include "injectors/calls/launch.h"
#include "injectors/calls/runner_cache.h"
#include "injectors/fuzz/seeds.h"

namespace robust {
namespace {

constexpr const char* nothing_to_make = "it takes no string, buffer or number that a fuzzer could make";

// A function is left in only if some form of it has anything to fuzz. Those that have not are returned.
std::vector<PlannedTarget> take_unfuzzable(std::vector<Contract>& contracts) {
  std::map<std::string, PlannedTarget> left_out;
  for (const Contract& contract : contracts)
    left_out.try_emplace(contract.function,
                         PlannedTarget{contract.function, contract.header, {}, nothing_to_make});
  std::erase_if(contracts, std::not_fn(takes_made_values));
  for (const Contract& contract : contracts) left_out.erase(contract.function);
  if (contracts.empty() && !left_out.empty()) {
    throw std::runtime_error(fmt::format("cannot fuzz {}: {}; `robust run` tries all its values",
                                         left_out.begin()->first, nothing_to_make));
  }
  std::vector<PlannedTarget> targets;
  targets.reserve(left_out.size());
  for (auto& [name, target] : left_out) targets.push_back(std::move(target));
  return targets;
}

std::deque<FuzzedForm> forms_of(std::span<const Contract> contracts, const BuiltRunner& built,
                                const FuzzRequest& request) {
  std::vector<Seed> seeds;
  for (const std::string& path : request.seeds)
    std::ranges::move(read_seeds(path, MOST_BYTES), std::back_inserter(seeds));
  std::deque<FuzzedForm> forms;
  std::uint64_t number = 0;
  std::string obstacle;
  for (const Contract& contract : contracts) {
    obstacle = built.why_missing(contract).empty() ? built.why_unusable(contract)
                                                   : contract.function + ": " + built.why_missing(contract);
    if (!obstacle.empty() || !request.campaign.shard.owns(number++)) continue;
    FuzzedForm& form = forms.emplace_back(contract);
    for (const Seed& seed : seeds) form.given.push_back({{seed.bytes}, {"", "seed", seed.name}});
  }
  if (number == 0) throw std::runtime_error("none of the chosen functions can be called: " + obstacle);
  return forms;
}

void take_earlier_results(std::deque<FuzzedForm>& forms, CallCampaign& shared, bool resumes) {
  for (FuzzedForm& form : forms) {
    if (shared.campaign.baseline() != nullptr)
      inherit_inputs(form.given, form.name(), *shared.campaign.baseline());
  }
  if (!resumes) return;
  shared.campaign.store().flush();
  const Results own(shared.campaign.path());
  for (FuzzedForm& form : forms) {
    resume_inputs(form.given, form.name(), own);
    shared.findings.merge(findings_of(form.contract.function, own));
  }
}

}  // namespace

bool names_functions(const std::string& suite) {
  if (std::ranges::count(Suite::built_in(), suite) > 0) return true;
  const bool is_folder = suite != "utilities" && std::filesystem::is_directory(suite);
  if (!is_folder && !names_toml_file(suite)) return false;
  for (const std::filesystem::path& path :
       is_folder ? toml_files_in(suite) : std::vector<std::filesystem::path>{suite}) {
    for (const Toml& item : Toml::read(path).items()) {
      if (item.is_table() ? item.find("signature").has_value() : item.key() == "header") return true;
    }
  }
  return false;
}

int fuzz_functions(const FuzzRequest& request, const FuzzBudget& budget) {
  const CampaignOptions& common = request.campaign;
  const FuzzSettings& settings = request.settings;
  const std::filesystem::path data = data_folder();
  Suite suite(request.suite, request.profile, data);
  std::vector<Contract> contracts = suite.contracts(request.only);
  std::vector<PlannedTarget> targets = take_unfuzzable(contracts);
  const EntryPoint entry = build_entry_point(
      suite, contracts,
      {.cflags = suite.cflags(), .environment = environment_for_cases(common.environment())},
      find_clang(request.compiler), data, common.jobs, show_compiling("the entry point"));
  std::deque<FuzzedForm> forms = forms_of(contracts, entry.built, request);
  for (PlannedTarget& target : targets_of(contracts, entry.built)) {
    target.clauses.clear();
    targets.push_back(std::move(target));
  }

  Launch launch =
      launch_of(entry.built.program, entry.toolchain, common.readable(), common.memory, settings.hang_after);
  if (entry.instrumentation.is_sanitized()) launch.policy.limits.address_space.reset();
  const Greeting greeting = Runner(launch).greeting();
  const LoadedCode loaded(greeting, launch);
  const Guidance guidance =
      guidance_for(loaded, contracts, settings.cover, settings.blind || !settings.searches);
  System system = system_of(greeting, loaded, entry.toolchain, {});
  // The library under test is the most telling, and libFuzzer's own are not at all.
  std::ranges::stable_partition(system.loaded, [](const LoadedObject& object) {
    return !is_runtime_module(std::filesystem::path(object.path).filename().string());
  });
  Campaign campaign(common,
                    {.job = "fuzz",
                     .subject = request.suite,
                     .settings = {{"the suite's content", fmt::format("{:016x}", suite_digest(suite))},
                                  {"--os-profile", request.profile},
                                  {"--only", fmt::format("{}", fmt::join(request.only, ","))},
                                  {"--hang-after", fmt::format("{}ms", settings.hang_after.count())}},
                     .system = std::move(system),
                     .targets = std::move(targets)});
  const Constants constants = constants_of(entry.built, greeting);
  const ReproducerWriter reproducers(suite.support(), entry.built, entry.for_reproducers, launch, {}, data);
  Survey survey(entry.built, {}, Isolation::fork);
  CallCampaign shared{{campaign, entry.built, constants, loaded, reproducers, survey, survey.isolation()},
                      settings};
  take_earlier_results(forms, shared, common.resume);
  Rota rota(campaign, common, budget, forms.size());
  FormSearch search{shared, entry, launch, guidance, rota, forms};
  campaign.work([&](unsigned) { search.work(); });
  for (size_t number = 0; number < forms.size(); ++number) {
    Ledger ledger(campaign, rota.numbers(), forms[number].name());
    rota.close(number, ledger);
  }
  if (settings.searches) campaign.store().put_note(search.note());
  return campaign.end();
}

}  // namespace robust
