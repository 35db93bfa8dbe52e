#include "typevalues/covering/greedy.h"

#include <algorithm>

namespace robust::covering {
namespace {

using Number = Tuples::Number;

// Of a larger parameter, a window of its values is weighed for each row.
constexpr size_t most_weighed = 64;

class Greedy {
 public:
  explicit Greedy(const Problem& problem)
      : sizes_(problem.space.sizes),
        tuples_(problem.tuples),
        solver_(problem.solver),
        random_(problem.random),
        last_step_(solver_.steps() + Solver::most_steps),
        wanted_(tuples_.count(), 1),
        witness_(solver_.complete(Row(sizes_.size(), unset), Row(sizes_.size(), 0)).value()) {
    for (Number subset = 0; subset < tuples_.subsets(); ++subset)
      left_.push_back(tuples_.first_of(subset + 1) - tuples_.first_of(subset));
  }

  Row follow(const Row& draft) {
    Row fixed(sizes_.size(), unset);
    for (const size_t parameter : tuples_.order()) {
      if (draft[parameter] < sizes_[parameter]) try_to_fix(fixed, parameter, draft[parameter]);
    }
    return finish(fixed);
  }

  // Each row starts from a tuple that is still wanted, which is also how impossible ones are found.
  void cover_the_rest(Rows& rows) {
    Row fixed;
    for (Number subset = 0; subset < tuples_.subsets(); ++subset) {
      for (Number tuple = tuples_.first_of(subset); left_[subset] > 0; ++tuple) {
        if (wanted_[tuple] == 0) continue;
        fixed.assign(sizes_.size(), unset);
        tuples_.write(subset, tuple, fixed);
        if (adopt(fixed)) rows.push_back(finish(fixed));
        strike(subset, tuple);
      }
    }
  }

 private:
  void strike(Number subset, Number tuple) {
    left_[subset] -= wanted_[tuple];
    wanted_[tuple] = 0;
  }

  bool adopt(const Row& fixed) {
    std::optional<Row> row = solver_.complete(fixed, witness_);
    solver_.check_steps(last_step_);
    if (!row) return false;
    witness_ = *std::move(row);
    return true;
  }

  bool try_to_fix(Row& fixed, size_t parameter, Pick pick) {
    const Pick before = witness_[parameter];
    fixed[parameter] = witness_[parameter] = pick;
    if (pick == before || solver_.allows(witness_, parameter) || adopt(fixed)) return true;
    witness_[parameter] = before;
    fixed[parameter] = unset;
    return false;
  }

  // `open_` holds the subsets that end in this parameter.
  void choose(Row& fixed, size_t parameter) {
    const size_t size = sizes_[parameter];
    const size_t width = std::min(size, most_weighed);
    const size_t start = random_.below(size - width + 1);
    // The low bits break ties at random.
    constexpr unsigned tie_bits = 8;
    gains_.resize(width);
    for (std::uint64_t& gain : gains_) gain = 1 + random_.below((1 << tie_bits) - 1);
    for (const auto& [subset, first] : open_) {
      // A subset with more left to cover will need more rows, so its tuples count for more.
      const std::uint64_t weight = std::uint64_t{left_[subset]} << tie_bits;
      for (size_t at = 0; at < width; ++at) gains_[at] += wanted_[first + start + at] * weight;
    }
    for (size_t tried = 0; tried < width; ++tried) {
      const auto best = std::ranges::max_element(gains_);
      if (try_to_fix(fixed, parameter, static_cast<Pick>(start + static_cast<size_t>(best - gains_.begin()))))
        return;
      *best = 0;
    }
    fixed[parameter] = witness_[parameter];
  }

  Row finish(Row fixed) {
    Number subset = 0;
    for (const size_t parameter : tuples_.order()) {
      open_.clear();
      for (; subset < tuples_.subsets() && tuples_.members(subset).back() == parameter; ++subset) {
        if (left_[subset] > 0)
          open_.emplace_back(subset, tuples_.number_of(subset, witness_) - witness_[parameter]);
      }
      if (fixed[parameter] == unset) choose(fixed, parameter);
      for (const auto& [open, first] : open_) strike(open, first + fixed[parameter]);
    }
    return witness_;
  }

  const std::vector<size_t>& sizes_;
  const Tuples& tuples_;
  Solver& solver_;
  Random& random_;
  std::uint64_t last_step_;
  std::vector<std::uint8_t> wanted_;
  std::vector<Number> left_;                     // The wanted tuples of each subset.
  Row witness_;                                  // An allowed row with all the picks that are fixed so far.
  std::vector<std::pair<Number, Number>> open_;  // A subset, and its tuple if its last member had pick 0.
  std::vector<std::uint64_t> gains_;
};

}  // namespace

Rows cover_greedily(const Problem& problem, const Rows& drafts) {
  Greedy greedy(problem);
  Rows rows;
  for (const Row& draft : drafts) rows.push_back(greedy.follow(draft));
  greedy.cover_the_rest(rows);
  return rows;
}

}  // namespace robust::covering
