// Tabu search with weights. Each step covers one missing tuple by the change of a cell that loses least,
// unless that loses more than it gains. The tuple then grows heavier, until it is worth the loss.
#include "typevalues/covering/shrinking.h"

#include <algorithm>
#include <numeric>

namespace robust::covering {
namespace {

using Number = Tuples::Number;

constexpr std::uint32_t first_weight = 2;

struct Cover {
  std::uint32_t count = 0;
  // The XOR of the rows that cover the tuple, which names the row if there is one. With none, its place
  // among the missing.
  std::uint32_t holder = 0;
  std::uint32_t weight = 0;  // 0 for a tuple that no allowed row holds.
};

struct Missing {
  Number subset;
  Number tuple;
};

struct Cell {
  std::int64_t loss = 0;  // The weight of the tuples that it alone helps to cover.
  std::uint64_t tabu_since = 0;
};

struct Move {
  std::int64_t cost;
  std::uint64_t tabu_since;  // Of two that cost the same, the cell that has rested longer.
  std::uint32_t row;
  size_t parameter;
  Pick pick;

  auto operator<=>(const Move&) const = default;
};

class Search {
 public:
  Search(const Problem& problem, Rows rows)
      : tuples_(problem.tuples),
        solver_(problem.solver),
        random_(problem.random),
        width_(problem.space.sizes.size()),
        rows_(std::move(rows)),
        covers_(tuples_.count()),
        cells_(rows_.size() * width_),
        columns_(width_),
        subsets_of_(width_),
        scratch_(width_) {
    for (const Row& row : rows_) {
      for (size_t parameter = 0; parameter < width_; ++parameter)
        columns_[parameter].push_back(row[parameter]);
      live_.push_back(static_cast<std::uint32_t>(live_.size()));
    }
    for (Number subset = 0; subset < tuples_.subsets(); ++subset) count(subset);
  }

  Shrunk run(Budget budget) {
    for (size_t place = live_.size(); place-- > 0;) {
      if (loss_of(live_[place]) == 0) remove(place);
    }
    work_ = 0;
    const std::uint64_t solved = solver_.steps();
    const auto spent = [&] { return work_ + 6 * (solver_.steps() - solved); };
    Rows best;
    while (missing_.empty()) {
      best.resize(live_.size());
      for (size_t place = 0; place < live_.size(); ++place) best[place] = rows_[live_[place]];
      work_ += 2 * live_.size() * width_;
      if (live_.size() <= fewest_ || spent() >= budget.steps) break;
      const auto weakest =
          std::ranges::min_element(live_, {}, [&](std::uint32_t row) { return loss_of(row); });
      remove(static_cast<size_t>(weakest - live_.begin()));
      const std::uint64_t end = std::min(budget.steps, spent() + budget.patience);
      while (!missing_.empty() && spent() < end) step();
    }
    const bool is_optimal = best.size() <= fewest_;
    return {std::move(best), is_optimal};
  }

 private:
  void count(Number subset) {
    for (const std::uint16_t member : tuples_.members(subset)) subsets_of_[member].push_back(subset);
    for (const std::uint32_t row : live_) {
      Cover& cover = covers_[tuples_.number_of(subset, rows_[row])];
      cover = {cover.count + 1, cover.holder ^ row, first_weight};
    }
    size_t possible = 0;
    for (Number tuple = tuples_.first_of(subset); tuple < tuples_.first_of(subset + 1); ++tuple) {
      if (covers_[tuple].count > 0) ++possible;
      if (covers_[tuple].count == 1) charge(covers_[tuple].holder, subset, covers_[tuple].weight);
    }
    fewest_ = std::max(fewest_, possible);
  }

  Cell& cell(size_t row, size_t parameter) { return cells_[row * width_ + parameter]; }

  std::int64_t loss_of(std::uint32_t row) {
    std::int64_t loss = 0;
    for (size_t parameter = 0; parameter < width_; ++parameter) loss += cell(row, parameter).loss;
    return loss;
  }

  void charge(std::uint32_t row, Number subset, std::int64_t weight) {
    for (const std::uint16_t member : tuples_.members(subset)) cell(row, member).loss += weight;
  }

  void cover(std::uint32_t row, Number subset, Number tuple) {
    Cover& own = covers_[tuple];
    if (own.weight == 0) return;
    if (own.count == 0) {
      const size_t strength = tuples_.strength();
      missing_[own.holder] = missing_.back();
      std::copy_n(&missing_picks_[(missing_.size() - 1) * strength], strength,
                  &missing_picks_[own.holder * strength]);
      covers_[missing_.back().tuple].holder = own.holder;
      missing_.pop_back();
      missing_picks_.resize(missing_.size() * strength);
      own.holder = 0;
      charge(row, subset, own.weight);
    } else if (own.count == 1) {
      charge(own.holder, subset, -std::int64_t{own.weight});
    }
    ++own.count;
    own.holder ^= row;
  }

  // The row must still hold the tuple's picks.
  void uncover(std::uint32_t row, Number subset, Number tuple) {
    Cover& own = covers_[tuple];
    if (own.weight == 0) return;
    own.holder ^= row;
    if (--own.count == 1) {
      charge(own.holder, subset, own.weight);
    } else if (own.count == 0) {
      charge(row, subset, -std::int64_t{own.weight});
      own.holder = static_cast<std::uint32_t>(missing_.size());
      missing_.push_back({subset, tuple});
      for (const std::uint16_t member : tuples_.members(subset)) missing_picks_.push_back(rows_[row][member]);
    }
  }

  void remove(size_t place) {
    const std::uint32_t row = live_[place];
    for (Number subset = 0; subset < tuples_.subsets(); ++subset)
      uncover(row, subset, tuples_.number_of(subset, rows_[row]));
    for (std::vector<Pick>& column : columns_) column[row] = unset;
    live_[place] = live_.back();
    live_.pop_back();
    work_ += 8 * tuples_.subsets();
  }

  void set(std::uint32_t row, size_t parameter, Pick pick) {
    if (rows_[row][parameter] == pick) return;
    scratch_ = rows_[row];
    scratch_[parameter] = pick;
    // All the numbers first, so that their entries are on the way from memory before they are needed.
    swaps_.clear();
    for (const Number subset : subsets_of_[parameter]) {
      const auto& [from, to] =
          swaps_.emplace_back(tuples_.number_of(subset, rows_[row]), tuples_.number_of(subset, scratch_));
      __builtin_prefetch(&covers_[from]);
      __builtin_prefetch(&covers_[to]);
    }
    for (size_t at = 0; at < swaps_.size(); ++at) {
      uncover(row, subsets_of_[parameter][at], swaps_[at].first);
      cover(row, subsets_of_[parameter][at], swaps_[at].second);
    }
    rows_[row][parameter] = columns_[parameter][row] = pick;
    cell(row, parameter).tabu_since = clock_;
    work_ += 8 * tuples_.strength() * swaps_.size();
  }

  std::span<const Pick> picks_of(size_t place) const {
    return std::span(missing_picks_).subspan(place * tuples_.strength(), tuples_.strength());
  }

  // The missing tuples that have this pick.
  void find_helped(size_t parameter, Pick pick) {
    helped_.clear();
    for (size_t place = 0; place < missing_.size(); ++place) {
      const auto members = tuples_.members(missing_[place].subset);
      for (size_t at = 0; at < members.size(); ++at) {
        if (members[at] == parameter && picks_of(place)[at] == pick) helped_.push_back(place);
      }
    }
    work_ += missing_.size() * tuples_.strength();
  }

  std::int64_t gain_of(const Row& row) {
    std::int64_t gain = 0;
    for (const size_t place : helped_) {
      const auto held = [&](std::uint16_t member) { return row[member]; };
      if (std::ranges::equal(picks_of(place), tuples_.members(missing_[place].subset), {}, {}, held))
        gain += covers_[missing_[place].tuple].weight;
    }
    work_ += 16 + 2 * helped_.size();
    return gain;
  }

  // The rows that have all but one of the tuple's picks.
  void find_near(std::span<const std::uint16_t> members, std::span<const Pick> picks) {
    matches_.assign(rows_.size(), 0);
    std::uint8_t* const matches = matches_.data();
    for (size_t at = 0; at < members.size(); ++at) {
      const Pick* const column = columns_[members[at]].data();
      const Pick pick = picks[at];
      for (size_t row = 0, rows = rows_.size(); row < rows; ++row)
        matches[row] = static_cast<std::uint8_t>(matches[row] + (column[row] == pick ? 1 : 0));
    }
    near_.clear();
    for (const std::uint32_t row : live_) {
      if (matches[row] + size_t{1} == members.size()) near_.push_back(row);
    }
    work_ += rows_.size() * (members.size() + 1) / 2;
  }

  // Of the changes of one cell that cover a missing tuple, the cheapest that is neither tabu nor forbidden.
  std::optional<Move> best_move(size_t place) {
    const auto members = tuples_.members(missing_[place].subset);
    const auto picks = picks_of(place);
    const std::uint64_t tenure = 2 + random_.below(3);
    std::optional<Move> best;
    find_near(members, picks);
    for (size_t at = 0; at < members.size(); ++at) {
      const size_t parameter = members[at];
      find_helped(parameter, picks[at]);
      for (const std::uint32_t row : near_) {
        const Cell& own = cell(row, parameter);
        const Pick before = rows_[row][parameter];
        if (before == picks[at] || own.tabu_since + tenure >= clock_) continue;
        rows_[row][parameter] = picks[at];
        const Move move{own.loss - gain_of(rows_[row]), own.tabu_since, row, parameter, picks[at]};
        if ((!best || move < *best) && solver_.allows(rows_[row], parameter)) best = move;
        rows_[row][parameter] = before;
      }
    }
    return best;
  }

  void step() {
    constexpr std::uint64_t dead_ends_for_a_jump = 16;
    ++clock_;
    work_ += 100;
    const size_t place = random_.below(missing_.size());
    const std::optional<Move> move = best_move(place);
    if (move && move->cost <= 0) {
      set(move->row, move->parameter, move->pick);
      return;
    }
    ++covers_[missing_[place].tuple].weight;
    if (!move && random_.below(dead_ends_for_a_jump) == 0) force(place);
  }

  // Where no single change is allowed, a row takes the whole tuple, and whatever the constraints then ask.
  void force(size_t place) {
    const std::vector<std::uint32_t>& rows = near_.empty() ? live_ : near_;
    const std::uint32_t row = rows[random_.below(rows.size())];
    Row fixed(width_, unset);
    tuples_.write(missing_[place].subset, missing_[place].tuple, fixed);
    const Row changed = solver_.complete(fixed, rows_[row]).value();
    for (size_t parameter = 0; parameter < width_; ++parameter) set(row, parameter, changed[parameter]);
    work_ += 100 + 4 * width_;
  }

  const Tuples& tuples_;
  Solver& solver_;
  Random& random_;
  size_t width_;
  Rows rows_;
  std::vector<std::uint32_t> live_;  // The rows that are not removed.
  std::vector<Cover> covers_;
  std::vector<Cell> cells_;
  std::vector<std::vector<Pick>> columns_;       // The rows again, for scanning.
  std::vector<std::vector<Number>> subsets_of_;  // Those that each parameter is a member of.
  std::vector<Missing> missing_;
  std::vector<Pick> missing_picks_;
  size_t fewest_ = 0;
  std::uint64_t clock_ = 8;  // So that no cell starts as tabu.
  std::uint64_t work_ = 0;

  // Kept from step to step only to spare allocations.
  Row scratch_;
  std::vector<std::pair<Number, Number>> swaps_;
  std::vector<std::uint8_t> matches_;
  std::vector<std::uint32_t> near_;
  std::vector<size_t> helped_;
};

}  // namespace

Shrunk shrink(const Problem& problem, Rows rows, Budget budget) {
  return Search(problem, std::move(rows)).run(budget);
}

}  // namespace robust::covering
