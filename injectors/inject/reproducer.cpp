#include "injectors/inject/reproducer.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <sstream>

#include "injectors/quoting.h"
#include "injectors/text_template.h"
#include "sandbox/system_root.h"
#include "typevalues/random.h"

namespace robust::inject {
namespace {

namespace fs = std::filesystem;

// Each finding stores its own copy. Larger files are taken from their old place when the script runs.
constexpr std::uint64_t most_bytes = 16 << 20;

// Each entry that the command used, and whether it was opened or only looked at.
std::map<std::string, bool> used_entries(const FolderImage& image, const std::vector<FileEvent>& history,
                                         const std::string& program) {
  std::map<std::string, bool> used;
  const auto add = [&](fs::path path, bool opened) {
    for (int links = 0; links < 8 && image.find(path) != nullptr; ++links) {
      used[path] |= opened;
      for (fs::path above = path.parent_path(); !above.empty(); above = above.parent_path())
        used.try_emplace(above);
      if (!S_ISLNK(image.find(path)->mode)) break;
      path = (path.parent_path() / image.content(image.find(path)->content)).lexically_normal();
    }
  };
  add(program, true);
  for (const FileEvent& event : history) {
    using Kind = FileEvent::Kind;
    add(event.path, event.kind == Kind::opened || event.kind == Kind::read || event.kind == Kind::wrote);
    add(event.new_path, false);
    for (fs::path above = fs::path(event.path).parent_path(); above.has_filename();
         above = above.parent_path())
      add(above, false);
  }
  return used;
}

std::string literal_glob(std::string_view text) {
  std::string glob;
  for (const char letter : text) {
    if (std::string_view("*?[\\").find(letter) != std::string_view::npos) glob += '\\';
    glob += letter == ',' ? '?' : letter;  // A comma would part two globs.
  }
  return glob;
}

std::string comment_lines(const std::string& text) {
  std::string comment;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);) {
    std::ranges::replace_if(line, [](unsigned char byte) { return byte < ' '; }, ' ');
    comment += "# " + line + '\n';
  }
  return comment;
}

std::string selection_of(const FaultCase& one) {
  const Fault& fault = one.injection.fault;
  if (flips_bit(fault.effect)) return fmt::format("--flips {} --runs {}", fault.name, one.occurrence);
  std::string words = "--call " + shell_word(one.place.call);
  if (!one.place.path.empty())
    words += " --path=" +
             shell_word(one.place.path.starts_with("<new ") ? "<new *>" : literal_glob(one.place.path));
  for (const auto& [parameter, value] : one.name) {
    if (parameter == "fault") words += " --fault=" + shell_word(literal_glob(value));
  }
  return words;
}

}  // namespace

ReproducerWriter::ReproducerWriter(const Rig& rig, const std::vector<FileEvent>& history,
                                   const fs::path& data, std::vector<std::string> options,
                                   std::map<std::string, std::string> files)
    : rig_(rig),
      pattern_(read_file(data / "injectors/inject/run.sh.in")),
      options_(std::move(options)),
      files_(std::move(files)) {
  files_["files/"];
  std::uint64_t room = most_bytes;
  const std::string program = rig.program().path.lexically_relative(rig.subject().place);
  for (const auto& [path, was_opened] : used_entries(rig.image(), history, program))
    keep(*rig.image().find(path), was_opened, room);
}

void ReproducerWriter::keep(const FolderEntry& entry, bool was_opened, std::uint64_t& room) {
  const std::string name = shell_word("./" + entry.path);
  if (S_ISLNK(entry.mode)) {
    making_ += fmt::format("  ln -s -- {} {}\n", shell_word(rig_.image().content(entry.content)), name);
    return;
  }
  if (S_ISDIR(entry.mode)) {
    if (entry.path != ".") files_["files/" + entry.path + '/'];
  } else if (!was_opened) {
    making_ += fmt::format("  truncate -s {} {}\n", entry.content.size, name);
  } else if (entry.content.size <= room) {
    room -= entry.content.size;
    files_["files/" + entry.path] = rig_.image().content(entry.content);
  } else {
    making_ +=
        fmt::format("  cp -- {} {}\n", shell_word((rig_.subject().folder / entry.path).string()), name);
  }
  stamping_ += fmt::format("  chmod {:o} {} && touch -d @{}.{:09} {}\n", entry.mode & 0777, name,
                           entry.modified.tv_sec, entry.modified.tv_nsec, name);
}

std::uint64_t ReproducerWriter::digest() const {
  std::uint64_t digest = 0;
  for (const auto& [name, content] : files_) digest = hash_of(content, hash_of(name, digest));
  return digest;
}

std::map<std::string, std::string> ReproducerWriter::write(const Finding& finding,
                                                           const FaultCase& one) const {
  const Subject& subject = rig_.subject();
  std::string arguments =
      fmt::format("--at {} --reproduce {},{},{} \\\n  {} \\\n ", shell_word(subject.place.string()),
                  finding.id, name_of(finding.graded), one.occurrence, selection_of(one));
  for (const std::string& option : options_) arguments += ' ' + option;
  // The program that is there now comes first, since it may have been mended.
  const fs::path& inside = rig_.program().path;
  const bool was_copied = is_below(inside, subject.place) &&
                          rig_.image().find(inside.lexically_relative(subject.place)) != nullptr;
  const fs::path name = inside.lexically_relative(subject.place);
  auto files = files_;
  files["run.sh"] =
      filled(pattern_,
             {{"FINDING",
               comment_lines(fmt::format("{}: {} when {}:\n{}.\n{}", finding.target, name_of(finding.graded),
                                         finding.when, finding.detail, finding.stack)) +
                   '#'},
              {"ROBUST", shell_word(fs::canonical("/proc/self/exe").string())},
              {"PROGRAM", shell_word((was_copied ? subject.folder / name : inside).string())},
              {"SAVED_PROGRAM", shell_word(was_copied ? "./" + name.string() : inside.filename().string())},
              {"PREPARE", making_ + stamping_},
              {"ARGUMENTS", arguments}});
  return files;
}

}  // namespace robust::inject
