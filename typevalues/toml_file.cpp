#include "typevalues/toml_file.h"

#include <fmt/core.h>
#include <toml++/toml.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>

namespace robust {
namespace {

const toml::node& node_of(const std::shared_ptr<const void>& node) {
  return *static_cast<const toml::node*>(node.get());
}

size_t edit_distance(std::string_view from, std::string_view to) {
  std::vector<size_t> row(to.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : from) {
    size_t diagonal = row[0]++;
    for (size_t i = 1; i < row.size(); ++i) {
      const size_t replaced = diagonal + (letter == to[i - 1] ? 0 : 1);
      diagonal = row[i];
      row[i] = std::min({replaced, row[i] + 1, row[i - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(std::string_view word, const std::vector<std::string>& known) {
  std::string best;
  size_t limit = std::min<size_t>(word.size() / 3 + 2, 4);
  for (const std::string& candidate : known) {
    if (const size_t distance = edit_distance(word, candidate); distance < limit) {
      limit = distance;
      best = fmt::format(" (did you mean \"{}\"?)", candidate);
    }
  }
  return best;
}

Toml Toml::read(const std::filesystem::path& path) {
  std::error_code unreadable;
  const std::uintmax_t size = std::filesystem::file_size(path, unreadable);
  if (unreadable)
    throw std::runtime_error(fmt::format("cannot read {}: {}", path.string(), unreadable.message()));
  if (size > max_file_size) {
    throw std::runtime_error(
        fmt::format("{}: larger than the limit of {} MiB", path.string(), max_file_size >> 20));
  }
  try {
    Toml root;
    root.node_ =
        std::shared_ptr<const toml::node>(std::make_shared<toml::table>(toml::parse_file(path.string())));
    return root;
  } catch (const toml::parse_error& error) {
    throw std::runtime_error(
        fmt::format("{}:{}: {}", path.string(), error.source().begin.line, error.description()));
  }
}

Toml Toml::below(const void* node, std::string_view key) const {
  Toml child;
  child.node_ = {node_, node};
  child.replacements_ = replacements_;
  child.key_ = filled(std::string(key));
  return child;
}

Toml Toml::with(const std::map<std::string, std::string>& replacements) const {
  Toml copy = *this;
  copy.replacements_ = std::make_shared<const std::map<std::string, std::string>>(replacements);
  copy.key_ = copy.filled(key_);
  return copy;
}

std::string Toml::filled(std::string text) const {
  if (!replacements_) return text;
  for (size_t at = text.find('{'); at != std::string::npos; at = text.find('{', at)) {
    const size_t size = text.find('}', at) - at;
    const auto found = replacements_->find(text.substr(at + 1, size - 1));
    if (found == replacements_->end()) {
      ++at;
    } else {
      text.replace(at, found->first.size() + 2, found->second);
      at += found->second.size();
    }
  }
  return text;
}

std::filesystem::path Toml::folder() const {
  return std::filesystem::path(*node_of(node_).source().path).parent_path();
}

size_t Toml::line() const { return node_of(node_).source().begin.line; }

std::string Toml::place() const {
  const toml::source_region& source = node_of(node_).source();
  return fmt::format("{}:{}", source.path ? *source.path : "", source.begin.line);
}

void Toml::fail(std::string_view message) const {
  throw std::runtime_error(fmt::format("{}: {}", place(), message));
}

bool Toml::is_table() const { return node_of(node_).is_table(); }

bool Toml::is_array() const { return node_of(node_).is_array(); }

bool Toml::is_boolean() const { return node_of(node_).is_boolean(); }

bool Toml::is_integer() const { return node_of(node_).is_integer(); }

bool Toml::is_text() const { return node_of(node_).is_string(); }

std::string Toml::text() const {
  if (!is_text()) fail(fmt::format("\"{}\" must be a string", key_));
  return filled(node_of(node_).as_string()->get());
}

std::int64_t Toml::integer() const {
  if (!node_of(node_).is_integer()) fail(fmt::format("\"{}\" must be a whole number", key_));
  return node_of(node_).as_integer()->get();
}

double Toml::number() const {
  if (node_of(node_).is_integer()) return static_cast<double>(integer());
  if (!node_of(node_).is_floating_point()) fail(fmt::format("\"{}\" must be a number", key_));
  return node_of(node_).as_floating_point()->get();
}

bool Toml::boolean() const {
  if (!node_of(node_).is_boolean()) fail(fmt::format("\"{}\" must be true or false", key_));
  return node_of(node_).as_boolean()->get();
}

std::vector<Toml> Toml::items() const {
  std::vector<Toml> items;
  if (is_array()) {
    for (const toml::node& item : *node_of(node_).as_array()) items.push_back(below(&item, key_));
    return items;
  }
  if (!is_table()) fail(fmt::format("\"{}\" must be a table or a list", key_));
  for (const auto& [key, item] : *node_of(node_).as_table()) {
    items.push_back(below(&item, key.str()));
  }
  std::ranges::sort(items, [](const Toml& left, const Toml& right) {
    return node_of(left.node_).source().begin < node_of(right.node_).source().begin;
  });
  return items;
}

std::vector<std::string> Toml::texts() const {
  if (!is_array()) return {text()};
  std::vector<std::string> texts;
  for (const Toml& item : items()) texts.push_back(item.text());
  return texts;
}

std::optional<Toml> Toml::find(std::string_view key) const {
  if (!is_table()) fail(fmt::format("\"{}\" must be a table", key_));
  const toml::node* found = node_of(node_).as_table()->get(key);
  if (found == nullptr) return std::nullopt;
  return below(found, key);
}

Toml Toml::at(std::string_view key) const {
  std::optional<Toml> found = find(key);
  if (!found) fail(fmt::format("{} needs \"{}\"", key_.empty() ? "the file" : '"' + key_ + '"', key));
  return *std::move(found);
}

void Toml::allow_only(const std::vector<std::string>& keys) const {
  if (!is_table()) fail(fmt::format("\"{}\" must be a table", key_));
  for (const auto& [key, item] : *node_of(node_).as_table()) {
    if (std::ranges::find(keys, key.str()) != keys.end()) continue;
    at(key.str()).fail(fmt::format("unknown key \"{}\"{}", key.str(), suggestion(key.str(), keys)));
  }
}

std::string Toml::text(std::string_view key, std::string_view absent) const {
  const std::optional<Toml> found = find(key);
  return found ? found->text() : std::string(absent);
}

bool Toml::boolean(std::string_view key, bool absent) const {
  const std::optional<Toml> found = find(key);
  return found ? found->boolean() : absent;
}

std::vector<Toml> Toml::items(std::string_view key) const {
  const std::optional<Toml> found = find(key);
  return found ? found->items() : std::vector<Toml>{};
}

std::vector<std::string> Toml::texts(std::string_view key) const {
  const std::optional<Toml> found = find(key);
  return found ? found->texts() : std::vector<std::string>{};
}

std::vector<std::filesystem::path> files_in(const std::filesystem::path& folder, std::string_view extension) {
  std::vector<std::filesystem::path> files;
  if (!std::filesystem::is_directory(folder)) return files;
  for (const auto& entry : std::filesystem::directory_iterator(folder)) {
    if (entry.path().extension() == extension) files.push_back(entry.path());
  }
  std::ranges::sort(files);
  return files;
}

}  // namespace robust
