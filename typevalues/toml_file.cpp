#include "typevalues/toml_file.h"

#include <fmt/core.h>
#include <strings.h>
#include <toml++/toml.h>

#include <algorithm>
#include <atomic>
#include <numeric>
#include <stdexcept>

#include "typevalues/c_text.h"
#include "typevalues/written_file.h"

namespace robust {
namespace {

constexpr size_t max_key_parts = 32;
constexpr size_t max_dotted_keys = 250'000;
constexpr size_t max_expansion = 64 << 20;  // Beyond a few times the file's own size.
constexpr size_t cost_of_a_value = 16;

const toml::node& node_of(const void* node) { return *static_cast<const toml::node*>(node); }

// Just past the string or comment that starts at `at`.
size_t end_of_text(std::string_view text, size_t at) {
  if (text[at] == '#') return std::min(text.find('\n', at), text.size());
  const std::string triple(3, text[at]);
  const std::string_view quote = text.substr(at, text.substr(at, 3) == triple ? 3 : 1);
  for (at += quote.size(); at < text.size() && !text.substr(at).starts_with(quote); ++at) {
    if (text[at] == '\\' && quote[0] == '"') ++at;
  }
  // A long string may end in quotes of its own.
  return std::min(quote.size() == 1 ? at + 1 : text.find_first_not_of(quote[0], at), text.size());
}

// toml++ limits the nesting of values, but recurses on the parts of a key, and keeps the tables that they and
// [[headers]] make in lists, which it searches.
void check_keys(std::string_view text, const std::filesystem::path& path) {
  size_t dots = 0;
  size_t all = 0;
  bool is_header = false;
  bool is_blank = true;
  for (size_t at = 0; at < text.size();) {
    const char mark = text[at];
    is_header = mark != '\n' && (is_header || (is_blank && mark == '['));
    is_blank = mark == '\n' || (is_blank && (mark == ' ' || mark == '\t'));
    if (mark == '=' || (mark == ']' && is_header)) all += dots + (text.substr(at, 2) == "]]" ? 1 : 0);
    dots = mark == '.' ? dots + 1 : mark == '=' || mark == ',' || mark == ']' || mark == '\n' ? 0 : dots;
    if (dots == max_key_parts || all > max_dotted_keys) {
      throw std::runtime_error(fmt::format(
          "{}:{}: {}", path.string(), 1 + std::ranges::count(text.substr(0, at), '\n'),
          dots == max_key_parts ? fmt::format("a key has more than the limit of {} parts", max_key_parts)
                                : fmt::format("more than the limit of {} dotted keys", max_dotted_keys)));
    }
    at = mark == '#' || mark == '"' || mark == '\'' ? end_of_text(text, at) : at + 1;
  }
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
    // The distance takes the product of their lengths to find.
    if (std::max(word.size(), candidate.size()) > 100) continue;
    if (const size_t distance = edit_distance(word, candidate); distance < limit) {
      limit = distance;
      best = fmt::format(" (did you mean \"{}\"?)", candidate);
    }
  }
  return best;
}

struct Toml::Document {
  toml::table table;
  size_t allowance = 0;
  std::atomic<size_t> spent = 0;
};

Toml Toml::read(const std::filesystem::path& path) {
  const std::string text = read_written_file(path);
  check_keys(text, path);
  try {
    Toml root;
    root.document_ =
        std::make_shared<Document>(toml::parse(text, path.string()), max_expansion + 16 * text.size());
    root.node_ = &root.document_->table;
    return root;
  } catch (const toml::parse_error& error) {
    throw std::runtime_error(
        fmt::format("{}:{}: {}", path.string(), error.source().begin.line, error.description()));
  }
}

Toml Toml::below(const void* node, std::string_view key) const {
  Toml child;
  child.document_ = document_;
  child.node_ = node;
  child.replacements_ = replacements_;
  child.key_ = filled(key);
  return child;
}

Toml Toml::with(const std::map<std::string, std::string>& replacements) const {
  Toml copy = *this;
  copy.replacements_ = std::make_shared<const std::map<std::string, std::string>>(replacements);
  copy.key_ = copy.filled(key_);
  return copy;
}

void Toml::spend(size_t bytes) const {
  if ((document_->spent += bytes) <= document_->allowance) return;
  fail(fmt::format("groups, families and types expand this file past the limit of {} MiB",
                   document_->allowance >> 20));
}

std::string Toml::filled(std::string_view text) const {
  spend(cost_of_a_value + text.size());
  std::string whole;
  size_t copied = 0;
  for (size_t at = replacements_ ? text.find('{') : text.npos; at != text.npos; at = text.find('{', at + 1)) {
    const size_t end = text.find_first_of("{}", at + 1);
    if (end == text.npos || text[end] == '{') continue;
    const auto found = replacements_->find(std::string(text.substr(at + 1, end - at - 1)));
    if (found == replacements_->end()) continue;
    spend(found->second.size());
    whole.append(text.substr(copied, at - copied)).append(found->second);
    copied = end + 1;
  }
  return whole.append(text.substr(copied));
}

std::filesystem::path Toml::folder() const {
  const toml::source_path_ptr& path = node_of(node_).source().path;
  return std::filesystem::path(path ? *path : "").parent_path();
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

std::int64_t Toml::integer(std::int64_t least, std::int64_t most) const {
  if (integer() < least || integer() > most)
    fail(fmt::format("\"{}\" must be from {} to {}", key_, least, most));
  return integer();
}

void Toml::require_c_name(std::string_view prefix) const {
  if (!is_c_name(std::string(prefix) + key_))
    fail(fmt::format("\"{}\" is not a name of letters, digits and _", key_));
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

bool names_toml_file(const std::string& name) {
  return strcasecmp(std::filesystem::path(name).extension().c_str(), ".toml") == 0;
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
