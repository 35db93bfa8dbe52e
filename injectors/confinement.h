// The C with which a reproducer confines itself.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace robust {

// confinement.c and confinement.h, by name, so that they compile with no other file.
std::map<std::string, std::string> confinement_sources(const std::filesystem::path& data);

}  // namespace robust
