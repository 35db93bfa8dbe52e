#include "harness/fuzz_probe.h"

#include <fmt/core.h>

#include <algorithm>

#include "classifiers/program_verdict.h"
#include "injectors/fuzz/modules.h"
#include "injectors/quoting.h"
#include "reports/wording.h"
#include "sandbox/system_root.h"
#include "typevalues/streams/fuzz_stream.h"
#include "typevalues/streams/tokens.h"

namespace robust {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

std::vector<Input> probe_inputs(const FuzzSubject& subject) {
  Random random(1);
  const Repertoire& repertoire = subject.repertoire;
  const Grammar& grammar = repertoire.own_grammars.empty() ? *repertoire.values : *repertoire.own_grammars[0];
  std::vector<Input> inputs{{"1\n"},
                            {grammar.sentence({random, {}})},
                            {fuzz_stream({.length = 4, .printable = true, .line_length = 30})}};
  const auto is_seed = [](const GivenInput& given) { return given.name.parameter == "seed"; };
  const auto seed = std::ranges::find_if(subject.given, is_seed);
  if (seed != subject.given.end() && seed->input.bytes.size() < 64 << 10) inputs.push_back(seed->input);
  return inputs;
}

Observed probe_run(Supervisor& supervisor, const FuzzSubject& subject, const Input& input) {
  constexpr unsigned flags = RUN_EXPLAINED | RUN_TRACED;
  const Observed quick = supervisor.run(input, limits_of(subject, 300ms, 100ms), flags);
  const bool was_cut_short =
      quick.run.end == ProgramEnd::out_of_time || quick.run.end == ProgramEnd::sleeping;
  return was_cut_short && !quick.read_input ? supervisor.run(input, limits_of(subject, 5s, 3s), flags)
                                            : quick;
}

// "exit 2: cannot open x"
std::string behaviour_of(const Observed& seen) {
  const std::string& text = seen.run.errors.empty() && seen.run.status != 0 ? seen.output : seen.run.errors;
  const size_t start = std::min(text.find_first_not_of('\n'), text.size());
  const std::string line = shortened(text.substr(start, text.find('\n', start) - start), 200);
  const std::string outcome = classify_program(seen.run).outcome;
  return (outcome == "ok" ? "exit 0" : outcome) + (line.empty() ? "" : ": " + line);
}

// The last path that the program missed and the host has, with the flag that would show it.
std::string hidden_path_advice(const Observed& seen) {
  std::string advice;
  for (const fs::path path : seen.missing) {
    std::error_code unreadable;
    const bool is_named = seen.run.errors.find(path.filename()) != std::string::npos;
    // Libraries look in /etc and the like for settings that they can do without.
    const bool is_optional =
        is_below(path, "/etc") || is_below(path, "/sys") || is_below(path, "/var") || is_below(path, "/run");
    if (!fs::exists(path, unreadable) || is_below(path, "/proc") || (is_optional && !is_named)) continue;
    advice = path.is_absolute()
                 ? fmt::format("; {0} is hidden from it: give --read {0}", shell_word(path.string()))
                 : fmt::format("; it runs in a folder without {}: give --dir . for a copy of this one",
                               shell_word(path.string()));
    if (is_named) break;
  }
  return advice;
}

void check_behaviour(const FuzzSubject& subject, const std::vector<Observed>& probes, bool is_one_command,
                     Campaign& campaign) {
  const Observed& first = probes.front();
  const Utility& utility = subject.stage.utility;
  const std::string advice = first.run.status != 0 || first.run.crash ? hidden_path_advice(first) : "";
  const bool never_starts =
      first.run.status == 127 && (first.run.errors.starts_with("cannot execute") ||
                                  first.run.errors.find("shared libraries") != std::string::npos);
  if (never_starts)
    throw std::runtime_error(
        fmt::format("{} does not start ({}){}", subject.name(), behaviour_of(first), advice));
  if (std::ranges::none_of(probes, &Observed::read_input) && !is_in_command(utility)) {
    const bool is_stdin = utility.way == Way::file && count_files(utility) == 0;
    const char* hint = first.run.end == ProgramEnd::out_of_memory ? "; give it more --memory"
                       : is_stdin ? "; it is given on stdin: write @@ where the command takes a file"
                                  : "";
    throw std::runtime_error(fmt::format("{} never reads its input ({}){}", subject.name(),
                                         behaviour_of(first), advice.empty() ? hint : advice));
  }
  const bool fails_alike = std::ranges::all_of(probes, [&first](const Observed& seen) {
    return seen.run.status != 0 && seen.run.status == first.run.status &&
           seen.run.errors == first.run.errors && seen.output == first.output;
  });
  if (!fails_alike) return;
  const std::string complaint =
      fmt::format("{} fails alike on every input so far ({})", subject.name(), behaviour_of(first));
  if (!advice.empty()) throw std::runtime_error(complaint + advice);
  if (is_one_command)
    campaign.say(complaint + "; if the command is right, --seeds with valid input will help");
}

void cover(FuzzSubject& subject, const FuzzSettings& settings, const std::vector<LoadedModule>& modules) {
  for (const std::string& start : settings.cover) {
    const auto matches = [&](const LoadedModule& module) { return is_named_by({start}, module.inside); };
    if (settings.is_one_command && std::ranges::none_of(modules, matches)) {
      throw std::runtime_error(fmt::format("--cover: {} loads no library named {}", subject.name(), start));
    }
  }
  const Mapping mapping = !settings.searches ? Mapping::none
                          : settings.blind   ? Mapping::tokens
                                             : Mapping::blocks;
  const std::vector<std::string> own = map_modules(modules, mapping, subject.coverage, subject.repertoire);
  if (subject.takes_variables_from_tokens)
    std::ranges::move(variables_among(own), std::back_inserter(subject.repertoire.variables));
}

// A program may hold on to something that a fork does not inherit, such as its process id.
void choose_shortcut(FuzzSubject& subject, Supervisor& supervisor, const std::vector<Input>& inputs,
                     const std::vector<Observed>& probes) {
  for (size_t i = 0; i < probes.size() && subject.stage.utility.way == Way::file; ++i) {
    const ProgramRun& fresh = probes[i].run;
    if (fresh.crash || fresh.end != ProgramEnd::exited) continue;
    const RunLimits limits = limits_of(subject, 2 * probes[i].cpu + 100ms, 2 * probes[i].slept + 100ms);
    for (; (shortcuts.at(subject.shortcut) & RUN_FORKED) != 0; ++subject.shortcut) {
      const ProgramRun forked = supervisor.run(inputs[i], limits, shortcuts.at(subject.shortcut)).run;
      if (!forked.crash && forked.end == fresh.end && forked.status == fresh.status) break;
    }
  }
}

std::vector<std::string> options_from_help(const FuzzSubject& subject, const Campaign& campaign) {
  Stage asking = subject.stage;
  asking.utility = {.name = subject.name(), .command = {subject.name(), "--help"}};
  const Coverage none;
  const Observed help =
      Supervisor(asking, none, campaign.stop_token()).run(Input{}, limits_of(subject, 2s, 1s), RUN_EXPLAINED);
  return options_in(help.output + help.run.errors);
}

}  // namespace

void probe(FuzzSubject& subject, const FuzzSettings& settings, Campaign& campaign) {
  Supervisor supervisor(subject.stage, subject.coverage, campaign.stop_token());
  const std::vector<Input> inputs = probe_inputs(subject);
  std::vector<Observed> probes;
  for (const Input& input : inputs) {
    probes.push_back(probe_run(supervisor, subject, input));
    if (!probes.back().read_input && probes.back().run.end == ProgramEnd::out_of_time) break;
    if (!probes.back().read_input && probes.back().run.end == ProgramEnd::sleeping) break;
  }
  check_behaviour(subject, probes, settings.is_one_command, campaign);
  const auto quickest = std::ranges::min_element(probes, {}, &Observed::cpu);
  const Observed plain = supervisor.run(inputs[static_cast<size_t>(quickest - probes.begin())],
                                        limits_of(subject, quickest->cpu + 10ms, quickest->slept + 10ms), 0);
  subject.start_up = plain.cpu;
  subject.usual_cpu = subject.start_up.count();
  subject.patience = 3ms + 2 * std::min(plain.slept, quickest->slept);

  if (settings.searches && !subject.libfuzzer) choose_shortcut(subject, supervisor, inputs, probes);

  const std::vector<LoadedModule> modules = modules_to_cover(subject.stage, probes, settings.cover);
  if (!subject.libfuzzer) cover(subject, settings, modules);
  for (const LoadedModule& module : modules) {
    if (settings.is_one_command) campaign.store().put_loaded({module.host, build_id(module.host)});
  }
  if (!settings.searches || subject.libfuzzer) return;
  const auto& options = subject.stage.utility.options;
  subject.repertoire.options = options ? *options : options_from_help(subject, campaign);
  if (!settings.is_one_command) return;
  if (!options && subject.repertoire.options.empty())
    campaign.say(subject.name() + " --help lists no options to vary");
  if (!settings.blind && subject.coverage.total() == 0)
    campaign.say("no code was found to cover, so the search is blind");
}

}  // namespace robust
