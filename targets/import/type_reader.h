// Turns libclang's types into the importer's own.
#pragma once

#include "targets/import/declarations.h"
#include "targets/import/translation_unit.h"

namespace robust::import {

// `declaration` gives names to the parameters of a function type. The structures and enumerations that are
// met go into `into`.
CType read_type(CXType type, CXCursor declaration, Declarations& into);

void read_enumeration(CXCursor declaration, Declarations& into);

// The declarations of a function's parameters, without those of a function that it returns.
std::vector<CXCursor> parameters_of(CXCursor declaration, size_t count);

}  // namespace robust::import
