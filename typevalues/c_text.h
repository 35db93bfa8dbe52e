// Just enough of C's lexical rules to find and replace names in the C that dictionaries and suites hold.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace robust {

struct CToken {
  enum class Kind : std::uint8_t { word, number, quoted, mark };

  Kind kind = Kind::mark;
  std::string_view text;  // Points into the source.
};

// Leaves out white space and comments. `=>` counts as one mark, for the condition language.
std::vector<CToken> c_tokens(std::string_view source);

bool is_c_name(std::string_view text);

// A word that is not a member's name.
struct CName {
  std::string_view text;
  bool called = false;  // An opening parenthesis follows.
  bool tag = false;     // It follows struct, union or enum.
};

std::vector<CName> c_names(std::string_view source);

// The source with those names replaced for which `replacement` gives something.
std::string rename(std::string_view source,
                   const std::function<std::optional<std::string>(const CName&)>& replacement);

// `type name`, also where the type's own syntax would surround the name.
std::string c_declaration(std::string_view type, std::string_view name);

// The bytes that the text between the quotes of a literal stands for.
std::string c_unescaped(std::string_view text);

// The bytes of each string literal, and of the first if there is one.
std::vector<std::string> strings_in(std::string_view source);
std::optional<std::string> first_string_in(std::string_view source);

bool points_to_const(std::string_view type);

// What a C type is, as far as its spelling shows.
enum class Sort : std::uint8_t { truth, number, pointer, unknown };

Sort sort_of(std::string_view type);

}  // namespace robust
