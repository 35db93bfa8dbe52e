// Strict reading of the TOML files that people write: every error names the file and the line.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace robust {

// ` (did you mean "fd"?)` if one of `known` is close to `word`, else nothing.
std::string suggestion(std::string_view word, const std::vector<std::string>& known);

template <typename Map>
std::vector<std::string> keys_of(const Map& map) {
  std::vector<std::string> keys;
  keys.reserve(map.size());
  for (const auto& entry : map) keys.push_back(entry.first);
  return keys;
}

// A value in a TOML file. It keeps the file's content alive.
class Toml {
 public:
  static Toml read(const std::filesystem::path& path);

  // The same value, with each {NAME} in its key and in all strings below it replaced.
  Toml with(const std::map<std::string, std::string>& replacements) const;

  const std::string& key() const { return key_; }
  std::filesystem::path folder() const;  // Of its file.
  size_t line() const;
  std::string place() const;  // "suite.toml:12"
  [[noreturn]] void fail(std::string_view message) const;

  // Groups, families and generic types have a file's text read many times over. All that is read counts
  // against one allowance for the file, and so can what is copied from it. Fails once that is used up.
  void spend(size_t bytes) const;

  bool is_table() const;
  bool is_array() const;
  bool is_boolean() const;
  bool is_integer() const;
  bool is_text() const;

  // Each of these fails if the value has another type.
  std::string text() const;
  std::int64_t integer() const;
  std::int64_t integer(std::int64_t least, std::int64_t most) const;
  double number() const;
  bool boolean() const;
  std::vector<Toml> items() const;         // Of an array, or of a table in the order written.
  std::vector<std::string> texts() const;  // Of an array; a lone string counts as one item.

  std::optional<Toml> find(std::string_view key) const;
  Toml at(std::string_view key) const;
  void require_c_name(std::string_view prefix = "") const;  // Its key must be one, after that prefix.
  void allow_only(const std::vector<std::string>& keys) const;

  // The same for a key that may be absent.
  std::string text(std::string_view key, std::string_view absent = "") const;
  bool boolean(std::string_view key, bool absent = false) const;
  std::vector<Toml> items(std::string_view key) const;
  std::vector<std::string> texts(std::string_view key) const;

 private:
  Toml() = default;
  Toml below(const void* node, std::string_view key) const;
  std::string filled(std::string_view text) const;

  struct Document;
  std::shared_ptr<Document> document_;
  const void* node_ = nullptr;  // A toml::node, hidden because its header is slow to compile.
  std::string key_;
  std::shared_ptr<const std::map<std::string, std::string>> replacements_;
};

// Whether a grammar or a suite is named by its file, and so is not a built-in one.
bool names_toml_file(const std::string& name);

// The files in a folder that have this extension, sorted by name. None if there is no such folder.
std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder, std::string_view extension);

inline std::vector<std::filesystem::path> toml_files_in(const std::filesystem::path& folder) {
  return files_in(folder, ".toml");
}

}  // namespace robust
