#include "typevalues/dictionary.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "typevalues/c_text.h"

namespace robust {
namespace {

constexpr size_t max_values = 30000;
constexpr size_t max_facts = 256;
constexpr size_t max_inheritance = 32;

template <typename Named>
std::vector<std::string> names_of(const std::vector<Named>& items) {
  std::vector<std::string> names;
  names.reserve(items.size());
  for (const Named& item : items) names.push_back(item.name);
  return names;
}

enum class Repeat : std::uint8_t { is_ignored, replaces };

// One of the same name keeps its place, so that later probes can still refer to it.
template <typename Named>
void add_all(std::vector<Named>& items, std::vector<Named> more, Repeat repeat) {
  std::unordered_map<std::string, size_t> places;
  for (const Named& item : items) places.emplace(item.name, places.size());
  for (Named& item : more) {
    const auto [place, is_new] = places.try_emplace(item.name, items.size());
    if (is_new) {
      items.push_back(std::move(item));
    } else if (repeat == Repeat::replaces) {
      items[place->second] = std::move(item);
    }
  }
}

// About what it takes to copy or to search.
size_t weight_of(const Type& type) {
  size_t bytes = type.c.size() + type.undo.size();
  for (const Fact& fact : type.facts) bytes += sizeof fact + fact.name.size() + fact.probe.size();
  for (const Value& value : type.values) bytes += sizeof value + value.name.size() + value.make.size();
  return bytes;
}

void require_fact(const Type& type, const std::string& name, const Toml& asker) {
  if (!type.fact_named(name)) asker.fail(type.lacks_fact(name));
}

void inherit(Type& type, const Type& parent) {
  if (type.c.empty()) type.c = parent.c;
  if (!type.random) type.random = parent.random;
  if (type.setting == Setting::none) type.setting = parent.setting;
  if (type.undo.empty()) type.undo = parent.undo;
  type.headers.insert(parent.headers.begin(), parent.headers.end());
  add_all(type.facts, parent.facts, Repeat::is_ignored);
  add_all(type.values, parent.values, Repeat::is_ignored);
}

// Facts and numbers together, in the order written: a probe may use those before it.
void read_facts(Type& type, const Toml& table) {
  std::map<std::pair<size_t, size_t>, Fact> written;
  for (const bool is_number : {false, true}) {
    for (const Toml& fact : table.items(is_number ? "numbers" : "facts")) {
      fact.require_c_name();
      written.emplace(std::pair(fact.line(), written.size()),
                      Fact{fact.key(), is_number, fact.text(), fact.place()});
    }
  }
  std::vector<Fact> facts;
  facts.reserve(written.size());
  for (auto& [position, fact] : written) facts.push_back(std::move(fact));
  add_all(type.facts, std::move(facts), Repeat::replaces);
  if (type.facts.size() > max_facts) table.fail(fmt::format("more than {} facts and numbers", max_facts));
}

Value read_value(const Type& type, const Toml& written) {
  Value value{.name = written.key(), .place = written.place()};
  written.require_c_name("_");
  if (!written.is_table()) {
    value.make = written.is_text() ? written.text() : std::to_string(written.integer());
    return value;
  }
  written.allow_only({"make", "facts", "numbers"});
  value.make = written.at("make").text();
  for (const std::string& fact : written.texts("facts")) {
    const bool denied = fact.starts_with('!');
    value.declared[fact.substr(denied ? 1 : 0)] = denied ? "0" : "1";
  }
  for (const Toml& number : written.items("numbers")) {
    value.declared[number.key()] = number.is_text() ? number.text() : std::to_string(number.integer());
  }
  for (const auto& [fact, said] : value.declared) require_fact(type, fact, written);
  return value;
}

template <typename Choice>
Choice one_of(const Toml& written, const std::map<std::string, Choice>& choices) {
  const auto found = choices.find(written.text());
  if (found != choices.end()) return found->second;
  std::string known;
  for (const auto& [name, choice] : choices)
    known += fmt::format("{}\"{}\"", known.empty() ? "" : ", ", name);
  written.fail(fmt::format("\"{}\" must be one of {}", written.key(), known));
}

std::optional<RandomValues> read_random(const Toml& written) {
  if (written.is_boolean() && !written.boolean()) return std::nullopt;
  written.allow_only({"stream", "make"});
  using enum RandomValues::Stream;
  return RandomValues{
      one_of<RandomValues::Stream>(written.at("stream"),
                                   {{"bytes", bytes}, {"text", text}, {"integer", integer}, {"real", real}}),
      written.at("make").text()};
}

}  // namespace

std::optional<size_t> Type::fact_named(std::string_view fact) const {
  const auto found = std::ranges::find(facts, fact, &Fact::name);
  if (found == facts.end()) return std::nullopt;
  return static_cast<size_t>(found - facts.begin());
}

std::string Type::lacks_fact(std::string_view fact) const {
  return fmt::format("type \"{}\" has no fact \"{}\"{}", name, fact, suggestion(fact, fact_names()));
}

size_t Type::value_named(const std::string& value, const Toml& asker) const {
  const auto found = std::ranges::find(values, value, &Value::name);
  if (found == values.end())
    asker.fail(
        fmt::format("type \"{}\" has no value \"{}\"{}", name, value, suggestion(value, value_names())));
  return static_cast<size_t>(found - values.begin());
}

std::vector<std::string> Type::fact_names() const { return names_of(facts); }

std::vector<std::string> Type::value_names() const { return names_of(values); }

void Dictionary::add_file(const Toml& file) {
  const std::vector<std::string> headers = file.texts("headers");
  for (const Toml& table : file.items()) {
    if (table.key() != "headers") add_type(table, headers);
  }
}

void Dictionary::add_type(const Toml& table, const std::vector<std::string>& headers) {
  const auto [entry, is_new] = written_.try_emplace(table.key(), Written{table, headers});
  if (!is_new)
    table.fail(fmt::format("type \"{}\" is already defined at {}", table.key(), entry->second.table.place()));
}

const Type& Dictionary::type(const std::string& name, const Toml& asker) {
  if (const auto known = types_.find(name); known != types_.end()) return known->second;
  const size_t bracket = name.ends_with('>') ? name.find('<') : std::string::npos;
  const std::string base = name.substr(0, bracket);
  const auto written = written_.find(base);
  if (written == written_.end()) {
    asker.fail(fmt::format("unknown type \"{}\"{}", base, suggestion(base, keys_of(written_))));
  }
  if (!being_read_.insert(base).second) asker.fail(fmt::format("type \"{}\" inherits from itself", base));
  if (being_read_.size() > max_inheritance)
    asker.fail(fmt::format("types inherit more than {} deep", max_inheritance));
  Type type = read(written->second,
                   bracket == std::string::npos ? "" : name.substr(bracket + 1, name.size() - bracket - 2));
  type.name = name;
  being_read_.erase(base);
  return types_.emplace(name, std::move(type)).first->second;
}

std::vector<const Type*> Dictionary::all() {
  std::vector<const Type*> types;
  types.reserve(written_.size());
  for (const auto& [name, written] : written_) types.push_back(&type(name, written.table));
  return types;
}

Type Dictionary::read(const Written& written, const std::string& argument) {
  const Toml table = argument.empty() ? written.table : written.table.with({{"T", argument}});
  table.allow_only({"c", "inherits", "without", "facts", "numbers", "values", "ordinary", "random", "setting",
                    "undo", "real"});
  Type made{.name = table.key(),
            .c = table.text("c"),
            .place = table.place(),
            .headers = {written.headers.begin(), written.headers.end()},
            .undo = table.text("undo")};
  for (const std::string& name : table.texts("inherits")) {
    const Type& parent = type(name, table.at("inherits"));
    const bool needs_argument = !argument.empty() && parent.c.find("{T}") != std::string::npos;
    inherit(made,
            needs_argument ? type(fmt::format("{}<{}>", name, argument), table.at("inherits")) : parent);
    table.spend(weight_of(made));
  }
  if (made.c.empty()) made.c = table.at("c").text();
  for (const std::string& name : table.texts("without"))
    made.values.erase(made.values.begin() +
                      static_cast<std::ptrdiff_t>(made.value_named(name, table.at("without"))));
  read_facts(made, table);
  for (const Toml& real : table.items("real")) {
    require_fact(made, real.key(), real);
    made.facts[made.fact_named(real.key()).value_or(0)].real = real.text();
  }
  const std::vector<Toml> values = table.items("values");
  if (made.values.size() + values.size() > max_values)
    table.fail(fmt::format("more than {} values", max_values));
  std::vector<Value> own;
  own.reserve(values.size());
  for (const Toml& value : values) own.push_back(read_value(made, value));
  add_all(made.values, std::move(own), Repeat::replaces);
  for (const std::string& name : table.texts("ordinary"))
    made.values[made.value_named(name, table.at("ordinary"))].ordinary = true;
  if (const std::optional<Toml> random = table.find("random")) made.random = read_random(*random);
  if (const std::optional<Toml> setting = table.find("setting")) {
    made.setting = one_of<Setting>(
        *setting, {{"first", Setting::first}, {"inline", Setting::in_order}, {"last", Setting::last}});
  }
  return made;
}

}  // namespace robust
