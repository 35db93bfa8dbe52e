#include "injectors/fuzz/corpus.h"

namespace robust {

bool Corpus::add(const Input& input, std::vector<std::string> clues, bool is_seed) {
  constexpr size_t most_inputs = 20'000;
  constexpr size_t most_bytes = 16 << 20;
  const std::uint64_t hash = hash_of(packed(input));
  const std::lock_guard lock(guard_);
  const bool is_full = entries_.size() >= most_inputs || bytes_ + input.bytes.size() > most_bytes;
  if ((is_full && !is_seed) || !hashes_.insert(hash).second) return false;
  if (!is_seed) bytes_ += input.bytes.size();
  entries_.push_back({input, std::move(clues)});
  return true;
}

Corpus::Pick Corpus::pick(Random& random) const {
  constexpr int rivals = 4;
  const std::lock_guard lock(guard_);
  if (entries_.empty()) return {};
  size_t best = random.below(entries_.size());
  for (int i = 1; i < rivals; ++i) {
    const size_t rival = random.below(entries_.size());
    if (entries_[rival].burden < entries_[best].burden) best = rival;
  }
  return {best, entries_[best].input, entries_[best].clues};
}

void Corpus::charge(const Pick& pick, std::chrono::microseconds time) {
  const std::lock_guard lock(guard_);
  if (pick.number >= entries_.size()) return;
  entries_[pick.number].burden +=
      static_cast<double>(time.count()) * (1 + static_cast<double>(pick.input.bytes.size()) / 512);
}

size_t Corpus::size() const {
  const std::lock_guard lock(guard_);
  return entries_.size();
}

}  // namespace robust
