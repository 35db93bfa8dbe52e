// Cuts a C file into its top-level definitions, and tells which names each defines.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "typevalues/c_text.h"

namespace robust {

struct DefinedName {
  std::string name;  // "struct NAME" for a tag of any kind.
  Sort sort = Sort::unknown;
  std::optional<size_t> arity;
};

// Lines that a blank line outside any bracket or #if sets apart.
struct Paragraph {
  std::string_view text;
  size_t line = 0;
  std::vector<DefinedName> names;
};

struct CFile {
  std::vector<std::string> headers;  // Those in angle brackets.
  std::vector<Paragraph> paragraphs;
};

CFile cut_into_definitions(std::string_view source);

}  // namespace robust
