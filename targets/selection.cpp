#include "targets/selection.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>
#include <stdexcept>

#include "typevalues/toml_file.h"

namespace robust {

bool matches_any(const std::vector<std::string>& globs, const std::string& name) {
  return std::ranges::any_of(globs,
                             [&](const auto& glob) { return fnmatch(glob.c_str(), name.c_str(), 0) == 0; });
}

void require_matches(const std::vector<std::string>& globs, const std::vector<std::string>& names,
                     const std::string& what) {
  for (const std::string& glob : globs) {
    if (std::ranges::any_of(names, [&](const auto& name) { return matches_any({glob}, name); })) continue;
    throw std::runtime_error(fmt::format("unknown {} \"{}\"{}", what, glob, suggestion(glob, names)));
  }
}

}  // namespace robust
