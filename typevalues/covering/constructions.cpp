#include "typevalues/covering/constructions.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace robust::covering {

Rows diagonal_array(size_t columns, size_t values) {
  Rows rows;
  for (size_t pick = 0; pick < values; ++pick) rows.emplace_back(columns, pick);
  return rows;
}

Rows zero_sum_array(std::span<const size_t> sizes) {
  Rows rows{{}};
  for (const size_t size : sizes.first(sizes.size() - 1)) {
    Rows longer;
    for (const Row& row : rows) {
      for (Pick pick = 0; pick < static_cast<Pick>(size); ++pick) longer.emplace_back(row).push_back(pick);
    }
    rows = std::move(longer);
  }
  for (Row& row : rows)
    row.push_back(static_cast<Pick>(std::accumulate(row.begin(), row.end(), size_t{0}) % sizes.back()));
  return rows;
}

// Under a row of zeros, any two columns with ones in a different majority of the rest show all four pairs.
Rows binary_array(size_t columns) {
  for (int height = 4;; ++height) {
    std::vector<unsigned> patterns;
    for (unsigned pattern = 0; pattern < 1U << (height - 1) && patterns.size() < columns; ++pattern) {
      if (std::popcount(pattern) == (height + 1) / 2) patterns.push_back(pattern);
    }
    if (patterns.size() < columns) continue;
    Rows rows(static_cast<size_t>(height));
    for (size_t row = 0; row < rows.size(); ++row) {
      for (const unsigned pattern : patterns) rows[row].push_back(pattern >> row & 1);
    }
    return rows;
  }
}

Rows doubled_array(const Rows& triples, const Rows& pairs, size_t values) {
  Rows rows;
  for (size_t shift = 0; shift < values; ++shift) {
    for (const Row& half : shift == 0 ? triples : pairs) {
      Row& row = rows.emplace_back(half);
      for (const Pick pick : half) row.push_back(static_cast<Pick>((pick + shift) % values));
    }
  }
  return rows;
}

}  // namespace robust::covering
