// RIDDLE's intelligent input: streams from a small grammar, with boundary values and deep nesting.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "typevalues/random.h"

namespace robust {

class Toml;

class Grammar {
 public:
  // `name` is a .toml file, or a grammar in the folder `built_in`.
  static Grammar read(const std::string& name, const std::filesystem::path& built_in);
  static std::vector<std::string> names_in(const std::filesystem::path& built_in);

  // `tokens` are what <token> stands for.
  struct Source {
    Random& random;
    std::span<const std::string> tokens;
  };
  std::string sentence(const Source& source) const;
  // A sentence in which one recursion or repetition goes on for up to `bytes` bytes.
  std::string extreme_sentence(const Source& source, size_t bytes) const;
  std::string fragment(const Source& source) const;  // Of any one rule.
  // `pattern` is written like a rule's alternative. Throws if it names a rule that there is not.
  std::string expand(std::string_view pattern, const Source& source) const;

 private:
  struct Piece {
    enum class Kind : std::uint8_t { text, rule, token, byte, printable };
    Kind kind = Kind::text;
    std::string text;
    size_t rule = 0;
    char repeat = '\0';  // '?', '*' or '+'
  };
  using Alternative = std::vector<Piece>;
  struct Rule {
    std::vector<Alternative> alternatives;
    size_t shortest = 0;  // The alternative that ends soonest.
  };
  class Expansion;

  void gather(const std::filesystem::path& file, const std::filesystem::path& built_in, size_t& files,
              std::vector<Toml>& rules);
  Alternative parse(std::string_view pattern) const;
  void find_shortest(const std::vector<Toml>& written);

  std::map<std::string, size_t, std::less<>> names_;
  std::vector<Rule> rules_;
};

}  // namespace robust
