#include "injectors/fuzz/coverage.h"

#include <algorithm>
#include <set>

namespace robust {
namespace {

std::uint64_t rank_of(const Block& block) { return std::uint64_t{block.module} << 32 | block.index; }

}  // namespace

void Coverage::add(CoveredModule module) {
  states_.emplace_back(module.blocks.size());
  modules_.push_back(std::move(module));
}

std::vector<Block> Coverage::uncredited(std::span<const Block> blocks) const {
  std::vector<Block> fresh;
  const std::lock_guard lock(guard_);
  for (const Block& block : blocks) {
    if (states_.at(block.module).at(block.index) != State::credited) fresh.push_back(block);
  }
  std::ranges::sort(fresh, {}, rank_of);
  fresh.erase(std::ranges::unique(fresh, {}, rank_of).begin(), fresh.end());
  return fresh;
}

void Coverage::credit(std::span<const Block> blocks) {
  const std::lock_guard lock(guard_);
  for (const Block& block : blocks) {
    State& state = states_.at(block.module).at(block.index);
    if (state != State::credited) credited_.push_back(block);
    state = State::credited;
  }
}

std::vector<Block> Coverage::credited_after(size_t count) const {
  const std::lock_guard lock(guard_);
  return {credited_.begin() + static_cast<long>(count), credited_.end()};
}

bool Coverage::note_failure(std::span<const Block> blocks) {
  bool is_new = false;
  const std::lock_guard lock(guard_);
  for (const Block& block : blocks) {
    State& state = states_.at(block.module).at(block.index);
    if (state != State::unreached) continue;
    state = State::reached_by_failure;
    is_new = true;
  }
  return is_new;
}

std::vector<std::string> Coverage::clues_in(std::span<const Block> blocks) const {
  std::set<std::string> found;
  for (const Block& block : blocks) {
    const CoveredModule& module = modules_.at(block.module);
    const std::uint32_t end =
        block.index + 1 < module.blocks.size() ? module.blocks[block.index + 1] : UINT32_MAX;
    auto clue = std::ranges::lower_bound(module.clues, module.blocks.at(block.index), {}, &Clue::offset);
    for (; clue != module.clues.end() && clue->offset < end; ++clue) found.insert(clue->bytes);
  }
  return {found.begin(), found.end()};
}

size_t Coverage::reached() const {
  const std::lock_guard lock(guard_);
  return credited_.size();
}

size_t Coverage::total() const {
  size_t total = 0;
  for (const CoveredModule& module : modules_) total += module.blocks.size();
  return total;
}

bool holds_all(std::vector<Block> blocks, const std::vector<Block>& wanted) {
  std::ranges::sort(blocks, {}, rank_of);
  return std::ranges::includes(blocks, wanted, {}, rank_of, rank_of);
}

}  // namespace robust
