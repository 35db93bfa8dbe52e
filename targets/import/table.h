// Writes the tables of a suite file.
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

}  // namespace robust::import
