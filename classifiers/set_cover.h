// Chooses few candidates that together meet every requirement.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace robust {

// The numbers of the requirements that a candidate meets, each once. Of equal candidates, the earlier wins.
using Meets = std::vector<std::uint32_t>;

// Each gives the numbers of the candidates, and none whose requirements the others all meet.
std::vector<size_t> greedy_cover(std::span<const Meets> candidates);
std::vector<size_t> harrold_gupta_soffa_cover(std::span<const Meets> candidates);
std::vector<size_t> smaller_cover(std::span<const Meets> candidates);

struct Ranked {
  size_t candidate;
  std::uint64_t gain;  // The worth of the requirements that none before it meets.
};

// Always the one that gains most next, for as long as any gains.
std::vector<Ranked> best_first(std::span<const Meets> candidates, std::span<const std::uint64_t> worth);

}  // namespace robust
