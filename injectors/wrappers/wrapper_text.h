// The C of one wrapper, and the version script of many.
#pragma once

#include <set>
#include <string>

#include "injectors/wrappers/interposer.h"

namespace robust {

std::string wrapper_text(const Entry& entry, const WrapperBody& body);

std::string version_script(const std::set<std::string>& versions);

}  // namespace robust
