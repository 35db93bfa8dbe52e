// Cuts an input down while it still does what made it interesting.
#pragma once

#include <functional>
#include <string>

namespace robust {

enum class Trial { holds, fails, no_more };

// `attempt` is given smaller and smaller inputs. Returns the last that held, or else `bytes`. Unless it is
// stopped, no single byte can be taken from the result.
std::string shrunk(std::string bytes, const std::function<Trial(const std::string&)>& attempt);

}  // namespace robust
