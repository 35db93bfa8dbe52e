#include "injectors/fuzz/reproducer.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>

#include "injectors/confinement.h"
#include "injectors/quoting.h"
#include "injectors/text_template.h"
#include "sandbox/files.h"

namespace robust {
namespace {

namespace fs = std::filesystem;

constexpr size_t longest_shown = 120;

// As printf's format.
std::string escaped(std::string_view bytes) {
  std::string text;
  for (const char byte : bytes) {
    if (byte == '\n') {
      text += "\\n";
    } else if (byte == '\\' || byte == '%') {
      text.append(2, byte);
    } else if (byte >= ' ' && byte <= '~' && (byte != '-' || !text.empty())) {
      text += byte;
    } else {
      text += fmt::format("\\{:03o}", static_cast<unsigned char>(byte));
    }
  }
  return shell_word(text);
}

std::string on_one_line(const std::string& word) {
  if (word.size() > longest_shown) return fmt::format("({} bytes)", word.size());
  const bool is_plain = std::ranges::all_of(word, [](char byte) { return byte >= ' ' && byte <= '~'; });
  return is_plain ? shell_word(word) : fmt::format("\"$(printf {})\"", escaped(word));
}

std::string printing(std::string_view bytes) {
  return bytes.size() > longest_shown ? fmt::format("({} bytes)", bytes.size()) : "printf " + escaped(bytes);
}

std::string environment_of(const Stage& stage, const Invocation& invocation) {
  std::string text;
  for (std::string setting : invocation.environment) {
    const std::string name = setting.substr(0, setting.find('='));
    constexpr std::string_view unnamed = "symbolize=0:";
    if (name.ends_with("SAN_OPTIONS") && setting.find(unnamed) != std::string::npos) {
      setting.replace(setting.find(unnamed), unnamed.size(), "symbolize=1:");
    }
    text += text.empty() ? "" : " \\\n  ";
    const bool is_passed_on = std::ranges::count(stage.passed_on, name) > 0 && !name.ends_with("SAN_OPTIONS");
    text += is_passed_on ? fmt::format("{0}=\"$(printenv {0})\"", shell_word(name)) : shell_word(setting);
  }
  return text;
}

std::vector<std::string> visible_paths(const Stage& stage) {
  std::vector<std::string> paths;
  paths.reserve(stage.visible.size());
  for (const Visible& visible : stage.visible) paths.push_back(visible.inside);
  return paths;
}

std::string preparation(const Stage& stage, const Invocation& invocation,
                        std::map<std::string, std::string>& files) {
  std::string lines = "  :";
  const auto copy = [&lines](const std::string& from, const std::string& to) {
    lines += fmt::format("\n  cp \"$here\"/{} ./{}", shell_word(from), shell_word(to));
  };
  for (const Fixture& fixture : stage.fixtures) {
    const std::string name = shell_word(fixture.name);
    if (S_ISDIR(fixture.mode)) lines += "\n  mkdir ./" + name;
    if (S_ISLNK(fixture.mode))
      lines += fmt::format("\n  ln -s -- {} ./{}", shell_word(fixture.content), name);
    if (!S_ISREG(fixture.mode)) continue;
    files["folder/" + fixture.name] = fixture.content;
    copy("folder/" + fixture.name, fixture.name);
    if ((fixture.mode & S_IXUSR) != 0) lines += "\n  chmod +x ./" + name;
  }
  for (size_t i = 0; i < invocation.files.size(); ++i) copy(i == 0 ? "input" : "second", invocation.files[i]);
  return lines;
}

// So that a fix of the source shows.
std::string rebuilding(const Stage& stage) {
  if (stage.build.empty()) return "";
  return fmt::format(
      "if [ $# -eq 0 ]; then\n  program=$work/program build=$work/program\n  {} -o \"$program\" || exit "
      "125\nfi",
      shell_words(stage.build));
}

void add_sources(const fs::path& data, std::map<std::string, std::string>& files) {
  for (const char* name :
       {"replay.c", "watch.c", "watch.h", "activity.c", "activity.h", "crashes.c", "crashes.h", "tasks.c",
        "tasks.h", "terminal.c", "terminal.h", "output.c", "output.h", "observation.h", "registers.h",
        "machine.h", "machine_x86_64.h", "machine_aarch64.h", "../../c/tracing.h"}) {
    std::string text = read_file(data / "injectors/fuzz/c" / name);
    constexpr std::string_view elsewhere = "../../c/";
    if (const size_t at = text.find(elsewhere); at != std::string::npos) text.erase(at, elsewhere.size());
    files["replay/" + fs::path(name).filename().string()] = std::move(text);
  }
  for (auto& [name, source] : confinement_sources(data)) files["replay/" + name] = std::move(source);
}

}  // namespace

std::string short_form(const Stage& stage, const Input& input) {
  const Invocation invocation = invocation_of(stage, input);
  std::string command;
  for (const std::string& setting : invocation.environment) {
    if (std::ranges::count(stage.environment, setting) > 0) continue;
    const size_t equals = setting.find('=');
    command += fmt::format("{}={} ", setting.substr(0, equals), on_one_line(setting.substr(equals + 1)));
  }
  command += on_one_line(stage.utility.command.front());
  for (const std::string& word : std::span(invocation.arguments).subspan(1)) {
    if (command.size() > 3 * longest_shown) return command + " ...";
    command += " " + on_one_line(word);
  }
  const auto [first, second] = contents_of(stage, input);
  if (invocation.terminal) return fmt::format("{}, typing {}", command, printing(first));
  if (stage.utility.way != Way::file) return command;
  std::string text = fmt::format("{} > {}; ", printing(first),
                                 invocation.files.empty() ? "input" : on_one_line(invocation.files[0]));
  if (invocation.files.size() == 2)
    text += fmt::format("{} > {}; ", printing(second), on_one_line(invocation.files[1]));
  return text + command + (invocation.files.empty() ? " < input" : "");
}

std::map<std::string, std::string> reproducer_of(const Stage& stage, const Input& input,
                                                 const ProgramVerdict& verdict,
                                                 std::chrono::milliseconds hang_after, const fs::path& data) {
  const Invocation invocation = invocation_of(stage, input);
  const auto [first, second] = contents_of(stage, input);
  std::map<std::string, std::string> files{
      {"input", stage.utility.way == Way::file ? std::string(first) : input.bytes}};
  if (invocation.files.size() == 2) files["second"] = second;
  add_sources(data, files);
  const char* kind = verdict.graded == Class::abort  ? "crash"
                     : verdict.outcome == "deadlock" ? "deadlock"
                                                     : "loop";
  const std::string way = !invocation.files.empty()        ? shell_word("./" + invocation.files[0])
                          : invocation.terminal            ? "terminal"
                          : stage.utility.way == Way::file ? "stdin"
                                                           : "command";
  std::string title = fmt::format("{} {}, in {}.", stage.utility.name, verdict.detail, verdict.site);
  std::ranges::replace_if(title, [](char byte) { return static_cast<unsigned char>(byte) < 0x20; }, ' ');
  const std::string script =
      filled(read_file(data / "injectors/fuzz/run.sh.in"),
             {{"TITLE", title},
              {"SHORT", short_form(stage, input)},
              {"PROGRAM", shell_word(stage.program.path.string())},
              {"ROOT", shell_word(stage.system_root.string())},
              {"BUILD", rebuilding(stage)},
              {"PREPARE", preparation(stage, invocation, files)},
              {"LIMITS", fmt::format("{} {} {} {}", kind, hang_after.count(), stage.memory, way)},
              {"VISIBLE", shell_words(visible_paths(stage))},
              {"ENVIRONMENT", environment_of(stage, invocation)},
              {"ARGUMENTS", shell_words(std::span(invocation.arguments).subspan(1))}});
  files["run.sh"] = script;
  return files;
}

}  // namespace robust
