#include "targets/profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <stdexcept>

namespace robust {
namespace {

std::filesystem::path locate(const std::string& name, const std::filesystem::path& built_in,
                             const std::filesystem::path& beside) {
  std::vector<std::string> known;
  for (const std::filesystem::path& file : toml_files_in(built_in)) {
    if (file.stem() == name) return file;
    known.push_back(file.stem());
  }
  if (std::filesystem::exists(beside / name) || names_toml_file(name)) return beside / name;
  throw std::runtime_error(fmt::format("unknown profile \"{}\"{}: name {} or a .toml file", name,
                                       suggestion(name, known), fmt::join(known, ", ")));
}

std::vector<std::filesystem::path> folders(const Toml& file, const char* key,
                                           const std::filesystem::path& beside) {
  std::vector<std::filesystem::path> found;
  for (const std::string& name : file.texts(key)) {
    found.push_back((beside / name).lexically_normal());
    if (!std::filesystem::is_directory(found.back()))
      file.at(key).fail(fmt::format("there is no folder {}", found.back().string()));
  }
  return found;
}

void read_into(Profile& profile, const std::filesystem::path& path, const std::filesystem::path& built_in) {
  const Toml file = Toml::read(path);
  const auto is_same = [&](const std::filesystem::path& other) {
    return std::filesystem::equivalent(other, path);
  };
  if (std::ranges::any_of(profile.files, is_same)) file.fail("the profile includes this file twice");
  profile.files.push_back(path);
  file.allow_only({"extends", "adds", "include", "documented"});
  if (const std::optional<Toml> base = file.find("extends")) {
    read_into(profile, locate(base->text(), built_in, path.parent_path()), built_in);
  }
  for (const std::filesystem::path& folder : folders(file, "adds", path.parent_path()))
    profile.adds.push_back(folder);
  for (const std::filesystem::path& folder : folders(file, "include", path.parent_path())) {
    for (const std::filesystem::path& included : toml_files_in(folder))
      read_into(profile, included, built_in);
  }
  for (const Toml& entry : file.items("documented")) {
    entry.allow_only({"functions", "when", "clauses", "outcomes", "says", "source"});
    entry.at("says").text();
    entry.at("source").text();
    profile.deviations.push_back({entry.at("functions").texts(), entry});
  }
}

}  // namespace

Profile read_profile(const std::string& name, const std::filesystem::path& built_in) {
  Profile profile;
  read_into(profile, locate(name, built_in, ""), built_in);
  return profile;
}

}  // namespace robust
