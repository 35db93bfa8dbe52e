// Reads a function's declaration, with the attributes and the comments around it.
#pragma once

#include <span>

#include "targets/import/declarations.h"
#include "targets/import/translation_unit.h"

namespace robust::import {

// `functions` are all those that `file` declares, in its order.
std::vector<Function> read_functions(const TranslationUnit& unit, CXFile file,
                                     std::span<const CXCursor> functions, Declarations& into);

}  // namespace robust::import
