// Merges a new import into a suite file that the user has edited.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace robust::import {

struct Merged {
  std::string text;
  size_t edits = 0;                // Of the user's, which were kept.
  std::vector<std::string> stale;  // Edited functions whose declarations have changed or gone.
};

// Both are valid TOML, and `existing` is empty if there is no file yet. The result ends in checksums of what
// was imported, by which the next merge tells the user's edits from the importer's own lines.
Merged merge(std::string_view existing, std::string_view imported);

}  // namespace robust::import
