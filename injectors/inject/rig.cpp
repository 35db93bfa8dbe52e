#include "injectors/inject/rig.h"

#include <fmt/core.h>

#include <algorithm>
#include <sstream>

#include "sandbox/system_root.h"
#include "sandbox/tool.h"

namespace robust::inject {
namespace {

namespace fs = std::filesystem;

// The leak checker cannot work under ptrace, and the wrapper comes before a sanitizer's run time.
constexpr const char* sanitizer_options =
    "ASAN_OPTIONS=detect_leaks=0:abort_on_error=1:verify_asan_link_order=0:allocator_may_return_null=1";

std::string_view name_in(std::string_view variable) { return variable.substr(0, variable.find('=') + 1); }

void set_variable(std::vector<std::string>& environment, const std::string& variable) {
  std::erase_if(environment, [&](const std::string& other) { return name_in(other) == name_in(variable); });
  environment.push_back(variable);
}

}  // namespace

Rig::Rig(Subject given, const fs::path& data)
    : subject_(std::move(given)), image_(subject_.folder, subject_.command) {
  const fs::path& place = subject_.place;
  for (const fs::path name : system_folders) {
    if (is_below(name, place))
      throw std::runtime_error(
          fmt::format("a copy of {} would hide the system; give --dir a folder with just the command's files",
                      place.string()));
  }
  const auto supervisor = find_own_program("robust-inject-supervisor");
  if (!supervisor)
    throw std::runtime_error("cannot find robust-inject-supervisor, which is built beside robust");
  policy_.visible = library_files(*supervisor);
  policy_.visible.push_back({fs::canonical(*supervisor), supervisor_path});
  for (const fs::path& path : subject_.readable) policy_.visible.push_back({path, path});

  program_ = show_program(subject_.program.empty() ? subject_.command.front() : subject_.program);
  setup_.command = {program_.path, subject_.command, environment(program_.search_path)};
  std::vector<fs::path> wrappers;
  if (subject_.component) wrappers.push_back(subject_.component->wrapper());
  if (std::ranges::count(subject_.model.faults, Operation::malloc, &Fault::operation) > 0)
    wrappers.push_back(build_allocator(data));
  preload(wrappers);
  if (!subject_.check.empty()) setup_.check = shell_command(subject_.check);
  if (const auto& scenario = subject_.scenario) {
    for (const auto& [path, content] : scenario->files) image_.add_file(path, content);
    setup_.service = {scenario->port, std::nullopt, shell_command(scenario->client), scenario->retries,
                      scenario->restarts};
    if (!scenario->ready.empty()) setup_.service->ready = shell_command(scenario->ready);
  }
  if (subject_.input) setup_.input = image_.add_bytes(*subject_.input);
  setup_.folder = place;
  setup_.entries = image_.entries();
  setup_.model = without_idle_calls(subject_.model);

  const std::uint64_t room = image_.size() + subject_.memory / 2;
  const std::uint64_t files = setup_.entries.size() + FolderImage::most_entries;
  policy_.scratch = {{temporary_path, room, files}, {home_path}, {"/dev/shm"}};
  std::erase_if(policy_.scratch, [&](const Scratch& other) { return other.inside == place; });
  policy_.scratch.push_back({place, room + setup_.entries.size() * (64 << 10), files});
  // The supervisor holds the image, the copy and stdin besides.
  policy_.limits = {.memory = subject_.memory + 3 * image_.size(), .processes = 512, .file_size = room};
  policy_.supervises = true;
  policy_.adaptable = !subject_.scenario;  // A server needs a network of its own.
  policy_.sets_attributes = true;
}

std::optional<std::string> Rig::name_in_folder(const fs::path& path) const {
  if (subject_.folder.empty() || !is_below(path, subject_.folder)) return std::nullopt;
  std::string name = path.lexically_relative(subject_.folder);
  return image_.find(name) != nullptr ? std::optional(name) : std::nullopt;
}

// A relative path means what it would in the folder. What lies in the folder comes from the copy.
Program Rig::show_program(const std::string& name) {
  const bool is_there =
      name.find('/') != std::string::npos && !subject_.folder.empty() && fs::exists(subject_.folder / name);
  Program program = find_command(is_there ? (subject_.folder / name).lexically_normal().string() : name, "/",
                                 subject_.environment);
  if (const auto inside = name_in_folder(program.path)) program.path = subject_.place / *inside;
  for (const Visible& visible : program.visible) {
    if (!name_in_folder(visible.host)) policy_.visible.push_back(visible);
  }
  return program;
}

Invocation Rig::shell_command(const std::string& text) {
  std::string first_word;
  std::istringstream(text) >> first_word;
  std::string search_path = program_.search_path;
  try {
    const Program first = show_program(first_word);
    search_path = first.path.parent_path().string() + ':' + first.search_path;
  } catch (const std::runtime_error&) {  // NOLINT(bugprone-empty-catch): it is a word of the shell's own.
  }
  return {"/bin/sh", {"sh", "-c", text}, environment(search_path)};
}

std::vector<std::string> Rig::environment(const std::string& search_path) const {
  std::vector<std::string> variables{"PATH=" + search_path, fmt::format("HOME={}", home_path),
                                     "PWD=" + subject_.place.string(),
                                     fmt::format("TMPDIR={}", temporary_path), sanitizer_options};
  for (const std::string& variable : subject_.environment) set_variable(variables, variable);
  return variables;
}

fs::path Rig::build_allocator(const fs::path& data) {
  allocator_folder_ = std::make_unique<TemporaryFolder>();
  fs::path library = *allocator_folder_ / "allocator.so";
  const ToolOutput built =
      run_tool({"cc", "-O2", "-D_GNU_SOURCE", "-shared", "-fPIC", "-nostdlib", "-fno-builtin",
                "-fno-stack-protector", "-o", library, data / "injectors/inject/c/allocator.c", "-lgcc"});
  if (built.status != 0) throw std::runtime_error("cannot build the allocator's wrapper: " + built.err);
  return library;
}

void Rig::preload(const std::vector<fs::path>& wrappers) {
  if (wrappers.empty()) return;
  constexpr std::string_view name = "LD_PRELOAD=";
  std::string list;
  for (const fs::path& wrapper : wrappers) {
    fs::permissions(wrapper, fs::perms::others_read | fs::perms::others_exec, fs::perm_options::add);
    for (const Visible& needed : library_files(wrapper)) {
      if (!fs::equivalent(needed.host, wrapper)) policy_.visible.push_back(needed);
    }
    policy_.visible.push_back({wrapper, wrapper_folder / wrapper.filename()});
    list += ':' + policy_.visible.back().inside.string();
  }
  for (const std::string& variable : subject_.environment) {
    if (variable.starts_with(name)) list += ':' + variable.substr(name.size());
  }
  set_variable(setup_.command.environment, std::string(name) + list.substr(1));
}

std::string Rig::hidden_path(const Trace& trace, std::string_view complaint) const {
  std::string likeliest;
  for (const std::string& path : trace.not_found) {
    std::error_code unreadable;
    if (path.starts_with("/proc/") || !fs::exists(path, unreadable)) continue;
    const bool is_named = complaint.find(fs::path(path).filename().native()) != std::string_view::npos;
    if (is_named || (likeliest.empty() && !path.starts_with("/etc/") && !path.starts_with("/sys/")))
      likeliest = path;
  }
  return likeliest;
}

}  // namespace robust::inject
