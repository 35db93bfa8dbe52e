#include "injectors/fuzz/modules.h"

#include <algorithm>

#include "classifiers/program_site.h"
#include "sandbox/system_root.h"

namespace robust {

namespace fs = std::filesystem;

std::vector<LoadedModule> modules_to_cover(const Stage& stage, const std::vector<Observed>& probes,
                                           const std::vector<std::string>& cover) {
  std::vector<LoadedModule> modules;
  for (const Observed& seen : probes) {
    for (const fs::path path : seen.loaded) {
      const std::string name = path.filename();
      const bool is_named = is_named_by(cover, path);
      const auto host = resolve_in_root(is_in_system_folder(path) ? stage.system_root : "/", path);
      if (!host || (is_runtime_module(name) && !is_named) || is_below(path, run_folder)) continue;
      if (std::ranges::count(modules, path.string(), &LoadedModule::inside) == 0)
        modules.push_back({path, *host, is_named});
    }
  }
  const auto is_built = [](const LoadedModule& module) { return !is_in_system_folder(module.inside); };
  if (std::ranges::any_of(modules, is_built)) {
    std::erase_if(modules, [&](const LoadedModule& module) { return !is_built(module) && !module.is_named; });
  }
  modules.resize(std::min<size_t>(modules.size(), MOST_MODULES));
  return modules;
}

std::vector<std::string> map_modules(const std::vector<LoadedModule>& modules, Mapping mapping,
                                     Coverage& coverage, Repertoire& repertoire) {
  // Each start of a fork server copies the code that is covered.
  constexpr std::uintmax_t most_for_others = 16 << 20;
  constexpr std::uintmax_t most_for_first = 256 << 20;
  std::uintmax_t others = 0;
  std::vector<std::string> first_tokens;
  for (const LoadedModule& module : modules) {
    const std::uintmax_t size = fs::file_size(module.host);
    const bool is_first = &module == &modules.front();
    const bool is_wanted = is_first || module.is_named || !is_in_system_folder(module.inside);
    const bool fits =
        mapping != Mapping::none && (is_wanted ? size < most_for_first : others + size < most_for_others);
    if (fits && !is_wanted) others += size;
    CodeMap map = fits ? read_code_map(module.host, mapping == Mapping::blocks) : CodeMap{};
    if (is_first) first_tokens = map.tokens;
    repertoire.tokens.insert(repertoire.tokens.end(), map.tokens.begin(), map.tokens.end());
    coverage.add({module.inside, std::move(map.blocks), std::move(map.clues)});
  }
  // The program's own words must not drown in those of its libraries.
  for (size_t own = first_tokens.size(); own > 0 && own < repertoire.tokens.size() / 2;
       own += first_tokens.size()) {
    repertoire.tokens.insert(repertoire.tokens.end(), first_tokens.begin(), first_tokens.end());
  }
  return first_tokens;
}

}  // namespace robust
