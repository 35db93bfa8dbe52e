#include "reports/description.h"

#include <fmt/core.h>

#include <algorithm>

namespace robust {
namespace {

std::string was_and_is(std::string_view what, std::string_view was, std::string_view is) {
  return fmt::format("{} was {} and is now {}", what, was.empty() ? "not set" : was,
                     is.empty() ? "not set" : is);
}

std::string setting(const RunDescription& run, const std::string& name) {
  const auto found = run.settings.find(name);
  return found == run.settings.end() ? "" : found->second;
}

}  // namespace

std::vector<Difference> differences(const RunDescription& earlier, const RunDescription& later) {
  std::vector<Difference> all;
  const auto compare = [&](const std::string& what, const std::string& was, const std::string& is) {
    if (was != is) all.push_back({what, was, is});
  };
  compare("the job", earlier.job, later.job);
  compare(earlier.job == "run" ? "the suite" : "the command", earlier.subject, later.subject);
  std::map<std::string, std::string> settings = earlier.settings;
  settings.insert(later.settings.begin(), later.settings.end());
  for (const auto& [name, value] : settings) compare(name, setting(earlier, name), setting(later, name));
  compare("the architecture", earlier.system.arch, later.system.arch);
  compare("the sandbox", earlier.system.sandbox, later.system.sandbox);
  return all;
}

std::string difference(const RunDescription& earlier, const RunDescription& later) {
  for (const Difference& first : differences(earlier, later))
    return was_and_is(first.what, first.was, first.is);
  if (earlier.system.libc != later.system.libc) {
    return was_and_is("the C library", earlier.system.libc, later.system.libc);
  }
  for (const LoadedObject& is : later.system.loaded) {
    if (std::ranges::count(earlier.system.loaded, is.build_id, &LoadedObject::build_id) > 0) continue;
    // Machines may keep one library in different folders, but programs of one name can be different programs.
    const auto name = [&](const LoadedObject& one) {
      return later.job == "run" ? one.path.substr(one.path.rfind('/') + 1) : one.path;
    };
    const auto was = std::ranges::find(earlier.system.loaded, name(is), name);
    if (was != earlier.system.loaded.end())
      return was_and_is("the build id of " + is.path, was->build_id, is.build_id);
  }
  return "";
}

std::string obstacle_to_resuming(const RunDescription& earlier, const RunDescription& later) {
  const auto text = [](const Shard& shard) { return fmt::format("{}/{}", shard.index, shard.count); };
  if (text(earlier.shard) == text(later.shard)) return difference(earlier, later);
  return was_and_is("--shard", text(earlier.shard), text(later.shard));
}

}  // namespace robust
