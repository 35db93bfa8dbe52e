// Writes a reproducer's files. Their names come from a results file, which may come from anybody.
#pragma once

#include <filesystem>
#include <map>
#include <string>

namespace robust {

// Writes nothing if a name leads out of the folder or, unless `overwrite`, if a file there has other content.
// A name that ends in a slash is a folder. Scripts and programs become executable.
void write_reproducer(const std::map<std::string, std::string>& files, const std::filesystem::path& folder,
                      bool overwrite);

}  // namespace robust
