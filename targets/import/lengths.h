// Finds which parameters give the lengths of which arrays.
#pragma once

#include "targets/import/reading.h"

namespace robust::import {

// Gives the roles `array`, `length` and `length_at`. Handles and fixed values must have theirs already.
void pair_lengths(Reading& reading, const Vocabulary& vocabulary);

// A pointer to char, or to a typedef whose name says that it is one.
bool points_to_text(const CType& type, const Vocabulary& vocabulary);

bool is_wide_text(const CType& type);

bool is_like_a_size(const Variable& variable, const Vocabulary& vocabulary);

}  // namespace robust::import
