// A suite file as text: how it is written, and how a new import is merged into one that the user has edited.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "typevalues/toml_text.h"

namespace robust::import {

std::string toml_list(const std::vector<std::string>& texts);
std::string toml_key(std::string_view name);

// A table that is being written.
class Table {
 public:
  explicit Table(const std::string& name) : text_("\n[" + name + "]\n") {}
  Table() = default;  // The top of the file.

  void comment(std::string_view line);
  void put(std::string_view key, std::string_view toml);
  void text(std::string_view key, std::string_view text) { put(key, toml_text(text)); }
  void list(std::string_view key, const std::vector<std::string>& texts);  // Nothing if there are none.

  const std::string& toml() const { return text_; }

 private:
  std::string text_;
};

struct Merged {
  std::string text;
  size_t edits = 0;                // Of the user's, which were kept.
  std::vector<std::string> stale;  // Edited functions whose declarations have changed or gone.
};

// Both are valid TOML, and `existing` is empty if there is no file yet. The result ends in checksums of what
// was imported, by which the next merge tells the user's edits from the importer's own lines.
Merged merge(std::string_view existing, std::string_view imported);

}  // namespace robust::import
