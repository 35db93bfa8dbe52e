// Choosing targets by name, as --only does.
#pragma once

#include <string>
#include <vector>

namespace robust {

bool matches_any(const std::vector<std::string>& globs, const std::string& name);

// Throws for a glob that matches none of `names`. `what` says what they name: "function".
void require_matches(const std::vector<std::string>& globs, const std::vector<std::string>& names,
                     const std::string& what);

}  // namespace robust
