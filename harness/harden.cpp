// `robust harden`: builds a wrapper that refuses the calls that a run saw crash or hang.
#include <fmt/format.h>
#include <spdlog/spdlog.h>

#include <algorithm>
#include <memory>

#include "harness/data_folder.h"
#include "harness/stored_suite.h"
#include "harness/subcommands.h"
#include "injectors/quoting.h"
#include "injectors/wrappers/hardening.h"
#include "reports/output.h"
#include "reports/terminal_text.h"
#include "reports/wording.h"
#include "sandbox/elf_file.h"

namespace robust {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view signature = "Written by robust harden";

struct HardenOptions {
  std::string results;
  std::string output;
  bool keep_going = false;
  bool overwrite = false;
  std::string compiler = "cc";
  std::string cflags;
  std::string ldflags;
};

// `-o zlib.so` must not cost anybody their zlib.c, nor their library.
void check_room(const fs::path& output, bool overwrite) {
  const std::string name = output.filename();
  if (!name.ends_with(".so") && name.find(".so.") == std::string::npos)
    throw std::runtime_error(
        fmt::format("-o: \"{}\" is not named as a shared library is: end it in .so", name));
  if (name.find_first_of(": \t\n") != std::string::npos || name.starts_with('@'))
    throw std::runtime_error(fmt::format("-o: LD_PRELOAD or the linker would misread the name \"{}\"", name));
  if (const fs::path folder = fs::absolute(output).parent_path(); !fs::is_directory(folder))
    throw std::runtime_error(fmt::format("-o: there is no folder {}", folder.string()));
  const fs::path source = fs::path(output).replace_extension(".c");
  if (overwrite || (fs::is_regular_file(source) && read_file(source).starts_with(c_comment(signature))))
    return;
  for (const fs::path& file : {output, source, fs::path(output).replace_extension(".map")}) {
    if (fs::exists(fs::symlink_status(file)))
      throw std::runtime_error(
          fmt::format("{} exists and is no wrapper: --overwrite replaces it", file.string()));
  }
}

Toolchain toolchain_of(const HardenOptions& options, Toolchain toolchain) {
  toolchain.compiler = split_words(options.compiler);
  if (toolchain.compiler.empty()) throw std::runtime_error("--cc names no compiler");
  for (const auto& [flags, given] :
       {std::pair(&toolchain.cflags, options.cflags), {&toolchain.ldflags, options.ldflags}}) {
    const std::vector<std::string> words = split_words(given);
    flags->insert(flags->begin(), words.begin(), words.end());
  }
  return toolchain;
}

void warn_of_other_builds(const Results& results, const Hardening& hardening) {
  std::set<std::string> wrapped;
  for (const fs::path& library : hardening.libraries()) wrapped.insert(build_id(library));
  for (const LoadedObject& tested : results.run().system.loaded) {
    const std::string name = fs::path(tested.path).filename();
    const auto is_namesake = [&](const fs::path& library) {
      return fs::weakly_canonical(library).filename() == name;
    };
    if (!wrapped.contains(tested.build_id) && std::ranges::any_of(hardening.libraries(), is_namesake))
      spdlog::warn("the results are of another build of {} than the wrapper is for", terminal_text(name));
  }
}

std::string filled_lines(const std::set<std::string>& words) {
  std::string text;
  std::string line = " ";
  for (const std::string& word : words) {
    if (line.size() + word.size() >= 100) text += std::exchange(line, " ") + "\n";
    line += " " + terminal_text(word);
  }
  return text + line + "\n";
}

std::string summary(const std::vector<const Finding*>& harms, const Hardening& hardening) {
  std::map<std::string, std::vector<const Finding*>> by_reason;
  for (const Finding* finding : harms) by_reason[hardening.why_unguarded(*finding)].push_back(finding);
  std::string text;
  for (const auto& [reason, findings] : by_reason) {
    std::set<std::string> functions;
    std::uint64_t cases = 0;
    std::string lines;
    for (const Finding* finding : findings) {
      functions.insert(finding->target);
      cases += finding->cases;
      lines += fmt::format("  {}  {}\n", terminal_text(finding->id),
                           terminal_text(shortened(headline(*finding), 96)));
    }
    const std::string amount = fmt::format("{} ({}) in {}", counted(findings.size(), "finding"),
                                           counted(cases, "case"), counted(functions.size(), "function"));
    if (reason.empty()) {
      text += fmt::format("Guarded: {}.\n", amount);
    } else if (reason == Hardening::cannot_report) {
      text += fmt::format("\nLeft alone, as {}: {}. --keep-going guards them.\n{}", reason, amount,
                          filled_lines(functions));
    } else {
      text += fmt::format("\nNot guarded, as {}: {}.\n{}", terminal_text(reason), amount, lines);
    }
  }
  return text;
}

int harden(const HardenOptions& options) {
  const Results results(options.results);
  if (results.run().job != "run") {
    throw std::runtime_error(
        fmt::format("{} holds results of `robust {}`: harden needs those of `robust run`", options.results,
                    results.run().job));
  }
  const fs::path output = options.output;
  check_room(output, options.overwrite);
  if (!results.finished()) spdlog::warn("the run did not finish: only what it found so far is guarded");
  std::vector<const Finding*> harms;
  std::set<std::string> functions;
  for (const Finding& finding : results.findings()) {
    if (!is_harm(finding.graded, finding.excuse == "undefined") || !is_c_name(finding.target)) continue;
    harms.push_back(&finding);
    functions.insert(finding.target);
  }
  StoredSuite suite(results);
  const std::vector<Contract> contracts = suite.contracts(functions);
  Hardening hardening(contracts, suite.support(), toolchain_of(options, suite.toolchain()), data_folder(),
                      options.keep_going);
  warn_of_other_builds(results, hardening);
  for (const std::string& function : functions) hardening.guard(function, results.batches(function));
  if (!hardening.has_checks()) spdlog::warn("no finding can be guarded, so the wrapper checks nothing");
  hardening.build(fmt::format("{}{} from the results of {}. It was built with:", signature,
                              options.keep_going ? " --keep-going" : "", results.run().subject),
                  output);
  print_text(fmt::format("{}\nWrote {}, and its source {}. Use it with:\n  LD_PRELOAD={} COMMAND\n",
                         summary(harms, hardening), terminal_text(output.string()),
                         terminal_text(fs::path(output).replace_extension(".c").string()),
                         terminal_text(shell_word(fs::absolute(output).lexically_normal().string()))));
  return 0;
}

}  // namespace

Action declare_harden(Options& options) {
  const auto given = std::make_shared<HardenOptions>();
  options.text("RESULTS", "FILE", given->results, "The results of `robust run`");
  options.text("-o,--output", "FILE", given->output,
               "The library to write, LIB.so; its source goes to LIB.c");
  options.flag("--keep-going", given->keep_going, "Also guard functions that cannot report an error");
  options.flag("--overwrite", given->overwrite, "Replace files that are not an earlier wrapper's");
  options.text("--cc", "CC", given->compiler, "The compiler, and so the C library: musl-gcc");
  options.text("--cflags", "FLAGS", given->cflags, "For compiling the wrapper");
  options.text("--ldflags", "FLAGS", given->ldflags, "For linking the wrapper");
  options.require("RESULTS");
  options.require("--output");
  return [given] { return harden(*given); };
}

}  // namespace robust
