#include "injectors/calls/reproducer.h"

#include <fmt/format.h>

#include <algorithm>

#include "injectors/calls/call_text.h"
#include "injectors/calls/reproducer_case.h"
#include "injectors/confinement.h"
#include "injectors/quoting.h"
#include "injectors/text_template.h"
#include "sandbox/files.h"
#include "typevalues/c_definitions.h"

namespace robust {
namespace {

// It shares a translation unit with the support functions, which may have any name.
std::string with_private_names(const std::string& source) {
  std::string before;
  std::string after;
  const CFile cut = cut_into_definitions(source);
  for (const Paragraph& paragraph : cut.paragraphs) {
    for (const DefinedName& defined : paragraph.names) {
      if (!is_c_name(defined.name) || defined.name == "confine") continue;
      before += fmt::format("#define {0} confinement_{0}\n", defined.name);
      after += fmt::format("#undef {}\n", defined.name);
    }
  }
  return before + source + after;
}

// One word for the shell, which `eval` then splits into these.
std::string for_eval(const std::vector<std::string>& words) { return shell_word(shell_words(words)); }

}  // namespace

ReproducerWriter::ReproducerWriter(const Support& support, const BuiltRunner& built,
                                   const Toolchain& toolchain, const Launch& launch, GuestRerun rerun,
                                   const std::filesystem::path& data)
    : support_(support), built_(built), toolchain_(toolchain), launch_(launch), rerun_(std::move(rerun)) {
  const std::filesystem::path own = data / "injectors/calls/reproducer";
  instruments_.load(data / "injectors/calls/c/plain.h");
  instruments_.load(own / "c/instruments.h");
  script_ = read_file(own / (rerun_.kernel.empty() ? "run.sh.in" : "run_in_guest.sh.in"));
  fixed_files_["reproducer.h"] = replaced(read_file(own / "c/reproducer.h"), "../../../c/", "");
  fixed_files_["system.sh"] = read_file(own / "system.sh");
  fixed_files_.merge(confinement_sources(data));
  fixed_files_["confinement.c"] = with_private_names(fixed_files_["confinement.c"]);
  const std::string preload = toolchain.preload.empty() ? "" : read_file(toolchain.preload);
  for (const std::string& name : instruments_.names()) {
    if (name.starts_with("plain_") && preload.find(name.substr(6) + '\0') != std::string::npos)
      interposed_.insert(name.substr(6));
  }
}

std::string ReproducerWriter::settings(const FailedCase& failed) const {
  std::string lines;
  if (!toolchain_.preload.empty())
    lines += fmt::format("#define PRELOAD {}\n", c_literal(toolchain_.preload.string()));
  std::string visible;
  for (const Visible& path : launch_.policy.visible) {
    // run.sh shows those of the system that it is given.
    if (toolchain_.system && std::ranges::count(toolchain_.system->visible, path.host) > 0) continue;
    if (path.inside == path.host && path.host != toolchain_.preload)
      visible += " " + c_literal(path.host.string()) + ",";
  }
  if (!visible.empty()) lines += "#define VISIBLE" + visible + "\n";
  lines += "#define ENVIRONMENT";
  for (const std::string& variable : toolchain_.environment) lines += " " + c_literal(variable) + ",";
  lines +=
      fmt::format("\n#define SECONDS {}\n", std::chrono::ceil<std::chrono::seconds>(launch_.timeout).count());
  return failed.seen.contained ? lines + "#define CONTAINED true\n" : lines;
}

std::string ReproducerWriter::script(const Contract& contract) const {
  std::vector<std::string> libraries = usual_libraries;
  libraries.insert(libraries.begin(), contract.libraries.begin(), contract.libraries.end());
  std::vector<std::string> ldflags = toolchain_.ldflags;
  for (const std::string& library : libraries) {
    if (built_.left_out.contains(library_key(library))) continue;
    for (const std::string& word : link_words(library)) ldflags.push_back(word);
  }
  return filled(script_, {{"COMPILER", for_eval(toolchain_.compiler)},
                          {"PRELOAD", shell_word(toolchain_.preload.string())},
                          {"SYSTEM", shell_word(toolchain_.system ? toolchain_.system->folder.string() : "")},
                          {"CFLAGS", for_eval(toolchain_.cflags)},
                          {"LDFLAGS", for_eval(ldflags)}});
}

std::string ReproducerWriter::guest_script(const Finding& finding) const {
  return filled(script_,
                {{"KERNEL", shell_word(rerun_.kernel.string())},
                 {"ROBUST", shell_word(std::filesystem::canonical("/proc/self/exe").string())},
                 {"FOLDER", shell_word(std::filesystem::current_path().string())},
                 {"ARGUMENTS", shell_words(rerun_.arguments) + " --only " + shell_word(finding.target)},
                 {"CASE", shell_word(fmt::format(",{},{},", finding.target, finding.example))},
                 {"CLASS", std::string(name_of(finding.graded))}});
}

std::map<std::string, std::string> ReproducerWriter::files(const Finding& finding,
                                                           const FailedCase& failed) const {
  const Contract& contract = failed.judge.contract();
  // The values must not depend on the function that is at fault, nor on any that is interposed.
  Support::Needs needs(support_, instruments_, [&](std::string_view name) {
    return name == contract.function || contract.callees.contains(std::string(name)) ||
           interposed_.contains(name);
  });
  const std::string test_case = needs.add(reproducer_case(failed, support_));

  std::set<std::string> headers = contract.headers;
  for (const Parameter& parameter : contract.parameters)
    headers.insert(parameter.type->headers.begin(), parameter.type->headers.end());
  std::string definitions;
  for (const Definition& needed : needs.definitions()) {
    headers.insert(needed.headers.begin(), needed.headers.end());
    definitions += needed.text + "\n\n";
  }
  std::string text = c_comment(fmt::format("{}: {}", finding.target, finding.detail)) + "\n";
  for (const std::string& line : {finding.example, finding.clause, finding.source}) {
    if (!line.empty()) text += c_comment("  " + line) + "\n";
  }
  text += "#define _GNU_SOURCE\n" + settings(failed) + "#include \"reproducer.h\"\n\n";
  for (const std::string& header : in_include_order(headers, contract.first_headers)) {
    const bool is_there =
        std::ranges::count(usual_headers(), header) > 0 || built_.left_out.contains(header_key(header));
    if (!is_there) text += fmt::format("#include <{}>\n", header);
  }
  std::map<std::string, std::string> all = fixed_files_;
  all["repro.c"] = text + "\n" + definitions + test_case;
  all["run.sh"] = rerun_.kernel.empty() ? script(contract) : guest_script(finding);
  if (!rerun_.kernel.empty()) all["case.toml"] = rerun_.plan_of(finding, contract.form);
  return all;
}

}  // namespace robust
