// The C functions that values, probes and conditions call, cut into definitions so that a runner or a
// reproducer can take just those that it uses.
#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "typevalues/c_text.h"

namespace robust {

struct Definition {
  std::string text;                  // With its comment.
  std::string place;                 // "memory.h:12"
  std::vector<std::string> headers;  // The system headers that its file includes.
};

struct SupportName {
  const Definition* definition = nullptr;
  Sort sort = Sort::unknown;    // Of a variable, or of a function's result.
  std::optional<size_t> arity;  // For a function.
};

class Support {
 public:
  Support() = default;
  Support(const Support&) = delete;
  Support& operator=(const Support&) = delete;

  // Throws if the file defines a name again.
  void load(const std::filesystem::path& file);
  // The same for C that stands at that line of a suite file, and needs these headers beside its own.
  void add(const std::string& source, const std::filesystem::path& file, size_t line,
           std::vector<std::string> headers);
  void load_folder(const std::filesystem::path& folder);

  const SupportName* find(std::string_view name) const;
  std::vector<std::string> names() const;
  const std::vector<std::filesystem::path>& files() const { return files_; }

  // Collects what some C needs, each definition after those that it uses.
  class Needs {
   public:
    using Filter = std::function<bool(std::string_view name)>;

    // A call of NAME goes to `replacements`' plain_NAME, if there is one and `redirects` is empty or agrees.
    Needs(const Support& support, const Support& replacements, Filter redirects = {})
        : support_(support), replacements_(replacements), redirects_(std::move(redirects)) {}

    // Returns the source with its calls redirected.
    std::string add(std::string_view source);
    const std::vector<Definition>& definitions() const { return definitions_; }

   private:
    const Support& support_;
    const Support& replacements_;
    Filter redirects_;
    std::set<const Definition*> seen_;
    std::vector<Definition> definitions_;
    size_t depth_ = 0;
  };

 private:
  std::deque<Definition> definitions_;
  std::map<std::string, SupportName, std::less<>> names_;  // A tag's key is "struct NAME".
  std::vector<std::filesystem::path> files_;
};

}  // namespace robust
