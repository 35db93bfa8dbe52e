// Covering arrays that come from algebra. They know no constraints, and may use more values than were asked
// for. Each gives no rows where it does not apply, or would need more than `most_rows`.
#pragma once

#include <span>

#include "typevalues/covering/space.h"
#include "typevalues/random.h"

namespace robust::covering {

struct Shape {
  size_t strength;
  size_t columns;
  size_t values;
};

// Optimal for strength 1.
Rows diagonal_array(size_t columns, size_t values);

// Optimal for one column more than the strength. `sizes` must not grow from left to right.
Rows zero_sum_array(std::span<const size_t> sizes);

// Optimal for pairs of two values (Kleitman and Spencer; Katona).
Rows binary_array(size_t columns);

// For triples in twice the columns, from arrays for triples and for pairs (Roux; Chateauneuf and Kreher).
Rows doubled_array(const Rows& triples, const Rows& pairs, size_t values);

// Over the field of `shape.values` elements: Bush's orthogonal array, or for pairs a product of them.
Rows orthogonal_array(Shape shape, size_t most_rows);

// Over the same field, from a covering perfect hash family, which is searched for (Sherwood, Martirosyan and
// Colbourn).
Rows hash_family_array(Shape shape, size_t most_rows, std::uint64_t steps, Random& random);

// For pairs: all the rotations of one row's columns and values. That row is searched for (Meagher and
// Stevens; Lobb, Colbourn and others). Pairs of the values that do not rotate are left to the caller.
Rows rotational_array(Shape shape, size_t most_rows, std::uint64_t steps, Random& random);

}  // namespace robust::covering
