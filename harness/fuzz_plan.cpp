#include "harness/fuzz_plan.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/data_folder.h"
#include "harness/gating.h"
#include "injectors/fuzz/seeds.h"
#include "injectors/quoting.h"
#include "reports/wording.h"
#include "sandbox/files.h"
#include "sandbox/system_root.h"
#include "targets/selection.h"

namespace robust {
namespace {

namespace fs = std::filesystem;

fs::path grammar_folder() { return data_folder() / "typevalues/streams/grammars"; }
fs::path catalogue_folder() { return data_folder() / "targets/utilities"; }

void add_seeds(FuzzSubject& subject, const fs::path& path) {
  for (Seed& seed : read_seeds(path, largest_input(subject.stage.utility)))
    subject.given.push_back({{std::move(seed.bytes)}, {"", "seed", seed.name}});
}

void adopt(const FuzzTarget& target, FuzzSubject& subject) {
  subject.stage.build = target.build;
  for (const fs::path& path : target.reads) subject.stage.visible.push_back({path, path});
  if (!target.guides_libfuzzer) return;
  subject.libfuzzer = std::make_unique<LibFuzzerSearch>();
  subject.libfuzzer->target = target;
}

}  // namespace

const Grammar* FuzzPlan::grammar(const std::string& name) {
  if (!grammars_.contains(name)) grammars_.emplace(name, Grammar::read(name, grammar_folder()));
  return &grammars_.at(name);
}

void FuzzPlan::add(const Utility& utility, bool is_catalogued) {
  std::vector<std::string> settings = utility.environment;
  for (std::string& setting : request_.campaign.environment()) settings.push_back(std::move(setting));
  const Program program = find_command(utility.command.front(), system_root_, settings);
  FuzzSubject& subject = subjects.emplace_back();
  subject.is_catalogued = is_catalogued;
  subject.takes_variables_from_tokens = request_.varies_environment;
  Stage& stage = subject.stage;
  stage = {utility, program, system_root_, program.visible, run_environment(program, settings)};
  stage.memory = request_.campaign.memory;
  for (const std::string& given : request_.campaign.env) {
    if (given.find('=') == std::string::npos) stage.passed_on.push_back(given);
  }
  for (const fs::path& path : request_.campaign.readable()) stage.visible.push_back({path, path});
  for (const std::string& path : utility.traits.read) {
    if (const auto host = resolve_in_root(system_root_, path)) stage.visible.push_back({*host, path});
  }
  const fs::path dir = request_.dir.empty() ? utility.dir : fs::path(request_.dir);
  if (!dir.empty()) stage.fixtures = read_fixtures(dir);

  Repertoire& repertoire = subject.repertoire;
  repertoire = {.values = grammar("values"),
                .variables = utility.variables,
                // Each key can cost a redraw, so much typing is only slow.
                .largest = utility.way == Way::terminal ? 4000 : largest_input(utility),
                .two_files = count_files(utility) == 2};
  for (const std::string& name : Grammar::names_in(grammar_folder()))
    repertoire.all_grammars.push_back(grammar(name));
  for (const std::string& name : request_.grammars.empty() ? utility.traits.grammars : request_.grammars) {
    repertoire.own_grammars.push_back(grammar(name));
  }
  for (const fs::path& seed : utility.seeds) {
    if (const auto file = resolve_in_root(is_in_system_folder(seed) ? system_root_ : "/", seed))
      add_seeds(subject, *file);
  }
  for (const std::string& seed : request_.seeds) add_seeds(subject, seed);
}

// The catalogue lends a command what it knows of the program, but never changes the command.
void FuzzPlan::add_command() {
  const std::optional<FuzzTarget>& target = request_.target;
  Utility utility = request_.command;
  if (target) utility.command = target->command;
  check_way_in(utility);
  const Program program =
      find_command(utility.command.front(), system_root_, request_.campaign.environment());
  utility.name = program.path.filename();
  const std::vector<Utility> catalogue = read_catalogue(catalogue_folder());
  const Utility* known = entry_like(catalogue, {utility.name, program.file.filename()}, utility.command);
  if (known != nullptr) utility.traits = known->traits;
  utility.options = !request_.varies_options ? std::vector<std::string>{}
                    : known != nullptr       ? known->options
                                             : std::nullopt;
  if (request_.varies_options && utility.options && utility.options->empty()) utility.options.reset();
  if (request_.varies_environment && known != nullptr) utility.variables = known->variables;
  // Another build of a program often has another name.
  const std::optional<Baseline> baseline = open_baseline(request_.campaign.baseline);
  if (const Results* earlier = baseline ? baseline->results() : nullptr;
      earlier != nullptr && earlier->targets().size() == 1) {
    utility.name = earlier->targets().front().planned.name;
  }
  add(utility, known != nullptr);
  if (target) adopt(*target, subjects.back());
  description.subject = shell_words(request_.command.command);
  description.targets.push_back({utility.name});
  description.system.loaded.push_back({program.executable, build_id(program.executable)});
}

void FuzzPlan::add_suite() {
  const std::string& suite = request_.suite;
  const std::vector<Utility> catalogue =
      read_catalogue(suite == "utilities" ? catalogue_folder() : fs::path(suite));
  std::vector<std::string> names;
  names.reserve(catalogue.size());
  for (const Utility& utility : catalogue) names.push_back(utility.name);
  require_matches(request_.only, names, "utility");
  std::uint64_t number = 0;
  for (const Utility& utility : catalogue) {
    if (!request_.only.empty() && !matches_any(request_.only, utility.name)) continue;
    description.targets.push_back({utility.name});
    try {
      const Program program = find_command(utility.command.front(), system_root_);
      const LoadedObject loaded{program.executable, build_id(program.executable)};
      if (std::ranges::count(description.system.loaded, loaded) == 0)
        description.system.loaded.push_back(loaded);
    } catch (const std::runtime_error&) {
      description.targets.back().missing = "not installed";
      continue;
    }
    if (!request_.campaign.shard.owns(number++)) continue;
    try {
      add(utility, true);
      Random random(0);
      for (const auto& patterns : {utility.options.value_or(std::vector<std::string>{}), utility.variables}) {
        for (const std::string& pattern : patterns) grammar("values")->expand(pattern, {random, {}});
      }
    } catch (const std::runtime_error& error) {
      throw std::runtime_error(fmt::format("{}: {}", utility.place, error.what()));
    }
  }
  if (number == 0) throw std::runtime_error("none of the chosen utilities is installed");
  description.subject = suite;
}

void FuzzPlan::describe() {
  description.job = "fuzz";
  description.system.sandbox = sandbox_kind();
  const auto note = [this](const char* option, const std::string& value) {
    if (!value.empty()) description.settings[option] = value;
  };
  note("--only", shell_words(request_.only));
  note("--dir", request_.dir);
  note("--sysroot", request_.sysroot);
  note("--file", request_.command.file);
  note("--variable", request_.command.variable);
  note("--terminal", request_.command.way == Way::terminal ? "given" : "");
  note("--argument", request_.command.way == Way::argument ? "given" : "");
  note("--hang-after", fmt::format("{}ms", request_.settings.hang_after.count()));
}

FuzzPlan::FuzzPlan(const FuzzRequest& request) : request_(request) {
  if (!request.sysroot.empty()) {
    if (!fs::is_directory(request.sysroot))
      throw std::runtime_error("--sysroot: " + request.sysroot + " is not a folder");
    system_root_ = fs::canonical(request.sysroot);
  }
  if (request.suite.empty()) {
    add_command();
  } else {
    add_suite();
  }
  describe();
}

}  // namespace robust
