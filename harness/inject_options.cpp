#include "harness/inject_options.h"

#include <fmt/format.h>

#include <sstream>

#include "harness/data_folder.h"
#include "injectors/quoting.h"
#include "typevalues/number.h"

namespace robust::inject {
namespace {

namespace fs = std::filesystem;

std::uint32_t positive(const std::string& text, std::string_view or_else) {
  const std::uint32_t number = number_in<std::uint32_t>(text).value_or(0);
  if (number == 0) throw std::runtime_error(fmt::format("\"{}\" is not a number from 1{}", text, or_else));
  return number;
}

std::vector<std::string> split_at_commas(const std::string& text) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, ',');) parts.push_back(part);
  return parts;
}

Sought sought_in(const std::string& text) {
  const auto parts = split_at_commas(text);
  const auto graded = parts.size() == 3 ? class_named(parts[1]) : std::nullopt;
  if (!graded) throw std::runtime_error(fmt::format("\"{}\" is not ID,CLASS,OCCURRENCE", text));
  return {parts[0], *graded, positive(parts[2], "")};
}

fs::path existing_folder(const fs::path& path) {
  std::error_code error;
  fs::path folder = fs::canonical(path, error);
  if (!error && !fs::is_directory(folder)) error = std::make_error_code(std::errc::not_a_directory);
  if (error)
    throw std::runtime_error(fmt::format("cannot copy the folder {}: {}", path.string(), error.message()));
  return folder;
}

// A word of the shell. The suite itself comes first, as its headers and libraries may lie beside it.
std::string bundled_suite(const std::string& name, const Component& component,
                          std::map<std::string, std::string>& files) {
  if (component.files().empty()) return shell_word(name);
  for (const fs::path& file : component.files())
    files["suite" + fs::canonical(file).string()] = read_file(file);
  return fmt::format(R"sh("$([ -e {0} ] || printf %s "$here/suite"; printf %s {0})")sh",
                     shell_word(fs::canonical(name).string()));
}

std::string joined(const auto& items) { return fmt::format("{}", fmt::join(items, ",")); }

}  // namespace

fs::path fault_data() { return data_folder() / "targets/faults"; }

void InjectOptions::declare(Options& options) {
  options.texts("COMMAND", "WORD", command, "The command to test, after --");
  options.text("--dir", "DIR", folder, "Run in a throw-away copy of this folder (default: the current one)");
  options.text("--stdin", "FILE", input, "What the command reads on stdin (default: nothing)");
  options.list("--faults", "FAMILY,...", families,
               "io (default), memory, process, network, signal, parameters, all, or a .toml file");
  options.text("--check", "CMD", check, "A shell command that judges the files after each run");
  options.count("--status", status, "The exit status that the command has without faults (default: 0)");
  options.list("--ignore", "GLOB,...", ignored, "Files that are no result, such as logs");
  options.list("--call", "GLOB,...", selection.calls, "Only these calls or operations");
  options.list("--path", "GLOB,...", selection.paths, "Only calls on these files, or on stdin or stdout");
  options.list("--process", "GLOB,...", selection.processes, "Only calls of these programs");
  options.list("--fault", "GLOB,...", selection.faults, "Only these faults, such as ENOSPC");
  const auto read_occurrences = [this](const std::string& text) {
    for (const std::string& part : split_at_commas(text)) {
      selection.last_occurrence |= part == "last";
      if (part != "last") selection.occurrences.insert(positive(part, ", or \"last\""));
    }
  };
  options.custom("--occurrence", "N|last,...", read_occurrences,
                 "Only the Nth call of each kind on each file");
  const auto read_sample = [this](const std::string& text) {
    selection.sample = text == "all" ? 0 : positive(text, ", or \"all\"");
  };
  options.custom("--sample", "N|all", read_sample, "The calls to try at a site that makes many (default: 8)");
  options.text("--scenario", "NAME|FILE", scenario, "Test a service: redis, nginx, or a .toml file");
  options.text("--suite", "FILE", suite,
               "Make the calls of this suite's functions fail: `posix`, or a .toml file");
  options.list("--only", "GLOB,...", only, "Only these functions of the suite");
  options.flag("--guesses", selection.guesses,
               "Also return errors that the suite only guesses; findings are then suspected");
  options.list("--flips", "PLACE,...", flips,
               "Flip bits in registers, memory or disk, in place of the sweep");
  options.count("--runs", runs, "Bit flips in each place (default: 200)");
  options.list("--load", "KIND,...", load, "Keep cpu, memory or io busy meanwhile");
  options.text("--program", "PATH", program,
               "Run this build in place of the command's or the server's program");
  options.text("--at", "DIR", place, "Where the copy appears (default: at the folder's own path)");
  options.custom(
      "--reproduce", "ID,CLASS,N", [this](const std::string& text) { sought = sought_in(text); },
      "For reproducers: keep no results, and exit 1 if that finding comes again");
  campaign.timeout = std::chrono::seconds(10);
  campaign.memory = std::uint64_t{2} << 30;
  campaign.declare(options);
}

Subject InjectOptions::load_subject() {
  constexpr std::uint64_t most_runs = 1'000'000;
  if (command.empty() == scenario.empty())
    throw std::runtime_error("give either a command, as in `robust inject -- gzip FILE`, or a --scenario");
  if (!scenario.empty() && !(flips.empty() && check.empty() && input.empty()))
    throw std::runtime_error("--flips, --check and --stdin are for a command, not for a --scenario");
  if (!flips.empty() && !families.empty())
    throw std::runtime_error("--flips takes the place of --faults: give one of them");
  const bool selects = !selection.calls.empty() || !selection.paths.empty() || !selection.processes.empty() ||
                       !selection.faults.empty() || !selection.occurrences.empty() ||
                       selection.last_occurrence;
  if (!flips.empty() && selects)
    throw std::runtime_error("--flips picks its own moments: calls cannot be selected for it");
  if (suite.empty() && (!only.empty() || selection.guesses))
    throw std::runtime_error("--only and --guesses need a --suite");
  if (!suite.empty() && !(scenario.empty() && flips.empty()))
    throw std::runtime_error("--suite is for the sweep of a command, not for --scenario or --flips");
  if (runs == 0 || runs > most_runs)
    throw std::runtime_error(fmt::format("--runs must be from 1 to {}", most_runs));
  if (campaign.timeout.count() == 0) throw std::runtime_error("--timeout must be more than 0");

  Subject subject{.command = command,
                  .program = program,
                  .check = check,
                  .environment = campaign.environment(),
                  .readable = campaign.readable(),
                  .memory = campaign.memory};
  if (!scenario.empty()) {
    const Scenario& loaded =
        subject.scenario.emplace(load_scenario(find_scenario(fault_data() / "scenarios", scenario)));
    subject.command = loaded.server;
    if (program.empty()) subject.program = loaded.program;
    if (families.empty()) families = loaded.faults;
    if (folder.empty()) folder = loaded.folder;
  } else if (folder.empty()) {
    folder = ".";
  }
  if (families.empty())
    families = suite.empty() ? std::vector<std::string>{"io"} : std::vector<std::string>{"io", "memory"};
  subject.model = load_fault_model(fault_data(), families);
  if (!suite.empty()) {
    subject.component = std::make_shared<const Component>(suite, only, data_folder());
    std::ranges::copy(subject.component->functions(), std::back_inserter(subject.model.calls));
    subject.model.of_suite = true;
  }
  if (!folder.empty()) subject.folder = existing_folder(folder);
  subject.place = !place.empty()    ? fs::weakly_canonical(fs::absolute(place))
                  : !folder.empty() ? subject.folder
                                    : "/srv/service";
  if (!subject.place.has_filename()) subject.place = subject.place.parent_path();
  if (!input.empty()) {
    std::error_code has_no_size;
    if (fs::file_size(input, has_no_size) > FolderImage::most_bytes && !has_no_size) {
      throw std::runtime_error(
          fmt::format("{} is too large to copy (more than {} MiB)", input, FolderImage::most_bytes >> 20));
    }
    if (fs::is_character_file(input) && !fs::equivalent(input, "/dev/null"))
      throw std::runtime_error(fmt::format("--stdin: {} is a device, which cannot be read again", input));
    subject.input = read_file(input);
  }
  return subject;
}

std::map<std::string, std::string> InjectOptions::settings() const {
  std::map<std::string, std::string> all{
      {"--faults", joined(families)},
      {"--suite", suite},
      {"--only", joined(only)},
      {"--guesses", selection.guesses ? "yes" : ""},
      {"--check", check},
      {"--status", status == 0 ? "" : std::to_string(status)},
      {"--ignore", joined(ignored)},
      {"--call", joined(selection.calls)},
      {"--path", joined(selection.paths)},
      {"--process", joined(selection.processes)},
      {"--fault", joined(selection.faults)},
      {"--occurrence", joined(selection.occurrences) + (selection.last_occurrence ? " last" : "")},
      {"--sample", selection.sample == 0 ? "all" : std::to_string(selection.sample)},
      {"--flips", joined(flips)},
      {"--runs", flips.empty() ? "" : std::to_string(runs)},
      {"--load", joined(load)}};
  std::erase_if(all, [](const auto& setting) { return setting.second.empty(); });
  return all;
}

ReproducerWriter InjectOptions::reproducer_writer(const Rig& rig,
                                                  const std::vector<FileEvent>& history) const {
  const Subject& subject = rig.subject();
  std::vector<std::string> words{fmt::format("--seed {} --timeout {}ms --memory {}", campaign.seed,
                                             campaign.timeout.count(), campaign.memory)};
  std::map<std::string, std::string> files;
  const auto pass_on = [&words](std::string_view option, const std::string& value) {
    words.push_back(fmt::format("{}={}", option, shell_word(value)));
  };
  const auto bundle = [&](std::string_view option, const std::string& name, std::string content) {
    files[name] = std::move(content);
    words.push_back(fmt::format("{} \"$here\"/{}", option, shell_word(name)));
  };
  for (const std::string& family : flips.empty() ? families : std::vector<std::string>{}) {
    is_users_file(family)
        ? bundle("--faults", "faults/" + fs::path(family).filename().string(), read_file(family))
        : pass_on("--faults", family);
  }
  if (subject.component) words.push_back("--suite " + bundled_suite(suite, *subject.component, files));
  for (const std::string& glob : only) pass_on("--only", glob);
  if (selection.guesses) words.emplace_back("--guesses");
  for (const std::string& glob : ignored) pass_on("--ignore", glob);
  for (const std::string& variable : subject.environment) pass_on("--env", variable);
  for (const fs::path& path : subject.readable) pass_on("--read", path);
  if (status != 0) pass_on("--status", std::to_string(status));
  if (!check.empty()) pass_on("--check", check);
  if (subject.input) bundle("--stdin", "stdin", *subject.input);
  if (subject.scenario) {
    bundle("--scenario", subject.scenario->name + ".toml",
           read_file(find_scenario(fault_data() / "scenarios", scenario)));
  } else {
    words.emplace_back("\\\n  --");
    for (const std::string& word : command) words.push_back(shell_word(word));
  }
  return {rig, history, data_folder(), std::move(words), std::move(files)};
}

}  // namespace robust::inject
