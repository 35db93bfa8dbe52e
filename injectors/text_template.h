// Fills in the templates of generated files.
#pragma once

#include <map>
#include <string>
#include <string_view>

namespace robust {

// Replaces each @NAME@, in one pass, so that what is put in is never taken for a name.
std::string filled(std::string_view pattern, const std::map<std::string_view, std::string>& values);

// With `to` in place of the first `from`, which must be there.
std::string replaced(std::string text, std::string_view from, std::string_view to);

}  // namespace robust
