// Text as a TOML string, in the form that reads best.
#pragma once

#include <string>
#include <string_view>

namespace robust {

std::string toml_text(std::string_view text);

}  // namespace robust
