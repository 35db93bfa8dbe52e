#include "injectors/wrappers/symbol_names.h"

#include <fmt/core.h>

#include <algorithm>

#include "targets/selection.h"
#include "typevalues/toml_file.h"

namespace robust {
namespace {

std::string without_64(std::string text) {
  for (size_t at = 0; (at = text.find("64", at)) != std::string::npos;) text.erase(at, 2);
  return text;
}

// `fopen64` is `fopen`, but `sqlite3_malloc64` is a function of its own.
bool is_large_file_twin(const Prototype& plain, const Prototype& large) {
  return without_64(plain.result) == without_64(large.result) && plain.variadic == large.variadic &&
         std::ranges::equal(plain.parameters, large.parameters, {}, without_64, without_64);
}

void add_entry(std::vector<Entry>& entries, Entry entry, const std::string& symbol, const Exports& exports) {
  const auto exported = exports.find(symbol);
  const auto is_listed = [&](const Entry& other) { return other.prototype.symbol == symbol; };
  if (exported == exports.end() || std::ranges::any_of(entries, is_listed)) return;
  const auto usual = std::ranges::find(exported->second, true, &ExportedFunction::is_default);
  if (usual == exported->second.end()) return;
  entry.prototype.symbol = symbol;
  if (!usual->version.empty()) entry.versions = {usual->version};
  for (const ExportedFunction& other : exported->second) {
    if (other.address != usual->address) {
      entry.has_other_code = true;
    } else if (!other.is_default && !usual->version.empty()) {
      entry.versions.push_back(other.version);
    }
  }
  entries.push_back(std::move(entry));
}

}  // namespace

SymbolNames::SymbolNames(const std::filesystem::path& file) {
  const Toml table = Toml::read(file);
  table.allow_only({"unwrappable", "reserved", "twins", "boxes", "fortified"});
  unwrappable_ = table.texts("unwrappable");
  reserved_ = table.texts("reserved");
  twins_ = table.texts("twins");
  boxes_ = table.texts("boxes");
  for (const Toml& family : table.items("fortified"))
    fortified_.push_back({family.texts("functions"), family.at("at").integer(), family.texts("types")});
}

std::string SymbolNames::why_never_wrapped(const std::string& function) const {
  if (matches_any(unwrappable_, function)) return "it depends on its caller, which a wrapper would become";
  return matches_any(reserved_, function) ? "wrappers need it themselves" : "";
}

bool SymbolNames::is_box(std::string_view support_function) const {
  return std::ranges::count(boxes_, support_function) > 0;
}

std::vector<Entry> SymbolNames::entries(const std::string& function, const Prototype& declared,
                                        const Prototypes& prototypes, const Exports& exports) const {
  std::vector<Entry> found;
  add_entry(found, {declared}, declared.symbol, exports);
  if (found.empty()) return found;
  // Under any other label, the plain name is another function: GNU's strerror_r, or basename.
  const auto names_it = [&](const std::string& twin) {
    return fmt::format(fmt::runtime(twin), function) == declared.symbol;
  };
  if (std::ranges::none_of(twins_, names_it) && without_64(declared.symbol) != function) return found;
  for (const std::string& twin : twins_)
    add_entry(found, {declared}, fmt::format(fmt::runtime(twin), function), exports);
  for (size_t at = 1; at <= function.size(); ++at) {
    const std::string name = function.substr(0, at) + "64" + function.substr(at);
    const auto large = prototypes.find(name);
    if (large != prototypes.end() && is_large_file_twin(declared, large->second))
      add_entry(found, {declared}, name, exports);
  }
  const auto family = std::ranges::find_if(
      fortified_, [&](const Fortified& each) { return matches_any(each.functions, function); });
  if (family == fortified_.end()) return found;
  Entry checked{.prototype = declared, .extra_count = family->types.size()};
  std::vector<std::string>& parameters = checked.prototype.parameters;
  checked.extra_at = std::min(static_cast<size_t>(family->at), parameters.size());
  parameters.insert(parameters.begin() + static_cast<std::ptrdiff_t>(checked.extra_at), family->types.begin(),
                    family->types.end());
  for (const char* ending : {"_chk", "64_chk"}) add_entry(found, checked, "__" + function + ending, exports);
  return found;
}

}  // namespace robust
