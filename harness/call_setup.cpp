#include "harness/call_setup.h"

#include <fmt/core.h>
#include <spdlog/spdlog.h>

#include <algorithm>

#include "injectors/calls/launch.h"
#include "sandbox/elf_file.h"
#include "sandbox/files.h"
#include "typevalues/random.h"

namespace robust {

std::vector<std::string> environment_for_cases(std::vector<std::string> environment) {
  for (const std::string& usual : case_environment) {
    const auto overrides = [&](const std::string& given) {
      return given.starts_with(usual.substr(0, usual.find('=') + 1));
    };
    if (std::ranges::none_of(environment, overrides)) environment.push_back(usual);
  }
  return environment;
}

std::vector<PlannedTarget> targets_of(std::span<const Contract> contracts, const BuiltRunner& built) {
  std::map<std::string, PlannedTarget> targets;
  for (const Contract& contract : contracts) {
    PlannedTarget& target =
        targets
            .try_emplace(contract.function,
                         PlannedTarget{contract.function, contract.header, {}, built.why_missing(contract)})
            .first->second;
    if (const std::string why = built.why_unusable(contract); target.missing.empty() && !why.empty())
      spdlog::warn("{}", why);
    for (const Clause& clause : contract.clauses) {
      if (can_be_exercised(contract, clause)) target.clauses.push_back(clause_name(contract, clause));
    }
  }
  std::vector<PlannedTarget> listed;
  listed.reserve(targets.size());
  for (auto& [name, target] : targets) listed.push_back(std::move(target));
  return listed;
}

System system_of(const Greeting& greeting, const LoadedCode& loaded, const Toolchain& toolchain,
                 const std::filesystem::path& kernel) {
  System system{greeting.kernel, loaded.libc_name(), greeting.machine,
                kernel.empty() ? sandbox_kind() : "namespaces"};
  // Two builds of a kernel can have the same release.
  if (!kernel.empty())
    system.loaded.push_back({kernel, fmt::format("{:016x}", hash_of(read_file(kernel), 0))});
  for (const LoadedCode::Object& library : loaded.libraries())
    system.loaded.push_back({library.host, build_id(library.host)});
  if (toolchain.system) loaded.check_origin(*toolchain.system, toolchain.preload);
  if (toolchain.preload.empty()) return system;
  const auto preload = std::ranges::find(system.loaded, toolchain.preload.string(), &LoadedObject::path);
  if (preload == system.loaded.end())
    throw std::runtime_error("the loader could not load " + toolchain.preload.string());
  std::rotate(system.loaded.begin(), preload, preload + 1);
  return system;
}

Constants constants_of(const BuiltRunner& built, const Greeting& greeting) {
  Constants constants;
  for (const auto& [name, number] : built.index.constants) {
    if (!built.left_out.contains(constant_key(name))) constants[name] = greeting.constants.at(number);
  }
  return constants;
}

}  // namespace robust
