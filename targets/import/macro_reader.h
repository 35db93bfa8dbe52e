// Reads a library's macros: its constants, and those that stand for its functions.
#pragma once

#include <span>

#include "targets/import/declarations.h"
#include "targets/import/translation_unit.h"

namespace robust::import {

// `source` and `options` are those of `unit`. The functions must be in `into` already.
void read_macros(const TranslationUnit& unit, std::span<const CXCursor> macros, const std::string& source,
                 std::vector<std::string> options, Declarations& into);

}  // namespace robust::import
