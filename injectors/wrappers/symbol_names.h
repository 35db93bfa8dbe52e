// The symbols under which a library offers one function: its versions, and its `64`, `_chk` and `__isoc99_`
// names.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "injectors/wrappers/prototype.h"
#include "sandbox/exports.h"

namespace robust {

// One symbol to stand in for.
struct Entry {
  Prototype prototype;
  // Those that lead to the same code, the default first. Callers of any other reach the library directly,
  // since it need not take the same arguments. Empty if the symbol has no version.
  std::vector<std::string> versions;
  bool has_other_code = false;  // Under another version.
  size_t extra_at = 0;          // Where its parameters that the function lacks lie, and how many they are.
  size_t extra_count = 0;
};

using Exports = std::map<std::string, std::vector<ExportedFunction>>;  // By name, from one library each.

class SymbolNames {
 public:
  explicit SymbolNames(const std::filesystem::path& file);

  std::string why_never_wrapped(const std::string& function) const;  // "" if there is no reason.
  bool is_box(std::string_view support_function) const;

  // The function as it is declared comes first. Nothing if no library exports that.
  std::vector<Entry> entries(const std::string& function, const Prototype& declared,
                             const Prototypes& prototypes, const Exports& exports) const;

 private:
  struct Fortified {
    std::vector<std::string> functions;
    std::int64_t at = 0;
    std::vector<std::string> types;
  };

  std::vector<std::string> unwrappable_;
  std::vector<std::string> reserved_;
  std::vector<std::string> twins_;
  std::vector<std::string> boxes_;
  std::vector<Fortified> fortified_;
};

}  // namespace robust
