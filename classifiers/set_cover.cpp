#include "classifiers/set_cover.h"

#include <algorithm>
#include <queue>
#include <ranges>

namespace robust {
namespace {

size_t requirements_of(std::span<const Meets> candidates) {
  size_t count = 0;
  for (const Meets& meets : candidates) {
    for (const std::uint32_t requirement : meets) count = std::max<size_t>(count, requirement + 1);
  }
  return count;
}

template <typename Numbers>
std::vector<size_t> times_met(std::span<const Meets> candidates, const Numbers& chosen) {
  std::vector<size_t> times(requirements_of(candidates));
  for (const size_t candidate : chosen) {
    for (const std::uint32_t requirement : candidates[candidate]) ++times[requirement];
  }
  return times;
}

// Later choices can make an earlier one needless.
std::vector<size_t> without_needless(std::span<const Meets> candidates, const std::vector<size_t>& chosen) {
  std::vector<size_t> times = times_met(candidates, chosen);
  std::vector<size_t> needed;
  for (const size_t candidate : chosen) {
    if (std::ranges::any_of(candidates[candidate],
                            [&](size_t requirement) { return times[requirement] == 1; })) {
      needed.push_back(candidate);
    } else {
      for (const std::uint32_t requirement : candidates[candidate]) --times[requirement];
    }
  }
  return needed;
}

}  // namespace

// Gains only fall, so one that is still right when it reaches the top of the queue is the greatest.
std::vector<Ranked> best_first(std::span<const Meets> candidates, std::span<const std::uint64_t> worth) {
  std::vector<std::uint64_t> left(worth.begin(), worth.end());
  const auto ranked = [&](size_t candidate) {
    Ranked own{candidate, 0};
    for (const std::uint32_t requirement : candidates[candidate]) own.gain += left[requirement];
    return own;
  };
  const auto is_worse = [](const Ranked& one, const Ranked& other) {
    return std::pair(one.gain, other.candidate) < std::pair(other.gain, one.candidate);
  };
  std::priority_queue<Ranked, std::vector<Ranked>, decltype(is_worse)> queue;
  for (size_t candidate = 0; candidate < candidates.size(); ++candidate) queue.push(ranked(candidate));
  std::vector<Ranked> order;
  while (!queue.empty()) {
    const std::uint64_t promised = queue.top().gain;
    const Ranked top = ranked(queue.top().candidate);
    queue.pop();
    if (top.gain == 0) continue;
    if (top.gain < promised) {
      queue.push(top);
      continue;
    }
    order.push_back(top);
    for (const std::uint32_t requirement : candidates[top.candidate]) left[requirement] = 0;
  }
  return order;
}

std::vector<size_t> greedy_cover(std::span<const Meets> candidates) {
  std::vector<size_t> chosen;
  for (const Ranked& one : best_first(candidates, std::vector<std::uint64_t>(requirements_of(candidates), 1)))
    chosen.push_back(one.candidate);
  return without_needless(candidates, chosen);
}

// The requirements that the fewest candidates meet go first. Among their candidates, the one that meets most
// of those wins; a tie is broken by the next rarest requirements, and so on.
std::vector<size_t> harrold_gupta_soffa_cover(std::span<const Meets> candidates) {
  const std::vector<size_t> cardinalities =
      times_met(candidates, std::views::iota(size_t{0}, candidates.size()));
  // The cardinalities of a candidate's unmet requirements, ascending, and an end mark: the least list wins.
  std::vector<bool> is_met(cardinalities.size());
  using Entry = std::pair<std::vector<size_t>, size_t>;
  const auto entry_of = [&](size_t candidate) {
    Entry entry{{SIZE_MAX}, candidate};
    for (const std::uint32_t requirement : candidates[candidate]) {
      if (!is_met[requirement]) entry.first.push_back(cardinalities[requirement]);
    }
    std::ranges::sort(entry.first);
    return entry;
  };
  std::priority_queue<Entry, std::vector<Entry>, std::greater<>> queue;
  for (size_t candidate = 0; candidate < candidates.size(); ++candidate) queue.push(entry_of(candidate));
  std::vector<size_t> chosen;
  while (!queue.empty()) {
    const size_t promised = queue.top().first.size();
    Entry top = entry_of(queue.top().second);
    queue.pop();
    if (top.first.size() == 1) continue;
    if (top.first.size() < promised) {
      queue.push(std::move(top));
      continue;
    }
    chosen.push_back(top.second);
    for (const std::uint32_t requirement : candidates[top.second]) is_met[requirement] = true;
  }
  return without_needless(candidates, chosen);
}

std::vector<size_t> smaller_cover(std::span<const Meets> candidates) {
  std::vector<size_t> greedy = greedy_cover(candidates);
  std::vector<size_t> rarest_first = harrold_gupta_soffa_cover(candidates);
  return rarest_first.size() < greedy.size() ? std::move(rarest_first) : std::move(greedy);
}

}  // namespace robust
