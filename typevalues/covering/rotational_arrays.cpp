// The array is one row, the starter, under every rotation of its columns and of all but a few fixed values.
// Two columns then show every pair if, at their distance, the starter has every difference of rotating
// values, and each fixed value before and after a rotating one.
#include <algorithm>

#include "typevalues/covering/constructions.h"

namespace robust::covering {
namespace {

class StarterSearch {
 public:
  StarterSearch(size_t length, size_t values, size_t fixed)
      : values_(values),
        rotating_(values - fixed),
        kinds_(values + fixed + 1),
        starter_(length),
        counts_((length / 2 + 1) * kinds_),
        gains_(values) {
    for (size_t left = 0; left < values; ++left) {
      for (size_t right = 0; right < values; ++right) {
        size_t kind = kinds_ - 1;  // Two fixed values, which count for nothing.
        if (left < rotating_) kind = right < rotating_ ? (right + rotating_ - left) % rotating_ : right;
        if (left >= rotating_ && right < rotating_) kind = left + fixed;
        kind_of_.push_back(kind);
      }
    }
    missing_ = length / 2 * (kinds_ - 1);
    for (size_t distance = 1; distance <= length / 2; ++distance) {
      counts_[distance * kinds_ + kinds_ - 1] = 1;
      for (size_t place = 0; place < length; ++place) tally(distance, 0, 0, 1);
    }
  }

  // Gibbs sampling at one temperature: each kind of pair that a value brings multiplies its odds.
  Rows find(std::uint64_t steps, Random& random) {
    const size_t length = starter_.size();
    for (std::uint64_t work = 0; missing_ > 0; work += length * (values_ + 8)) {
      if (work > steps) return {};
      const size_t place = random.below(length);
      tally_all(place, -1);
      weigh(place);
      starter_[place] = draw(random);
      tally_all(place, 1);
    }
    Rows rows;
    for (size_t turn = 0; turn < length; ++turn) {
      for (size_t shift = 0; shift < rotating_; ++shift) {
        Row& row = rows.emplace_back(starter_);
        std::ranges::rotate(row, row.begin() + static_cast<std::ptrdiff_t>(turn));
        for (Pick& pick : row) pick = pick < rotating_ ? static_cast<Pick>((pick + shift) % rotating_) : pick;
      }
    }
    return rows;
  }

 private:
  size_t slot(size_t distance, size_t left, size_t right) const {
    return distance * kinds_ + kind_of_[left * values_ + right];
  }

  // The values that stand so far before and after a place.
  std::pair<Pick, Pick> neighbours(size_t place, size_t distance) const {
    const size_t length = starter_.size();
    return {starter_[place >= distance ? place - distance : place + length - distance],
            starter_[place + distance < length ? place + distance : place + distance - length]};
  }

  void tally(size_t distance, size_t left, size_t right, int change) {
    int& count = counts_[slot(distance, left, right)];
    missing_ -= count == 0 ? 1 : 0;
    count += change;
    missing_ += count == 0 ? 1 : 0;
  }

  void tally_all(size_t place, int change) {
    for (size_t distance = 1; distance <= starter_.size() / 2; ++distance) {
      const auto [before, after] = neighbours(place, distance);
      tally(distance, before, starter_[place], change);
      tally(distance, starter_[place], after, change);
    }
  }

  void weigh(size_t place) {
    std::ranges::fill(gains_, 0);
    for (size_t distance = 1; distance <= starter_.size() / 2; ++distance) {
      const auto [before, after] = neighbours(place, distance);
      // Half-way round, each pair is seen from both ends, and would count double.
      const unsigned worth = 2 * distance == starter_.size() ? 1 : 2;
      for (size_t value = 0; value < values_; ++value) {
        const size_t first = slot(distance, before, value);
        const size_t second = slot(distance, value, after);
        gains_[value] +=
            worth * ((counts_[first] == 0 ? 1U : 0U) + (counts_[second] == 0 && second != first ? 1U : 0U));
      }
    }
  }

  Pick draw(Random& random) {
    const std::uint64_t best = std::ranges::max(gains_);
    std::uint64_t total = 0;
    for (std::uint64_t& gain : gains_) {
      std::uint64_t odds = 1 << 24;
      for (; gain < best && odds > 0; ++gain) odds /= 4;
      gain = total += odds;
    }
    return static_cast<Pick>(std::ranges::upper_bound(gains_, random.below(total)) - gains_.begin());
  }

  size_t values_;
  size_t rotating_;
  size_t kinds_;
  Row starter_;
  std::vector<size_t> kind_of_;
  std::vector<int> counts_;  // By distance and kind.
  std::vector<std::uint64_t> gains_;
  size_t missing_ = 0;
};

}  // namespace

Rows rotational_array(Shape shape, size_t most_rows, std::uint64_t steps, Random& random) {
  constexpr size_t most_failures = 4;
  Rows best;
  size_t failures = 0;
  for (size_t fixed = 1; fixed + 2 <= shape.values && failures < most_failures; ++fixed) {
    const size_t rotating = shape.values - fixed;
    // One fixed value needs one place. Several need two each, and each place spoils two pairs at a distance.
    const size_t shortest = std::max(shape.columns, rotating + (fixed == 1 ? 2 : 4 * fixed));
    const size_t fixed_rows = fixed == 1 ? 1 : 2 * fixed * fixed;
    if (most_rows < fixed_rows) break;
    const size_t longest = std::min((most_rows - fixed_rows) / rotating, shortest + shape.values / 2);
    for (size_t length = longest; length >= shortest; --length) {
      Rows rows = StarterSearch(length, shape.values, fixed).find(steps, random);
      if (rows.empty()) {
        ++failures;
        break;
      }
      most_rows = rows.size() + fixed_rows - 1;
      best = std::move(rows);
    }
  }
  return best;
}

}  // namespace robust::covering
