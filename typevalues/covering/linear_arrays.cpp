// Arrays over a finite field. In a block, each column is a vector of `strength` elements, each vector x gives
// a row, and a cell is the dot product of the two. Columns whose vectors are independent show every tuple
// there, so any `strength` columns must be independent in some block.
#include <algorithm>

#include "typevalues/covering/constructions.h"
#include "typevalues/covering/finite_field.h"
#include "typevalues/covering/tuples.h"

namespace robust::covering {
namespace {

using Block = std::vector<Row>;

// Where vectors begin with 1, the rows of x = (c, 0, ..., 0) are the same in every block.
enum class Vectors : std::uint8_t { any, begin_with_one };

size_t shared_rows(size_t order, Vectors vectors) { return vectors == Vectors::any ? 1 : order; }

size_t height_of(Shape shape, size_t blocks, Vectors vectors) {
  const size_t shared = shared_rows(shape.values, vectors);
  return blocks * (power(shape.values, shape.strength) - shared) + shared;
}

Rows rows_of(const FiniteField& field, const std::vector<Block>& blocks, Vectors vectors) {
  const size_t strength = blocks[0][0].size();
  Rows rows;
  for (Pick element = 0; element < static_cast<Pick>(shared_rows(field.order(), vectors)); ++element) {
    Row& row = rows.emplace_back(blocks[0].size(), element);
    for (const Block& block : blocks) {
      for (size_t column = 0; column < row.size(); ++column)
        row[column] = field.product(row[column], block[column][0]);
    }
  }
  for (const Block& block : blocks) {
    for (size_t number = shared_rows(field.order(), vectors); number < power(field.order(), strength);
         ++number) {
      const Row x = digits_of(number, field.order(), strength);
      Row& row = rows.emplace_back();
      for (const Row& vector : block) row.push_back(field.dot(x, vector));
    }
  }
  return rows;
}

// The points (1, a, a^2, ...) of a curve, the one at infinity, and for a conic in even order its nucleus.
Block curve(const FiniteField& field, Shape shape) {
  Block block;
  for (Pick element = 0; element < static_cast<Pick>(field.order()); ++element) {
    Row& point = block.emplace_back(1, 1);
    while (point.size() < shape.strength) point.push_back(field.product(point.back(), element));
  }
  block.emplace_back(shape.strength, 0).back() = 1;
  if (shape.strength == 3 && field.order() % 2 == 0) block.push_back({0, 1, 0});
  return block;
}

// A column takes the points that its number's digits name. It may take the point at infinity in one block,
// and the shared rows then still do, because another block has the pairs of equal values that it would miss.
std::vector<Block> product_of_lines(const Block& line, size_t count, size_t columns) {
  const size_t infinity = line.size() - 1;
  std::vector<Block> blocks(count);
  for (size_t number = 0; blocks[0].size() < columns; ++number) {
    const Row digits = digits_of(number, line.size(), count);
    if (std::ranges::count(digits, infinity) > 1) continue;
    for (size_t at = 0; at < count; ++at) blocks[at].push_back(line[digits[at]]);
  }
  return blocks;
}

// Mends one dependent set of columns at a time, with the vector that spoils the fewest others.
class FamilySearch {
 public:
  static constexpr size_t most_blocks = 16;

  FamilySearch(const FiniteField& field, Shape shape, Random& random)
      : field_(field), shape_(shape), random_(random), subsets_of_(shape.columns), matrix_(shape.strength) {
    for_each_subset(shape.columns, shape.strength, [&](const std::vector<size_t>& columns) {
      for (const size_t column : columns)
        subsets_of_[column].push_back(static_cast<std::uint32_t>(independent_.size()));
      members_.insert(members_.end(), columns.begin(), columns.end());
      independent_.push_back(0);
    });
  }

  // No blocks if the steps run out.
  std::vector<Block> find(size_t count, Vectors vectors, std::uint64_t steps) {
    vectors_ = vectors;
    work_ = independent_.size() * count * cost_of_normal();
    if (work_ > steps) return {};
    blocks_.assign(count, Block(shape_.columns));
    for (Block& block : blocks_) std::ranges::generate(block, [&] { return random_vector(); });
    dependent_.clear();
    for (std::uint32_t subset = 0; subset < independent_.size(); ++subset) {
      independent_[subset] = 0;
      for (size_t block = 0; block < count; ++block) check(subset, block, members_[subset * shape_.strength]);
      if (independent_[subset] == 0) dependent_.push_back(subset);
    }
    while (!dependent_.empty() && work_ < steps) step();
    return dependent_.empty() ? blocks_ : std::vector<Block>{};
  }

 private:
  static constexpr size_t candidates = 48;

  size_t cost_of_normal() const { return 4 * power(shape_.strength, 3); }

  Row random_vector() {
    Row vector(shape_.strength);
    for (Pick& element : vector) element = static_cast<Pick>(random_.below(field_.order()));
    if (vectors_ == Vectors::begin_with_one) vector[0] = 1;
    return vector;
  }

  // A vector at right angles to the subset's other columns, or zeros if they are dependent by themselves.
  // It starts from a basis of the whole space, and each column takes one vector out of that.
  const Row& normal(std::uint32_t subset, size_t block, size_t without) {
    const size_t strength = shape_.strength;
    for (size_t at = 0; at < strength; ++at) {
      matrix_[at].assign(strength, 0);
      matrix_[at][at] = 1;
    }
    size_t left = strength;
    for (const size_t column : std::span(members_).subspan(subset * strength, strength)) {
      if (column == without) continue;
      const Row& vector = blocks_[block][column];
      size_t pivot = 0;
      while (pivot < left && field_.dot(matrix_[pivot], vector) == 0) ++pivot;
      if (pivot == left) {
        matrix_[0].assign(strength, 0);
        break;
      }
      std::swap(matrix_[pivot], matrix_[--left]);
      const Pick scale = field_.dot(matrix_[left], vector);
      for (size_t row = pivot; row < left; ++row) {
        const Pick factor = field_.negative(field_.dot(matrix_[row], vector));
        for (size_t at = 0; at < strength; ++at) {
          matrix_[row][at] =
              field_.sum(field_.product(scale, matrix_[row][at]), field_.product(factor, matrix_[left][at]));
        }
      }
    }
    return matrix_[0];
  }

  void check(std::uint32_t subset, size_t block, size_t column) {
    independent_[subset] &= ~(1U << block);
    if (field_.dot(normal(subset, block, column), blocks_[block][column]) != 0)
      independent_[subset] |= 1U << block;
  }

  struct Change {
    std::ptrdiff_t added = 0;  // To the dependent subsets.
    size_t block = 0;
    size_t column = 0;
    Row vector;
  };

  void improve(Change& best, size_t block, size_t column) {
    Rows normals;  // Of the subsets that no other block serves.
    std::ptrdiff_t before = 0;
    for (const std::uint32_t subset : subsets_of_[column]) {
      if ((independent_[subset] & ~(1U << block)) != 0) continue;
      normals.push_back(normal(subset, block, column));
      if (independent_[subset] == 0) ++before;
    }
    work_ += subsets_of_[column].size() + normals.size() * cost_of_normal();
    for (size_t tried = 0; tried < std::min(candidates, power(field_.order(), shape_.strength - 1));
         ++tried) {
      Change change{-before, block, column, random_vector()};
      if (change.vector == blocks_[block][column]) continue;
      const auto is_better = [&] { return best.vector.empty() || change.added < best.added; };
      size_t at = 0;
      for (; at < normals.size() && is_better(); ++at)
        change.added += field_.dot(normals[at], change.vector) == 0 ? 1 : 0;
      work_ += (16 + 2 * at) * shape_.strength;
      if (is_better()) best = std::move(change);
    }
  }

  void step() {
    const std::uint32_t mended = dependent_[random_.below(dependent_.size())];
    Change best;
    for (const size_t column : std::span(members_).subspan(mended * shape_.strength, shape_.strength)) {
      for (size_t block = 0; block < blocks_.size(); ++block) {
        if (std::pair(block, column) != last_changed_) improve(best, block, column);
      }
    }
    work_ += cost_of_normal();
    if (best.vector.empty()) return;
    blocks_[best.block][best.column] = best.vector;
    last_changed_ = {best.block, best.column};
    for (const std::uint32_t subset : subsets_of_[best.column]) {
      const bool was_served = independent_[subset] != 0;
      check(subset, best.block, best.column);
      if (was_served && independent_[subset] == 0) dependent_.push_back(subset);
    }
    std::erase_if(dependent_, [&](std::uint32_t subset) { return independent_[subset] != 0; });
    work_ += subsets_of_[best.column].size() * cost_of_normal() + dependent_.size();
  }

  const FiniteField& field_;
  Shape shape_;
  Random& random_;
  std::vector<std::vector<std::uint32_t>> subsets_of_;
  std::vector<size_t> members_;
  std::vector<unsigned> independent_;  // For each subset, a bit for each block.
  std::vector<std::uint32_t> dependent_;
  std::vector<Block> blocks_;
  Vectors vectors_ = Vectors::any;
  std::pair<size_t, size_t> last_changed_;
  Rows matrix_;
  std::uint64_t work_ = 0;
};

}  // namespace

Rows orthogonal_array(Shape shape, size_t most_rows) {
  const size_t order = shape.values;
  size_t count = 1;
  while (shape.strength == 2 && power(order, count) + count * power(order, count - 1) < shape.columns)
    ++count;
  if (height_of(shape, count, Vectors::begin_with_one) > most_rows) return {};
  const FiniteField field(order);
  Block points = curve(field, shape);
  if (shape.strength == 2)
    return rows_of(field, product_of_lines(points, count, shape.columns), Vectors::begin_with_one);
  if (points.size() < shape.columns) return {};
  points.resize(shape.columns);
  return rows_of(field, {points}, Vectors::any);
}

Rows hash_family_array(Shape shape, size_t most_rows, std::uint64_t steps, Random& random) {
  size_t count = FamilySearch::most_blocks;
  while (count > 1 && height_of(shape, count, Vectors::begin_with_one) > most_rows) --count;
  if (count == 1) return {};
  const FiniteField field(shape.values);
  FamilySearch search(field, shape, random);
  Rows rows;
  for (; count > 1; --count) {
    const std::vector<Block> blocks = search.find(count, Vectors::any, steps);
    if (blocks.empty()) break;
    rows = rows_of(field, blocks, Vectors::any);
  }
  if (rows.empty()) return rows;
  const std::vector<Block> blocks = search.find(count + 1, Vectors::begin_with_one, steps);
  return blocks.empty() ? rows : rows_of(field, blocks, Vectors::begin_with_one);
}

}  // namespace robust::covering
